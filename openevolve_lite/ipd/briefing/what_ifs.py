"""The parent's matches against the field, and what other moves in them would have been worth.

Each opponent is met twice, so that luck shows. Arrays are by opponent, match and turn.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from openevolve_lite.ipd.engine import FREE, Matches, Opponents, Played, play, traces
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.game import COOPERATE as C
from openevolve_lite.ipd.game import DEFECT as D
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import ENDED, Moves, Player
from openevolve_lite.seeding import derive_rng, derive_seed

ALWAYS_D, COPY = "always D", "copy their last move"
# Simple ways to play the rest of a match, which show what pays against an opponent. Each repeats
# some moves. Tit For Tat plays them, so a free move copies the opponent's last.
HABITS = {
    "always C": [C],
    ALWAYS_D: [D],
    "repeat DC": [D, C],
    "repeat DDC": [D, D, C],
    "repeat DCC": [D, C, C],
    "repeat DCCCCC": [D, C, C, C, C, C],
    COPY: [FREE],
}
# A parent in Python plays its matches several times over, so a larger field is sampled.
MOST_TURNS = 100_000
# How many turns one turn against an opponent without a kernel counts for.
_OBJECT_COST = 10
_LONGEST_FINISH = 2


class WhatIf(NamedTuple):
    """How the matches go with other moves. Those that were not replayed stay as they were."""

    outcomes: Moves
    # By opponent and match: the change in that case's score.
    gains: Floats
    # By opponent: the change in the whole score.
    points: Floats

    @property
    def net(self) -> float:
        return float(self.points.sum())


class Review:
    """The seeds are none that the search selects on, so fitting these matches gains nothing."""

    def __init__(self, parent: Player, objective: Objective, seed: int) -> None:
        self.rules = objective.setup.game.rules
        self.field = _affordable(objective.opponents, self.rules, seed)
        self.everyone = np.arange(len(self.field))
        self._matches = Matches.of(self.field, self.rules, derive_seed("review", seed) % 2**32, 2)
        self._worth, self._own = objective.worth(self._matches), objective.own_payoff(parent, seed)
        weights = np.array(self.field.weights)
        # Each opponent's share of the whole score.
        self.shares = weights / weights.sum() / len(objective.matches(seed))
        luck, shape = self._matches.luck, (len(self.field), 2, -1)
        self.flips, self.lengths = luck.flips.reshape(shape), luck.turns.reshape(-1, 2)
        self.turns = np.arange(self.flips.shape[-1])
        played = self._played = play(parent, self._matches)
        self.outcomes = played.outcomes.reshape(shape)
        self.scores = self._scores(np.arange(len(self._matches)), played)
        # Our moves before noise.
        meant = (self.outcomes ^ self.flips) >> 1
        self.moves: Moves = np.where(self.outcomes == ENDED, FREE, meant).astype(np.uint8)
        # By opponent and match, the turns before either player's first defection.
        self.peace: Ints = (self.outcomes == 0).cumprod(-1).sum(-1)

    @property
    def closing_defections(self) -> Ints:
        """By opponent and match. None count unless the players know the length."""
        is_known = math.isfinite(self.rules.announced_length)
        return np.asarray((self.moves == D)[..., ::-1].cumprod(-1).sum(-1) * is_known)

    def letters(self, outcomes: Moves, place: int) -> str:
        """The first of these matches against an opponent, with the flips of noise marked."""
        played = dataclasses.replace(
            self._played, outcomes=outcomes.reshape(len(self._matches), -1)
        )
        return traces.letters(played, 2 * place)

    def mean(self, places: Ints) -> float:
        return float(np.average(self.scores[places].mean(-1), weights=self.shares[places]))

    def with_habit(self, habit: str, places: Ints, start: ArrayLike) -> WhatIf:
        """With the parent's moves up to the turn `start`, and then by the habit."""
        since = self.turns - np.asarray(start)[..., None]
        script = np.where(since < 0, self.moves, np.array(HABITS[habit]).take(since, mode="wrap"))
        # The parent's closing defections stay, so that their worth is not held against the habit.
        finish = np.minimum(self.closing_defections, _LONGEST_FINISH)
        script[self.turns[::-1] < finish[..., None]] = D
        chosen = (2 * places[:, None] + np.arange(2)).ravel()
        moves = script[places].reshape(len(chosen), -1).astype(np.uint8)
        played = play(library.find("Tit For Tat"), self._matches.take(chosen).steered(moves))
        outcomes, gains = self.outcomes.copy(), np.zeros_like(self.scores)
        outcomes[places] = played.outcomes.reshape(len(places), 2, -1)
        gains[places] = self._scores(chosen, played) - self.scores[places]
        return WhatIf(outcomes, gains, gains.mean(-1) * self.shares)

    def _scores(self, chosen: Ints, played: Played) -> Floats:
        return self._worth(chosen, played.counts, self._own).reshape(-1, 2)


def _affordable(field: Opponents, rules: Rules, seed: int) -> Opponents:
    """The field, or as large a random part of it as MOST_TURNS allows."""
    turns = 2 * rules.mean_length
    order = derive_rng(seed, "review").sample(range(len(field)), len(field))
    costs = [1 if field.kernels(rules).blueprints[at] else _OBJECT_COST for at in order]
    count = max(1, int((turns * np.cumsum(costs) <= MOST_TURNS).sum()))
    return field if count == len(field) else field.at(sorted(order[:count]))
