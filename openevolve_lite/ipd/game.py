"""Moves, outcomes and the rules of a match."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import ConfigDict, Field, model_validator

from openevolve_lite.errors import UsageError
from openevolve_lite.section import Section

# A move is COOPERATE or DEFECT. An outcome is one turn as one player saw it, after noise:
# 2 * own move + other's move. So outcomes 0 to 3 pay R, S, T and P.
COOPERATE, DEFECT = 0, 1
OUTCOMES = ("CC", "CD", "DC", "DD")
MIRRORED = (0, 2, 1, 3)

MAX_TURNS = 100_000


# Far below where the sums of a tournament would overflow.
Points = Annotated[float, Field(ge=-1e9, le=1e9)]


# The reward, the sucker's payoff, the temptation and the punishment of games that have a name.
GAMES = {
    "prisoners-dilemma": (3, 0, 5, 1),
    "snowdrift": (3, 1, 5, 0),
    "stag-hunt": (5, 0, 3, 1),
}


class Donation(Section):
    """The game in which a cooperator pays a cost to give the other a benefit."""

    model_config = ConfigDict(extra="forbid")

    benefit: Points
    cost: Points


class Payoffs(Section):
    """The points for a turn. They may also be given as a game's name, or as a `Donation`."""

    # A config may have these here too.
    other_keys: ClassVar = tuple(Donation.model_fields)

    reward: Points = 3
    sucker: Points = 0
    temptation: Points = 5
    punishment: Points = 1

    @model_validator(mode="before")
    @classmethod
    def _spelt_out(cls, given: Any) -> Any:
        points: tuple[float, ...] | None
        if isinstance(given, str):
            name = re.sub(r"[\s_]+", "-", given.strip().lower().replace("'", ""))
            if not (points := GAMES.get(name)):
                raise ValueError(
                    f"give one of {', '.join(GAMES)}; a benefit and a cost; or the four payoffs"
                )
        elif isinstance(given, dict) and given.keys() & Donation.model_fields.keys():
            gift = Donation.model_validate(given)
            points = (gift.benefit - gift.cost, 0 - gift.cost, gift.benefit, 0)
        else:
            return given
        return dict(zip(cls.model_fields, points, strict=True))

    @property
    def game_name(self) -> str:
        """What the literature calls a game whose payoffs are in this order."""
        reward, sucker, temptation, punishment = self.by_outcome
        if temptation > reward > punishment > sucker:
            return "Prisoner's Dilemma"
        if temptation > reward > sucker > punishment:
            return "Snowdrift game"
        is_stag_hunt = reward > temptation >= punishment > sucker
        return "Stag Hunt" if is_stag_hunt else "game of two moves"

    @property
    def by_outcome(self) -> tuple[float, float, float, float]:
        return (self.reward, self.sucker, self.temptation, self.punishment)


# A game's name; the keys of `game.payoffs`; R, S, T and P; or a benefit and a cost.
PayoffsLike = str | Mapping[str, float] | Sequence[float]


def read_payoffs(given: object) -> object:
    """A flag's or an argument's payoffs, in the form that a config gives them."""
    if isinstance(given, str) and any(map(str.isdigit, given)):
        given = given.replace(",", " ").split()
    if isinstance(given, str | Mapping):
        return given
    numbers = list(given) if isinstance(given, Iterable) else []
    for form in (Payoffs, Donation):
        if len(numbers) == len(form.model_fields):
            return dict(zip(form.model_fields, numbers, strict=True))
    raise UsageError(
        "Give the payoffs as a game's name, such as snowdrift; as R, S, T and P, such as 3,0,5,1; "
        "or as a donation's benefit and cost, such as 3,1."
    )


class Rules(Section):
    """All that a player may know about a match."""

    turns: int | None = Field(default=200, ge=1, le=MAX_TURNS)
    prob_end: float | None = Field(default=None, ge=10 / MAX_TURNS, le=1)
    hide_length: bool = False
    noise: float = Field(default=0, ge=0, le=1)
    payoffs: Payoffs = Payoffs()

    @model_validator(mode="before")
    @classmethod
    def _uncut(cls, given: Any) -> Any:
        """A match that ends by chance has no longest length, unless one is given too."""
        is_open = isinstance(given, dict) and given.get("prob_end") is not None
        return {"turns": None} | given if is_open else given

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
    def mean_length(self) -> float:
        """Roughly, for a match that may end by chance."""
        return min(self.longest, 1 / (self.prob_end or 1e-9))

    @property
    def terms(self) -> tuple[float, ...]:
        """What a player is told: the length, the noise and the four payoffs."""
        return (self.announced_length, self.noise, *self.payoffs.by_outcome)

    @property
    def announced_length(self) -> float:
        """The `length` that players are told."""
        hidden = self.hide_length or self.prob_end is not None
        return math.inf if hidden or self.turns is None else self.turns
