import csv
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from arena_support import COOPERATOR, DEFECTOR, EXAMPLES, MIRROR, run, write

pytestmark = pytest.mark.slow

CLEAN = [("d", 1, 64), ("tft", 2, 39), ("c", 3, 30)]
NOISY = ["--games", 3, "--noise", 0.1]


@pytest.fixture(autouse=True)
def field(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, code in {"c": COOPERATOR, "d": DEFECTOR, "tft": MIRROR}.items():
        write(tmp_path, f"field/{name}.asm", code)
    return tmp_path / "field"


def play(capsys, *flags):
    return run(capsys, "tournament", "field", "--rounds", 10, "--json", *flags).json


def places(result):
    return [(row["name"], row["rank"], row["score"]) for row in result["standings"]]


def test_a_folder_of_asm_files_ranks_by_total_points_without_self_play(capsys, field):
    write(field, "README.md", "Our entries")
    assert places(play(capsys)) == CLEAN
    result = run(capsys, "tournament", "field", "--rounds", 10)
    assert ", seed " in result.out
    assert result.out.splitlines()[2].split()[:3] == ["1", "d", "64"]
    assert "README.md" in result.err


def test_broken_entries_are_disqualified_and_leave_the_others_scores(capsys, field):
    write(field, "typo.asm", "PLAY DEFCT")
    write(field, "touchy.asm", "LOAD R0, LASTOPP\nCMP R0, DEFECT\nJEQ end\nHALT\nend:")
    write(field, "latin.asm", b"; caf\xe9\nHALT")
    write(field, "endless.py", "def strategy(mine, theirs):\n    while True: pass")
    write(field, "quitter.sh", "#!/bin/sh\necho I give up >&2")
    result = play(capsys, "--preset", "prison", "--timeout", 0.2)
    assert places(result)[:3] == CLEAN
    reasons = {row["name"]: row["disqualified"] for row in result["standings"]}
    assert [name for name, reason in reasons.items() if reason is None] == ["d", "tft", "c"]
    assert "typo.asm:1" in reasons["typo"]
    assert "against d, runtime" in reasons["touchy"]
    assert "UTF-8" in reasons["latin"]
    assert "timeout" in reasons["endless"]
    assert "I give up" in reasons["quitter"]


def test_executables_are_scored_from_0_to_5(capsys, tmp_path):
    write(tmp_path, "bin/tft", "#!/bin/sh\nprintf '\\001'; exec cat")
    write(tmp_path, "bin/d", "#!/bin/sh\nexec cat /dev/zero")
    result = run(capsys, "tournament", "bin", "--games", 2, "--prob-end", 1, "--json").json
    assert places(result) == [
        ("d", 1, pytest.approx(105 / 101)),
        ("tft", 2, pytest.approx(100 / 101)),
    ]


def test_a_new_or_edited_entry_plays_only_its_pairs(capsys, field):
    first = play(capsys, *NOISY, "--db", "t.db")
    write(field, "b.asm", MIRROR)
    grown = play(capsys, *NOISY, "--db", "t.db")
    assert (grown["pairs_played"], grown["pairs_reused"], grown["seed"]) == (3, 3, first["seed"])
    fresh = play(capsys, *NOISY, "--seed", first["seed"], "--workers", 1)
    assert grown["standings"] == fresh["standings"]
    assert play(capsys, *NOISY, "--db", "t.db")["pairs_played"] == 0
    write(field, "b.asm", DEFECTOR)
    assert play(capsys, *NOISY, "--db", "t.db")["pairs_played"] == 3


def test_new_time_limits_replace_results_and_do_not_add_to_them(capsys):
    play(capsys, "--db", "t.db")
    assert play(capsys, "--db", "t.db", "--move-ms", 500)["pairs_played"] == 3
    rows = run(capsys, "leaderboard", "--db", "t.db", "--json").json["standings"]
    assert [row["games"] for row in rows] == [2, 2, 2]


def stored_pairs():
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect("t.db")) as connection:
        return connection.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def test_it_resumes_after_a_kill(capsys, field):
    write(field, "z.asm", "top: JMP top")  # 256 instructions a round, so the kill comes in time
    flags = [
        "tournament",
        "field",
        "--rounds",
        "2000",
        "--noise",
        "0.1",
        "--json",
        "--workers",
        "1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "openevolve_lite", *flags, "--db", "t.db"]
    ) as first:
        while not stored_pairs() and first.poll() is None:
            time.sleep(0.01)
        first.kill()
    resumed = run(capsys, *flags, "--db", "t.db").json
    assert resumed["pairs_reused"] >= 1
    assert resumed["pairs_reused"] + resumed["pairs_played"] == stored_pairs() == 6
    assert resumed["standings"] == run(capsys, *flags, "--seed", resumed["seed"]).json["standings"]


def test_csv_exports_keep_names_as_text_and_equal_stems_stay_apart(capsys, field, tmp_path):
    write(field, "=1+1.asm", COOPERATOR)
    write(field, "c.py", "def strategy(mine, theirs):\n    return True")
    play(capsys, "field/d.asm", "--csv", "out/s.csv", "--pairs-csv", "p.csv", "--games", 1)
    rows = list(csv.DictReader((tmp_path / "out/s.csv").read_text().splitlines()))
    assert [(row["name"], row["rank"], row["score"]) for row in rows[2:]] == [
        ("'=1+1", "3", "2.25"),
        ("c.asm", "3", "2.25"),
        ("c.py", "3", "2.25"),
    ]
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 1 + 10


@pytest.mark.parametrize("line", ["field/c.asm", "field gone.asm", ".", "field --csv ."])
def test_too_few_players_and_wrong_paths_are_bad_usage(capsys, line):
    assert run(capsys, "tournament", *line.split()).status == 2


def test_contest_entries_get_their_preset_unless_another_format_joins(capsys, field):
    folder = EXAMPLES / "contest"
    write(field, "broken.py", "def strategy(history, memory)")
    alone = run(capsys, "tournament", folder, field / "broken.py", "--games", 1, "--workers", 1)
    assert "to end, after 199" in alone.out and "Disqualified: broken" in alone.out
    mixed = run(capsys, "match", folder / "majority.py", "field/d.asm", "--games", 1, "--noise", 0)
    assert "1 game of 200 rounds" in mixed.out and "199.0" in mixed.out
    assert "2 passed" in run(capsys, "check", folder).out


@pytest.mark.parametrize(
    "line",
    [
        "--csv field/c.asm field/d.asm field/tft.asm",
        "field --db t.db --csv t.db",
        "field --db t.csv --pairs-csv ./t.csv",
        "field --csv t.csv --pairs-csv t.csv",
        "--db field/c.asm field/d.asm field/tft.asm",
    ],
)
def test_an_output_never_takes_the_place_of_an_entry_or_the_database(capsys, field, line):
    assert run(capsys, "tournament", *line.split()).status == 2
    assert (field / "c.asm").read_text() == COOPERATOR
    assert [path.name for path in field.parent.iterdir()] == ["field"]


def test_every_class_of_a_file_plays_and_one_can_be_named_again(capsys, tmp_path):
    kind = "class {}(Player):\n    def strategy(self, opponent):\n        return Action.{}\n"
    code = (
        "from axelrod import Action, Player\n" + kind.format("Hawk", "D") + kind.format("Dove", "C")
    )
    write(tmp_path, "two.py", code)
    result = run(capsys, "tournament", "two.py", "two.py:Dove", "--games", 1, "--json").json
    assert places(result) == [("Hawk", 1, 5), ("Dove", 2, 1.5), ("Dove (2)", 2, 1.5)]
