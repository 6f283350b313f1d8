"""The facts that a prompt gives, on fields small enough to work out by hand."""

import re

import numpy as np
import pytest

from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd.briefing.hooks import advise, describe
from openevolve_lite.ipd.briefing.what_ifs import MOST_TURNS, Review
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.settings import Setup

MIRROR = """\
def strategy(mine, theirs):
    if not theirs:
        return True
    return theirs[-1]
"""
pytestmark = pytest.mark.slow
FIELD = ["Cooperator", "Grudger", "Alternator", "Suspicious Tit For Tat", "Defector"]


def config(opponents=FIELD, **game):
    return {"game": {"opponents": opponents, "turns": 40, **game}}


def advice(code=MIRROR, suffix=".py", **settings):
    return "\n".join(advise(Brief(Specimen(code, {})), 1, config(**settings), suffix))


def review(**settings):
    return Review(library.find("Tit For Tat"), objective_of(Setup.of(config(**settings))), 1)


@pytest.fixture(scope="module")
def text():
    return advice()


def test_opponents_are_listed_under_the_habit_that_pays_and_hopeless_ones_are_not(text):
    # From turn 12 on Alternator's 14 Cs pay 5, not 3 or 5 by turns, and its 15 Ds pay 1, not 0.
    assert "- always D, and they often play D too: +0.075 on 1 opponent," in text
    assert "2.45>2.83 Alternator: R (ST)x19 S; habit R (ST)x5 (PT)x14 P" in text
    assert "2.50>2.85 Suspicious Tit For Tat: (ST)x20" in text
    assert "Defector" not in text


def test_the_advice_repeats(text):
    assert advice() == text


def test_strangers_are_scored_and_compared_with_copying(text):
    assert re.search(
        r"On 100 generated strangers.* 2\.\d+\. They .* Just copying .* \+0\.000\.", text
    )
    assert re.search(r"It wins here:\n  0\.\d\d>", advice("PLAY COOPERATE\n", ".asm"))


def test_random_opponents_are_marked_with_their_spread(text):
    found = advice(opponents=["Random", "Cooperator", "GTFT", "Stochastic WSLS"])
    assert re.search(r"Random: 0.5, random \d+/\d+/\d+/\d+: ", found)
    assert re.search(r"Luck changed our match with 2 opponents, by about 0\.\d*[1-9]", found)
    assert "random" not in text


def test_a_habit_takes_over_from_the_parent_at_a_turn():
    result = review().with_habit("always D", np.arange(2), 3)
    assert result.outcomes[:2, 0, :6].tolist() == [[0, 0, 0, 2, 2, 2], [0, 0, 0, 2, 3, 3]]
    assert result.points == pytest.approx([2 * 37 / 200, (2 - 2 * 36) / 200, 0, 0, 0])


def test_noise_flips_are_marked_also_where_a_habit_made_the_move():
    noisy = review(opponents=["Cooperator"], noise=0.3, turns=12)
    for outcomes in (noisy.outcomes, noisy.with_habit("always D", noisy.everyone, 0).outcomes):
        shown = re.findall(r"[A-Za-z]'?", noisy.letters(outcomes, 0))
        flips = [2 * each[0].islower() + each.endswith("'") for each in shown]
        assert flips == noisy.flips[0, 0].tolist() and any(flips)


def test_long_matches_are_played_against_a_sample():
    assert len(review(turns=MOST_TURNS // 4).field) == 2


@pytest.mark.parametrize(
    "settings",
    [
        {"noise": 0.1},
        {"turns": None, "prob_end": 0.03},
        {"turns": 1},
        {"objective": "robust"},
        {"objective": "general"},
        {"objective": "invade"},
        {"objective": "resist"},
        {"code": "def strategy(history, memory):\n    return 0, memory\n"},
    ],
)
def test_other_rules_objectives_and_programs_get_advice(settings):
    assert "generated strangers" in advice(**settings)


def test_a_parent_that_fails_against_a_stranger_is_told_so():
    brittle = "def strategy(mine, theirs):\n    assert all(theirs[:1])\n    return True\n"
    assert "our code failed: exception: AssertionError" in advice(brittle, opponents=["Cooperator"])


@pytest.mark.parametrize(
    ("code", "suffix", "said"),
    [
        (MIRROR, ".py", "my_history"),
        ("def strategy(a, b):\n    return 1, None\n", ".py", "(move, memory)"),
        ("class Evolvo: ...\n", ".py", "self.history"),
        ("HALT\n", ".asm", "assembly"),
    ],
)
def test_each_kind_of_program_is_described_without_naming_the_field(code, suffix, said):
    task = describe({}, suffix, [code])
    assert said in task and "axelrod" not in task.lower()


@pytest.mark.parametrize(
    ("payoffs", "name", "said"),
    [
        ("snowdrift", "Snowdrift game", "defect, each gets 0. Otherwise the defector gets 5"),
        ("stag-hunt", "Stag Hunt", "cooperate, each gets 5."),
        ({"benefit": 3, "cost": 1}, "Prisoner's Dilemma", "gets 3 and the cooperator -1."),
    ],
)
def test_the_task_is_the_game_that_is_played(payoffs, name, said):
    task = describe(config(payoffs=payoffs))
    assert f"the iterated {name}." in task and said in task
