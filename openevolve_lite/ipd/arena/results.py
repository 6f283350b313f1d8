"""The results of the games between two players: one by one, and summed up."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

FORFEITS_TO_DISQUALIFY = 3


class Scoreline(NamedTuple):
    """One game's result. Each pair of values is (A, B), whichever seats they had."""

    turns: int
    points: tuple[float, float]
    forfeits: tuple[str | None, str | None] = (None, None)

    @property
    def winner(self) -> int | None:
        """0 for A, 1 for B, None for a draw. A side that forfeits loses, whatever the points."""
        if any(self.forfeits):
            return None if all(self.forfeits) else self.forfeits.index(None)
        if math.isclose(*self.points):
            return None
        return self.points.index(max(self.points))


class Mean(NamedTuple):
    mean: float
    error: float | None  # the standard error, from two values up


def estimate(values: Sequence[float]) -> Mean:
    error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
    return Mean(statistics.fmean(values), error)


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


class Showing(NamedTuple):
    """How one side did in a series: all that the standings need of it."""

    per_turn: float
    per_turn_error: float | None
    per_game_error: float | None
    points: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    disqualification: str | None


@dataclass(frozen=True)
class Series:
    """A pair's games. Side 0 is player A and side 1 is player B."""

    games: tuple[Scoreline, ...]

    def wins(self, side: int | None) -> int:
        """The side's wins, or the draws for None."""
        return sum(game.winner == side for game in self.games)

    def points(self, side: int) -> list[float]:
        return [game.points[side] for game in self.games]

    def per_turn(self, side: int) -> list[float]:
        return [game.points[side] / game.turns for game in self.games]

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
        """Whether a side was disqualified, so that these games count for nobody."""
        return any(self.disqualification(side) for side in (0, 1))

    def showings(self) -> tuple[Showing, Showing]:
        a, b = (
            Showing(
                *estimate(self.per_turn(side)),
                estimate(self.points(side)).error,
                math.fsum(self.points(side)),
                *(self.wins(side), self.wins(None), self.wins(1 - side)),
                len(self.forfeits(side)),
                self.disqualification(side),
            )
            for side in (0, 1)
        )
        return a, b

    def tally(self, a: str, b: str) -> Tally:
        means = (statistics.fmean(self.points(side)) for side in (0, 1))
        return Tally(a, b, self.wins(0), self.wins(1), self.wins(None), *means)
