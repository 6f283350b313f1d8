"""All that the arena's page shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Player:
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
    # Group by group, best first.
    players: list[Player]
    # Each player that has several versions, with those oldest first.
    versions: dict[str, list[Player]]
    # By player, then by opponent.
    meetings: dict[str, dict[str, Meeting]]
    games: float
    rule_sets: int
