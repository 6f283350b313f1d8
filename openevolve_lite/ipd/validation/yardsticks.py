"""The players that a winner is set beside: the field's best, and the library's on the unseen."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import cache, race, unseen
from openevolve_lite.ipd.validation.field_scores import field_scores

# How many of the field's best by payoff, and by each population's measure, race for the objective.
_BY_PAYOFF, _BY_POPULATION = 16, 3
_LONGEST_HEAT = 200


def fields_best(setup: Setup, judge: Objective, seeds: Sequence[int]) -> dict[str, list[float]]:
    """The name of the field's best player, with the scores that `judge` gives it on the seeds."""
    finalists = field_of(setup).at(finalists_recipe(setup).result().tolist())
    return _best(finalists.players, judge, seeds)


def librarys_best_on_unseen(setup: Setup) -> dict[str, list[float]]:
    """The name of the library strategy with the best unseen score, and that score by seed."""
    place, *scores = unseen_recipe(setup).result().tolist()
    return {library.short_run_time()[int(place)].name: scores}


def finalists_recipe(setup: Setup) -> cache.Recipe:
    """For the places of the field's best few by the config's objective.

    Only those that are strong on payoff or in a population race for it, to save time.
    """
    field = field_of(setup)
    objective = dataclasses.replace(objective_of(setup), others=field)

    def compute() -> NDArray[Any]:
        table = field_scores(setup)
        if type(objective) is MeanPayoff:
            return _top(table.payoff, race.FINALISTS)
        in_populations = (_top(each, _BY_POPULATION) for each in (table.invader, table.resister))
        places = np.unique([*_top(table.payoff, _BY_PAYOFF), *np.concatenate([*in_populations])])
        return places[race.finalists(field.at(places).players, objective)]

    inputs = _inputs(objective) | cache.field_key(setup.game)
    return cache.Recipe("finalists", inputs, (min(len(field), race.FINALISTS),), compute)


def unseen_recipe(setup: Setup) -> cache.Recipe:
    """For the best unseen score in the library: the strategy's place, then its score by seed."""
    judge, game = unseen.objective(setup), setup.game

    def compute() -> NDArray[Any]:
        everyone, heats = library.short_run_time(), judge
        # Longer matches would rank them much the same, at many times the cost.
        if min(game.turns or np.inf, 1 / (game.prob_end or 1e-9)) > _LONGEST_HEAT:
            shorter = game.model_copy(update={"turns": _LONGEST_HEAT})
            heats = unseen.objective(setup.model_copy(update={"game": shorter}))
        defined = [each for each in everyone if library.is_defined(each, game.rules)]
        finalists = [defined[at] for at in race.finalists(defined, heats)]
        [(name, scores)] = _best(finalists, judge, unseen.SEEDS).items()
        return np.array([[each.name for each in everyone].index(name), *scores])

    inputs = _inputs(judge) | {"seeds": list(unseen.SEEDS), "opponents": game.unseen_opponents}
    return cache.Recipe("unseen-best", inputs, (1 + len(unseen.SEEDS),), compute)


def _inputs(objective: Objective) -> dict[str, Any]:
    game = objective.setup.game
    return {
        "objective": type(objective).__name__,
        "rules": game.rules.model_dump(),
        "population": game.population,
        "generated": generated.VERSION,
    }


def _top(scores: Scores, count: int) -> NDArray[np.intp]:
    return np.argsort(-scores, kind="stable")[:count]


def _best(
    players: Sequence[Player], judge: Objective, seeds: Sequence[int]
) -> dict[str, list[float]]:
    scores = {}
    for player in players:
        # A file of the field may fail as a candidate, where it also meets itself.
        with suppress(CandidateError):
            scores[player.name] = [scoring.bare_score(player, judge, seed) for seed in seeds]
    return dict(sorted(scores.items(), key=lambda each: -sum(each[1]))[:1])
