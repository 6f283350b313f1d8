import json
import sqlite3
from contextlib import closing

import pytest
from arena_support import COOPERATOR, DEFECTOR, EXAMPLES, MIRROR, write
from projects import cli

from openevolve_lite.report.gather.arena import gather_arena


def page_of(folder, *matches):
    keys = ("a", "b", "wins_a", "wins_b", "draws")
    content = {"matches": [dict(zip(keys, each, strict=False)) for each in matches]}
    cli("report", write(folder, "matches.json", json.dumps(content)))
    return (folder / "matches.html").read_text("utf-8")


def test_the_page_has_the_leaderboard_s_ratings():
    path = EXAMPLES / "autoevolve/matches.json"
    arena, board = gather_arena(path), json.loads(cli("leaderboard", "--db", path, "--json").out)
    assert [(each.name, each.elo) for each in arena.players] == [
        (each["name"], each["elo"]) for each in board["standings"]
    ]
    assert [[each.name for each in line] for line in arena.versions.values()] == [
        ["v1", "v2", "v3"]
    ]


def test_an_edited_player_is_rated_version_by_version(tmp_path):
    database, rival = tmp_path / "matches.db", write(tmp_path, "rival.asm", COOPERATOR)
    for code in (COOPERATOR, DEFECTOR):
        mine = write(tmp_path, "mine.asm", code)
        cli("match", mine, rival, "--games", 2, "--rounds", 5, "--record", "--db", database)
    [(name, (first, second))] = gather_arena(database).versions.items()
    assert (name, first.name, second.name) == ("mine", "mine@1", "mine@2")
    assert first.interval is None and second.elo > 1500
    assert cli("report", database).out == f"{tmp_path / 'matches.html'}\n"


def test_the_heat_map_is_shaded_for_the_row(tmp_path):
    rows = page_of(tmp_path, ("a", "b", 9, 0, 1)).partition('class="heat"')[2].split("<tr>")
    assert 'class="won-4"' in rows[2] and "9\u20131\u20130" in rows[2]
    assert 'class="lost-4"' in rows[3] and "0\u20131\u20139" in rows[3]


def test_what_cannot_be_rated_is_said(tmp_path):
    assert "No games are recorded" in page_of(tmp_path)
    assert "No one has a rating" in page_of(tmp_path, ("a", "b", 0, 0, 3))
    assert "only within a group" in page_of(tmp_path, ("a", "b", 2, 1), ("c", "d", 2, 1))
    assert "intervals overlap" in page_of(tmp_path, ("a", "b", 2, 1))


def test_a_large_field_gets_a_map_of_every_pair(tmp_path):
    pairs = [(f"p{one}", f"p{two}", 3, 1) for two in range(40) for one in range(two)]
    drawn = page_of(tmp_path, *pairs).partition('class="map"')[2].partition("</svg>")[0]
    assert drawn.count("h1") == 40 * 39


@pytest.mark.slow
def test_a_tournament_s_own_standings_come_first(tmp_path):
    database, field = tmp_path / "t.db", tmp_path / "field"
    flags = [field, "--db", database, "--rounds", 10, "--workers", 1, "--json"]
    for name, code in {"hawk": DEFECTOR, "<b>": "PLAY <i>", "gone": COOPERATOR}.items():
        write(field, f"{name}.asm", code)
    for name in ("one", "two", "three"):
        write(field, f"{name}.asm", MIRROR if name != "one" else COOPERATOR)
    cli("tournament", *flags)
    write(field, "one.asm", MIRROR)
    (field / "gone.asm").unlink()
    printed = json.loads(cli("tournament", *flags).out)["standings"]

    arena = gather_arena(database)
    event, earlier = arena.tournaments
    assert "gone" in [place.name for place in earlier.places]
    assert list(map(vars, event.places)) == printed
    assert event.points.leaders[0] == [None, 30, 30, 9]
    # The hawk wins every game, and comes last on points.
    assert (arena.players[0].name, printed[3]["name"]) == ("hawk", "hawk")
    assert "one@1" not in [each.name for each in arena.players]
    cli("report", database)
    page = (tmp_path / "t.html").read_text("utf-8").partition("<main>")[2]
    first, _, second = page.partition('id="standings-2"')
    # The later tournament has not pushed the earlier one off the page.
    table = second.partition("</table>")[0]
    assert all(name in table for name in ("gone", "hawk", "one", "two", "three"))
    for text in ("Most points", "level with 2 others", "1 game of 10 rounds", "&lt;b&gt;.asm:1"):
        assert text in first
    assert not any(text in first for text in ("Top rated", "gone", "@1", "<b>"))

    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM results WHERE rowid = (SELECT max(rowid) FROM results)")
    assert gather_arena(database).tournaments[0].missing_pairs == 1
