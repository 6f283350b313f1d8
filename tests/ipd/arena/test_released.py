"""Match databases as the two releases wrote them, with what each release printed.

4f10985 (format 1) played its tournament, played it again after `mine.asm` was edited, and recorded
one match. 7d6d873 (format 2) played its two tournaments, and recorded one match.
"""

import json
import shutil
from pathlib import Path

import pytest
from projects import cli

from openevolve_lite.report.gather.arena import gather_arena

SHORT = "--games 3 --rounds 12 --noise 0.1"
BOTH_SEATS = "--preset bastille --games 2 --prob-end 0.1 --noise 0.05"
TOURNAMENTS = [
    ("4f10985", "tournament", f"field {SHORT}"),
    ("7d6d873", "tournament", f"field Random GTFT {SHORT}"),
    ("7d6d873", "second", f"field Random GTFT {BOTH_SEATS}"),
]


@pytest.fixture(autouse=True)
def _copy(release, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "released" / release, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def printed(command):
    return json.loads(Path(f"{command}.json").read_text())


def about(rows):
    return [row | {"error": pytest.approx(row["error"])} for row in rows]


@pytest.mark.parametrize(("release", "name", "line"), TOURNAMENTS)
def test_reading_gives_the_same_figures_and_changes_nothing(name, line):
    content, before = Path("matches.db").read_bytes(), printed(name)
    rows = json.loads(cli("leaderboard", "--json").out)["standings"]
    assert rows == [pytest.approx(row) for row in printed("leaderboard")["standings"]]
    assert json.loads(cli("matrix", "--json").out) == printed("matrix")
    [event] = [
        it for it in gather_arena(Path("matches.db")).tournaments if it.seed == before["seed"]
    ]
    unitless = {"score": None, "error": None}  # Format 1 does not keep the score's unit.
    assert [vars(it) | unitless for it in event.places] == [
        row | unitless for row in before["standings"]
    ]
    assert Path("matches.db").read_bytes() == content


@pytest.mark.parametrize(("release", "name", "line"), TOURNAMENTS)
def test_a_tournament_resumes_with_nothing_to_play(name, line):
    before, held = printed(name), len(gather_arena(Path("matches.db")).tournaments)
    resumed = json.loads(cli("tournament", *line.split(), "--db", "matches.db", "--json").out)
    assert (resumed["pairs_played"], resumed["seed"]) == (0, before["seed"])
    assert resumed["standings"] == about(before["standings"])
    assert json.loads(cli("matrix", "--json").out) == printed("matrix")
    assert len(gather_arena(Path("matches.db")).tournaments) == held


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name", "line"), TOURNAMENTS)
def test_a_seed_still_gives_the_same_games(name, line):
    before, flags = printed(name), ("--workers", 1, "--json")
    again = json.loads(cli("tournament", *line.split(), "--seed", before["seed"], *flags).out)
    assert again["pairs"] == before["pairs"]
