"""Tournaments between the library's players, held against axelrod's own."""

import json
import re
import shlex
from itertools import combinations_with_replacement
from pathlib import Path
from statistics import fmean

import axelrod as axl
import pytest
from projects import cli

import openevolve_lite as oe
from openevolve_lite.ipd.arena.conditions import PRESETS
from openevolve_lite.ipd.arena.database import open_database
from openevolve_lite.ipd.arena.matches import pair_seed, play_row, play_series
from openevolve_lite.ipd.engine import plain_path
from openevolve_lite.ipd.players import library
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.seeding import derive_seed

pytestmark = pytest.mark.slow

HOW_TO = (Path(__file__).parents[3] / "docs/how-to/arena.md").read_text()
STEWART_AND_PLOTKIN = [
    *(axl.ZDGTFT2, axl.ZDExtort2, axl.GTFT, axl.TitForTat, axl.TitFor2Tats, axl.HardTitForTat),
    *(axl.HardTitFor2Tats, axl.WinStayLoseShift, axl.Grudger, axl.HardGoByMajority),
    *(axl.FirstByJoss, axl.Calculator, axl.Prober, axl.Prober2, axl.Prober3, axl.HardProber),
    *(axl.Random, axl.Cooperator, axl.Defector),
]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scores(*arguments):
    result = json.loads(cli("tournament", *arguments, "--json").out)
    return {row["name"]: pytest.approx(row["score"]) for row in result["standings"]}


@pytest.mark.parametrize(
    ("number", "field"), list(enumerate([axl.axelrod_first_strategies, STEWART_AND_PLOTKIN]))
)
def test_the_how_to_s_tournaments_give_axelrod_s_scores(number, field):
    """axelrod plays each game with the seed that it had here, so even chance must agree."""
    commands = re.findall(
        r"openevolve-lite tournament (.*--self-play.*)", HOW_TO.replace("\\\n", "")
    )
    found = scores(*shlex.split(commands[number]), "--games", 1, "--seed", 3)
    kinds = {str(kind()): kind for kind in field}
    earned = {name: {} for name in kinds}
    for a, b in combinations_with_replacement(sorted(kinds), 2):
        seed = derive_seed(pair_seed(3, a, b), "game", 0)
        match = axl.Match((kinds[a](), kinds[b]()), 200, seed=seed)
        match.play()
        one, two = match.final_score_per_turn()
        earned[a][b], earned[b][a] = (one, two) if a != b else [(one + two) / 2] * 2
    assert found == {name: fmean(against.values()) for name, against in earned.items()}


def test_a_name_twice_is_two_players():
    assert scores("Tit For Tat", "Tit For Tat", "Defector", "--rounds", 10) == {
        "Tit For Tat": 1.95,
        "Tit For Tat (2)": 1.95,
        "Defector": 1.4,
    }


def test_a_twin_counts_as_one_opponent():
    assert scores("Tit For Tat", "Random: 0", "--rounds", 10, "--self-play") == {
        "Tit For Tat": (3 + 0.9) / 2,
        "Random: 0": (1 + 1.4) / 2,
    }


@pytest.mark.parametrize("preset", ["autoevolve", "bastille", "contest"])
def test_a_row_of_kernels_gives_what_the_library_s_objects_give_pair_by_pair(preset):
    conditions = PRESETS[preset].changed({"games": 3, "prob_end": 0.1, "noise": 0.1})
    names, seeds = ["GTFT", "Grudger", "Random"], [7, 8, 9]
    players, entries = list(map(library.find, names)), list(map(library.entry_of, names))
    row = play_row(players[0], players, conditions, seeds)
    with plain_path():
        assert row == [
            play_series(entries[0], entry, conditions, seed, SandboxSettings())
            for entry, seed in zip(entries, seeds, strict=True)
        ]


@pytest.mark.parametrize(
    ("payoffs", "hawk", "dove"),
    [("snowdrift", 5, 1), ("Stag Hunt", 3, 0), ("3,1", 3, -1), ("4,-2,7,0", 7, -2)],
)
def test_other_dilemmas(payoffs, hawk, dove):
    assert scores("Defector", "Cooperator", "--payoffs", payoffs) == {
        "Defector": hawk,
        "Cooperator": dove,
    }
    held = oe.match("Defector", "Cooperator", payoffs=payoffs, rounds=1, games=1, noise=0)
    assert (held.mean_a, held.mean_b) == (hawk, dove)


def test_evaluate_s_frame_has_both_sides_of_each_match():
    config = {"game": {"opponents": ["Defector", "Cooperator"]}}
    frame = oe.evaluate("Tit For Tat", config=config, turns=10, payoffs="snowdrift").to_frame()
    assert frame.set_index("case").loc["Defector"].to_dict() == pytest.approx(
        {"score": 0.1, "payoff": 0.1, "opponent_payoff": 0.5}
        | {"cooperation": 0.1, "opponent_cooperation": 0}
    )


def test_a_player_that_the_payoffs_do_not_define_leaves_a_set_and_is_refused_by_name(caplog):
    settings = {"config": {"game": {"payoffs": "stag-hunt"}}, "games": 1, "rounds": 2}
    held = oe.tournament("short_run_time_strategies", **settings)
    assert "ZD-GTFT-2:" in caplog.text and 200 < len(held.standings) < 222
    with pytest.raises(oe.UsageError, match="ZD-GTFT-2"):
        oe.tournament(["ZD-GTFT-2", "Defector", "Cooperator"], **settings)


def test_a_database_keeps_every_tournament_once(tmp_path):
    first, second = ["Grudger", "Defector"], ["Grudger", "Alternator"]
    for line in (first, second, [*second, "--self-play"], [*first[::-1], "--timeout", 5]):
        cli("tournament", *line, "--db", "t.db")
    with open_database(tmp_path / "t.db") as database:
        held = [
            ([name for name, _ in it.versions], len(database.pairs(it)))
            for it in database.lineups()
        ]
    assert held == [(first[::-1], 1), (second, 3), (second, 1)]
