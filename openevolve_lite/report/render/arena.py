"""All that the arena's page shows: tournaments ranked on points, and ratings from wins."""

from dataclasses import dataclass

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.pair_points import PairPoints
from openevolve_lite.ipd.arena.standings import Place


@dataclass(frozen=True)
class StoredTournament:
    conditions: Conditions
    seed: int
    # As the `tournament` command prints them.
    places: list[Place]
    points: PairPoints
    # More than none if it was stopped, or is still going.
    missing_pairs: int


@dataclass(frozen=True)
class RatingsRow:
    name: str
    elo: float
    # Half the 95% interval. None for a player who has no rating, having won and lost nothing.
    margin: float | None
    # Ratings compare only within a group.
    group: int
    win_rate: float | None
    points_margin: float | None
    games: float
    pareto: bool


@dataclass(frozen=True)
class Meeting:
    wins: float
    draws: float
    losses: float
    points_margin: float | None

    @property
    def balance(self) -> float:
        """From -1, all lost, to 1, all won."""
        return (self.wins - self.losses) / (self.wins + self.draws + self.losses or 1)


@dataclass(frozen=True)
class Arena:
    name: str
    # The latest first.
    tournaments: list[StoredTournament]
    # Group by group, best first.
    players: list[RatingsRow]
    # Each player that has several versions, with those oldest first.
    versions: dict[str, list[RatingsRow]]
    # By player, then by opponent.
    meetings: dict[str, dict[str, Meeting]]
    games: float
    rule_sets: int
    # How many rated players `players` leaves out, being replaced or disqualified.
    retired: int
