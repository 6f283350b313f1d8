"""The closed formula for the Moran process, and the two objectives that use it."""

import math

import numpy as np
import pytest
from reference import SEEDS, evaluate

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.objectives import moran, scoring
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.settings import Setup

TURNS = 10


def chance(objective, name, opponents, **game):
    game = {"objective": objective, "opponents": opponents, "turns": TURNS} | game
    result = scoring.score(library.find(name), Setup.of({"game": game}), 0)
    return result.metrics["combined_score"]


def fixation(*payoffs, size):
    return float(moran.fixation(*np.array(payoffs, float), size))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mutant", "resident", "size"),
    [("Defector", "Cooperator", 4), ("Alternator", "Grudger", 3)],
)
def test_invading_and_resisting_are_as_likely_as_in_axelrod(mutant, resident, size):
    axl, runs = library.load(), 200
    players = [library.find(name).strategy() for name in [mutant] + [resident] * (size - 1)]
    process, taken = axl.MoranProcess(players, turns=TURNS, seed=1), 0
    for _ in range(runs):
        process.reset()
        process.play()
        taken += process.winning_strategy_name == mutant
    invades = chance("invade", mutant, [resident], population=size)
    margin = 3 * math.sqrt(invades * (1 - invades) / runs)
    assert taken / runs == pytest.approx(invades, abs=margin)
    assert abs(invades - 1 / size) > margin
    assert chance("resist", resident, [mutant], population=size) == pytest.approx(1 - invades)


@pytest.mark.parametrize("size", [2, 3, 10])
def test_the_formula_solves_the_markov_chain(size):
    own, ours, theirs, their_own = payoffs = np.random.default_rng(size).uniform(0.1, 5, 4)
    # By the number of mutants: the chance of taking over is the mean of that after one step.
    equations = np.eye(size + 1)
    for mutants in range(1, size):
        residents = size - mutants
        breeding = mutants * (own * (mutants - 1) + ours * residents)
        others = residents * (theirs * mutants + their_own * (residents - 1))
        up, down = breeding * residents, others * mutants
        equations[mutants, mutants - 1 : mutants + 2] = -down, up + down, -up
    solved = np.linalg.solve(equations, np.eye(size + 1)[-1])
    assert fixation(*payoffs, size=size) == pytest.approx(solved[1])


@pytest.mark.parametrize(
    ("payoffs", "size", "expected"),
    [
        ((3, 3, 3, 3), 10, 0.1),
        ((0, 0, 0, 0), 4, 0.25),
        ((3, 0, 5, 1), 10, 0),
        ((1, 5, 0, 0), 10, 1),
        ((1e-9, 1e-9, 1e9, 1e9), 1000, 0),
        ((2, 2, 1, 1), 1000, 0.5),
    ],
)
def test_extremes(payoffs, size, expected):
    assert fixation(*payoffs, size=size) == pytest.approx(expected)


def test_a_program_meets_a_copy_of_itself():
    result = evaluate(SEEDS / "seed1.py", objective="invade", opponents=["Defector"], turns=TURNS)
    assert result.cases == {"Defector": pytest.approx(fixation(3, 0.9, 1.4, 1, size=10))}
    assert result.artifacts["against_itself"] == "(R)x10"


@pytest.mark.parametrize("objective", ["invade", "resist"])
def test_opponents_count_by_their_weights(objective):
    one, two = (chance(objective, "Grudger", [name]) for name in ("Defector", "Alternator"))
    both = chance(objective, "Grudger", [{"name": "Defector", "weight": 3}, "Alternator"])
    assert both == pytest.approx((3 * one + two) / 4)


def test_a_negative_payoff_is_refused_with_advice():
    with pytest.raises(UsageError, match="selection_intensity"):
        chance("invade", "Grudger", ["Defector"], payoffs={"sucker": -1})


def test_a_selection_intensity_takes_negative_payoffs_and_ignores_a_constant_in_all():
    def invades(shift):
        payoffs = {"reward": 2, "sucker": -1, "temptation": 3, "punishment": 0}
        payoffs = {name: points + shift for name, points in payoffs.items()}
        game = {"payoffs": payoffs, "selection_intensity": 0.5, "population": 2}
        return chance("invade", "Defector", ["Cooperator"], **game)

    assert invades(0) == pytest.approx(1 / (1 + np.exp(-0.5 * 4))) == invades(7)
