"""The results of the games between two players: one by one, and summed up."""

import math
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
        _, (a, b), forfeits = self
        if any(forfeits):
            return None if all(forfeits) else forfeits.index(None)
        return None if math.isclose(a, b) else int(b > a)


class Mean(NamedTuple):
    mean: float
    error: float | None  # the standard error, from two values up


def estimate(values: Sequence[float]) -> Mean:
    """By hand, as `statistics.stdev` takes longer than the games themselves."""
    count = len(values)
    mean = math.fsum(values) / count
    spread = math.dist(values, [mean] * count) if values.count(values[0]) < count else 0.0
    return Mean(mean, spread / math.sqrt(count * (count - 1)) if count > 1 else None)


class Showing(NamedTuple):
    """How one side did in a series: all that the standings need of it. Contests store these."""

    per_turn: float
    per_turn_error: float | None
    per_game_error: float | None
    points: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    disqualification: str | None

    @property
    def per_game(self) -> float:
        return self.points / (self.wins + self.draws + self.losses)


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

    @classmethod
    def of(cls, a: str, b: str, one: Showing, two: Showing) -> "Tally":
        return cls(a, b, one.wins, two.wins, one.draws, one.per_game, two.per_game)

    @property
    def games(self) -> float:
        return self.wins_a + self.wins_b + self.draws

    def mirrored(self) -> "Tally":
        return Tally(self.b, self.a, self.wins_b, self.wins_a, self.draws, self.mean_b, self.mean_a)


@dataclass(frozen=True)
class Series:
    """A pair's games. Side 0 is player A and side 1 is player B."""

    games: tuple[Scoreline, ...]

    def per_turn(self, side: int) -> list[float]:
        return [game.points[side] / game.turns for game in self.games]

    def forfeits(self, side: int) -> list[str]:
        return [reason for game in self.games if (reason := game.forfeits[side])]

    def showings(self) -> tuple[Showing, Showing]:
        winners = [game.winner for game in self.games]
        return self._showing(0, winners), self._showing(1, winners)

    def _showing(self, side: int, winners: list[int | None]) -> Showing:
        points, reasons = [game.points[side] for game in self.games], self.forfeits(side)
        is_out = len(reasons) >= min(FORFEITS_TO_DISQUALIFY, len(points))
        return Showing(
            *estimate(self.per_turn(side)),
            estimate(points).error,
            math.fsum(points),
            winners.count(side),
            winners.count(None),
            winners.count(1 - side),
            len(reasons),
            reasons[-1] if is_out else None,
        )

    def between_twins(self) -> "Series":
        """For a player against itself: both sides get the mean of their points, and any forfeit."""
        games = []
        for turns, points, (one, two) in self.games:
            mean = sum(points) / 2
            games.append(Scoreline(turns, (mean, mean), (one or two, one or two)))
        return Series(tuple(games))


def is_void(showings: tuple[Showing, Showing]) -> bool:
    """Whether a side was disqualified, so that the pair's games count for nobody."""
    return any(each.disqualification for each in showings)
