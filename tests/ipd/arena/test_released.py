"""A match database in format 1, as the first release wrote it, with what that release printed.

It played the tournament below with `--seed 5`, played it again after `mine.asm` was edited, and
recorded one match.
"""

import json
import shutil
from pathlib import Path

import pytest
from projects import cli

from openevolve_lite.report.gather.arena import gather_arena

RELEASED = Path(__file__).parent / "released"
TOURNAMENT = "tournament field --games 3 --rounds 12 --noise 0.1 --db matches.db --json"


@pytest.fixture(autouse=True)
def _copy(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def printed(command):
    return json.loads((RELEASED / f"{command}.json").read_text())


def test_reading_gives_the_same_figures_and_changes_nothing():
    rows = json.loads(cli("leaderboard", "--json").out)["standings"]
    assert rows == [pytest.approx(row) for row in printed("leaderboard")["standings"]]
    assert json.loads(cli("matrix", "--json").out) == printed("matrix")
    [event] = gather_arena(Path("matches.db")).tournaments
    unitless = {"score": None, "error": None}  # Format 1 does not keep the score's unit.
    assert [vars(place) | unitless for place in event.places] == [
        row | unitless for row in printed("tournament")["standings"]
    ]
    assert Path("matches.db").read_bytes() == (RELEASED / "matches.db").read_bytes()


def test_its_tournament_resumes_with_nothing_to_play():
    resumed, before = json.loads(cli(*TOURNAMENT.split()).out), printed("tournament")
    assert resumed == before | {"pairs_played": 0, "pairs_reused": 7}
    assert json.loads(cli("matrix", "--json").out) == printed("matrix")


@pytest.mark.slow
def test_its_seed_still_gives_the_same_games():
    Path("matches.db").unlink()
    again = json.loads(cli(*TOURNAMENT.split(), "--seed", 5, "--workers", 1).out)
    assert again["pairs"] == printed("tournament")["pairs"]
