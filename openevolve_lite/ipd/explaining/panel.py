"""An objective's matches on several seeds, on which players are compared with the same luck."""

from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from openevolve_lite.ipd.engine import play
from openevolve_lite.ipd.engine.matches import SEED_LIMIT, Floats
from openevolve_lite.ipd.objectives.objective import GENERATED, Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players.player import Player

MOST_SEEDS = 10


class Scores(NamedTuple):
    by_seed: Floats
    # Of the field.
    by_opponent: Floats


class Panel:
    """As many seeds as fit into so many turns, counted up from `seed`."""

    def __init__(self, objective: Objective, seed: int, turns: int, least: int = 1) -> None:
        self.objective, self.seed = objective, seed
        first = objective.matches(seed)
        self._turns_a_seed = sum(int(each.luck.turns.sum()) for each in first.values())
        count = max(least, min(turns // self._turns_a_seed, MOST_SEEDS))
        later = [(seed + at) % SEED_LIMIT for at in range(1, count)]
        self._matches = {seed: first} | {each: objective.matches(each) for each in later}

    def __len__(self) -> int:
        return len(self._matches)

    @property
    def turns(self) -> int:
        """What it costs to score one player."""
        return self._turns_a_seed * len(self)

    def under(self, turns: int, noise: float) -> Self:
        """For the payoff per turn at a fixed length. It is no larger, if one seed allows that."""
        setup = self.objective.setup
        is_hidden = setup.game.hide_length or setup.game.prob_end is not None
        rules = {"turns": turns, "noise": noise, "prob_end": None, "hide_length": is_hidden}
        changed = setup.model_copy(update={"game": setup.game.model_copy(update=rules)})
        a_seed = turns * len(self.objective.opponents) * setup.game.repetitions
        objective = MeanPayoff(changed, self.objective.opponents)
        return type(self)(objective, self.seed, min(self.turns, a_seed * len(self)))

    def scores(self, player: Player) -> Scores:
        """Raises CandidateError if the player fails."""
        scores, cases = [], []
        for seed, sets in self._matches.items():
            own = self.objective.own_payoff(player, seed)
            marks = {name: self.objective.mark(play(player, it), own) for name, it in sets.items()}
            scores.append(fmean(each.score for each in marks.values()))
            cases += [each.cases for name, each in marks.items() if name != GENERATED]
        return Scores(np.array(scores), np.mean(cases, 0))
