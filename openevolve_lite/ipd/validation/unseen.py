"""Scores against opponents that no search meets: the generated ones, and any that are held out.

The generated opponents and their seeds are fixed. So a program has one unseen score under given
rules, whichever command shows it, and the scores of different runs compare.
"""

from collections.abc import Sequence

import numpy as np

from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import race
from openevolve_lite.seeding import derive_seed

SEEDS = tuple(derive_seed("unseen", at) for at in range(3))
# The evaluator's time limit was set for the field, which has fewer opponents.
_PATIENCE = 4


def objective(setup: Setup) -> Objective:
    """The sample is large enough for one repetition, however many the field gets."""
    once = setup.model_copy(update={"game": setup.game.model_copy(update={"repetitions": 1})})
    everyone, size = generated.unseen(), setup.game.unseen_opponents
    # Evenly spaced, which keeps the families' shares.
    return objective_of(once).against(everyone.at(at * len(everyone) // size for at in range(size)))


def scores(entry: Entry, setup: Setup) -> list[float]:
    """`by_opponent` on the generated ones. Raises CandidateError if the program fails."""
    seconds = setup.evaluator.timeout * _PATIENCE
    return by_opponent(as_player(entry, setup.sandbox, seconds), objective(setup), SEEDS)


def librarys_best(setup: Setup) -> dict[str, list[float]]:
    """The `scores` of the library strategy that does best there, by its name."""
    judge = objective(setup)
    defined = [it for it in library.short_run_time() if library.is_defined(it, setup.game.rules)]
    return race.best(defined, judge, lambda player: by_opponent(player, judge, SEEDS))


def by_opponent(player: Player, judge: Objective, seeds: Sequence[int]) -> list[float]:
    """A figure for each opponent, whose mean is the player's mean score on these seeds.

    These opponents stand for all strangers. So the standard error of this list is the one to quote:
    it covers the choice of opponents, which matters far more than the choice of seeds.
    """
    marks = []
    for seed in seeds:
        own, sets = judge.own_payoff(player, seed), scoring.play_all(player, judge, seed)
        marks += [judge.mark(played, own) for played in sets.values()]
    cases, weights = np.mean([each.cases for each in marks], 0), np.array(judge.opponents.weights)
    deviations = (cases - np.average(cases, weights=weights)) * weights / weights.mean()
    return list((np.mean([each.score for each in marks]) + deviations).tolist())
