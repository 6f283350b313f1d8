"""Moves, outcomes and the rules of a match."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from openevolve_lite.section import Section

# A move is COOPERATE or DEFECT. An outcome is one turn as one player saw it, after noise:
# 2 * own move + other's move. So outcomes 0 to 3 pay R, S, T and P.
COOPERATE, DEFECT = 0, 1
OUTCOMES = ("CC", "CD", "DC", "DD")
MIRRORED = (0, 2, 1, 3)

MAX_TURNS = 100_000


# Far below where the sums of a tournament would overflow.
Points = Annotated[float, Field(ge=-1e9, le=1e9)]


class Payoffs(Section):
    reward: Points = 3
    sucker: Points = 0
    temptation: Points = 5
    punishment: Points = 1

    @property
    def by_outcome(self) -> tuple[float, float, float, float]:
        return (self.reward, self.sucker, self.temptation, self.punishment)


class Rules(Section):
    """All that a player may know about a match."""

    turns: int | None = Field(default=200, ge=1, le=MAX_TURNS)
    prob_end: float | None = Field(default=None, ge=10 / MAX_TURNS, le=1)
    hide_length: bool = False
    noise: float = Field(default=0, ge=0, le=1)
    payoffs: Payoffs = Payoffs()

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.turns is None and self.prob_end is None:
            raise ValueError("a match must end: set turns, prob_end or both")
        return self

    @property
    def longest(self) -> int:
        """The most turns that a match can have."""
        return self.turns or MAX_TURNS

    @property
    def terms(self) -> tuple[float, ...]:
        """What a player is told: the length, the noise and the four payoffs."""
        return (self.announced_length, self.noise, *self.payoffs.by_outcome)

    @property
    def announced_length(self) -> float:
        """The `length` that players are told."""
        hidden = self.hide_length or self.prob_end is not None
        return math.inf if hidden or self.turns is None else self.turns
