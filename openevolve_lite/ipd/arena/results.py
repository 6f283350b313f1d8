"""What the games between two players came to."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

FORFEITS_TO_DISQUALIFY = 3


class Game(NamedTuple):
    """Each pair of values is (player A, player B), whichever seats they had."""

    rounds: int
    points: tuple[float, float]
    forfeits: tuple[str | None, str | None] = (None, None)

    @property
    def winner(self) -> int | None:
        if any(self.forfeits):
            return None if all(self.forfeits) else self.forfeits.index(None)
        if math.isclose(*self.points):
            return None
        return self.points.index(max(self.points))


class Estimate(NamedTuple):
    mean: float
    error: float | None  # the standard error, from two values up


def estimate(values: Sequence[float]) -> Estimate:
    error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
    return Estimate(statistics.fmean(values), error)


@dataclass(frozen=True)
class Tally:
    """Games between two players. The means are points per game, where known."""

    a: str
    b: str
    wins_a: float
    wins_b: float
    draws: float = 0
    mean_a: float | None = None
    mean_b: float | None = None

    @property
    def games(self) -> float:
        return self.wins_a + self.wins_b + self.draws

    def mirrored(self) -> "Tally":
        return Tally(self.b, self.a, self.wins_b, self.wins_a, self.draws, self.mean_b, self.mean_a)


@dataclass(frozen=True)
class Series:
    """A pair's games. Side 0 is player A and side 1 is player B."""

    games: tuple[Game, ...]

    def wins(self, side: int | None) -> int:
        """The side's wins, or the draws for None."""
        return sum(game.winner == side for game in self.games)

    def points(self, side: int) -> list[float]:
        return [game.points[side] for game in self.games]

    def per_round(self, side: int) -> list[float]:
        return [game.points[side] / game.rounds for game in self.games]

    def forfeits(self, side: int) -> list[str]:
        return [reason for game in self.games if (reason := game.forfeits[side])]

    def disqualification(self, side: int) -> str | None:
        """The reason, if the side forfeited too many games, or all that there were."""
        reasons = self.forfeits(side)
        if len(reasons) < min(FORFEITS_TO_DISQUALIFY, len(self.games)):
            return None
        return reasons[-1]

    @property
    def void(self) -> bool:
        return any(self.disqualification(side) for side in (0, 1))

    def tally(self, a: str, b: str) -> Tally:
        means = (statistics.fmean(self.points(side)) for side in (0, 1))
        return Tally(a, b, self.wins(0), self.wins(1), self.wins(None), *means)
