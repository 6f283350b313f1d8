import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from arena_support import COOPERATOR, DAMAGE, DEFECTOR, MIRROR, run, write

from openevolve_lite.ipd.arena.database import read_records

MATCHES = {
    "matches": [
        {"a": "v2", "b": "v1", "wins_a": 100, "wins_b": 10, "mean_a": 500.5, "mean_b": 480},
        {"a": "v3", "b": "v2", "wins_a": 5, "wins_b": 5, "note": "no means"},
    ],
    "versions": {"v1": {}, "v2": {}, "v3": {}, "v4": {"parent": "v3"}},
}


@pytest.fixture(autouse=True)
def players(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, "mine.asm", COOPERATOR)
    write(tmp_path, "rival.asm", DEFECTOR)


def record(capsys, *flags):
    return run(capsys, "match", "mine.asm", "rival.asm", "--rounds", 10, "--record", *flags)


def test_a_matches_json_is_read_as_it_is(capsys, tmp_path):
    write(tmp_path, "matches.json", "\ufeff" + json.dumps(MATCHES, indent=2).replace("\n", "\r\n"))
    result = run(capsys, "leaderboard", "--json")
    rows = {row["name"]: row for row in result.json["standings"]}
    assert rows["v2"]["elo"] - rows["v1"]["elo"] == pytest.approx(400)
    assert [rows["v2"][key] for key in ("win_rate", "margin", "games")] == [105 / 120, 20.5, 120]
    assert (rows["v3"]["margin"], rows["v4"]["win_rate"]) == (None, None)
    assert "2 groups" in result.err
    assert "unrated" in run(capsys, "leaderboard").out
    assert run(capsys, "matrix", "--json").json["matrix"]["v1"]["v2"]["losses"] == 100
    assert "10-0-100" in run(capsys, "matrix").out
    assert run(capsys, "suggest", "V3", "--json").json["opponent"] == "v4"
    assert "Did you mean 'v3'" in run(capsys, "suggest", "v33").err


def test_an_edited_file_is_a_new_version_in_order(capsys, tmp_path):
    record(capsys)
    write(tmp_path, "mine.asm", COOPERATOR.replace("\n", "\r\n"))
    record(capsys)
    write(tmp_path, "mine.asm", MIRROR)
    record(capsys)
    rows = run(capsys, "leaderboard", "--json").json["standings"]
    assert {row["name"]: (row["games"], row["margin"]) for row in rows} == {
        "rival": (3, 35),
        "mine@1": (2, -50),
        "mine@2": (1, -5),
    }
    assert read_records(tmp_path / "matches.db").versions["mine"] == ["mine@1", "mine@2"]
    assert run(capsys, "suggest", "mine.asm", "--json").json["player"] == "mine@2"


def test_games_count_once_and_mixed_rules_are_pointed_out(capsys):
    assert "recorded before" not in record(capsys, "--seed", 1).err
    assert "recorded before" in record(capsys, "--seed", 1).err
    assert run(capsys, "leaderboard", "--json").json["standings"][0]["games"] == 1
    record(capsys, "--noise", 0.1)
    assert "mix 2 settings" in run(capsys, "leaderboard").err


@pytest.mark.slow
def test_several_writers_lose_nothing(capsys):
    program = """
import contextlib, sys
from openevolve_lite.cli import main
import openevolve_lite.ipd.arena.matches, openevolve_lite.ipd.arena.database
print(flush=True); input()
for _ in range(10):
    with contextlib.suppress(SystemExit):
        main("match mine.asm rival.asm --rounds 1 --record".split())
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", program], **pipes) for _ in range(3)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
    assert run(capsys, "leaderboard", "--json").json["standings"][0]["games"] == 30


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.json", "{", "the file: Invalid JSON"),
        ("m.json", "[" * 100_000, "Invalid JSON"),
        ("m.json", '{"matches": [{"a": "x", "b": "y", "wins_a": -1}]}', "matches[0].wins_a"),
        ("m.db", "some notes, and long enough to have a header " * 9, "not a database"),
    ],
    ids=range(4),
)
def test_a_wrong_file_is_refused_and_left_alone(capsys, tmp_path, name, content, message):
    path = write(tmp_path, name, content)
    result = run(capsys, "leaderboard", "--db", name)
    assert (result.status, record(capsys, "--db", name).status) == (2, 2)
    assert message in result.err
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("change", "message"),
    [("user_version = 99", "newer"), ("application_id = 0", "other database")],
)
def test_a_newer_or_foreign_database_is_refused(capsys, change, message):
    record(capsys)
    with closing(sqlite3.connect("matches.db")) as connection:
        connection.execute(f"PRAGMA {change}")
    assert message in run(capsys, "leaderboard").err


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_database_is_refused_and_left_alone(capsys, tmp_path, damage):
    record(capsys)
    path = tmp_path / "matches.db"
    path.write_bytes(content := damage(path.read_bytes()))
    result = run(capsys, "leaderboard")
    assert result.status == 1 and "is damaged" in result.err
    assert path.read_bytes() == content


@pytest.mark.parametrize("command", ["leaderboard --db", "matrix --db", "suggest x --db", "report"])
def test_reading_leaves_an_empty_file_empty(capsys, tmp_path, command):
    path = write(tmp_path, "notes.txt", "")
    assert run(capsys, *command.split(), "notes.txt").status == 2
    assert path.read_bytes() == b""


def test_reading_creates_no_database(capsys, tmp_path):
    assert run(capsys, "matrix").status == 2
    assert not (tmp_path / "matches.db").exists()
