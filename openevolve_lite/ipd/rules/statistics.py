"""The running statistics of a match that a rule may test.

A statistic gives the Python that computes it, and its values over many recorded turns at once. The
Python reads `ours` and `theirs`, the two histories, and the moves `C` and `D`. It never runs on a
match's first turn. Where `{}` stands before a name, that value is kept from turn to turn.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Series = NDArray[Any]
# What happened on the last turn: flags by name, with the value that each must have.
Event = tuple[tuple[str, bool], ...]


class Recorded(Protocol):
    """Matches laid end to end. Each array has an entry for every turn, before its moves."""

    turn: Series
    # As announced to the players, so infinite if it is hidden.
    length: Series
    # By "ours" and "theirs", 1 where that side went on to defect.
    moves: dict[str, Series]

    def __getitem__(self, statistic: str) -> Series: ...


@dataclass(frozen=True)
class Statistic(ABC):
    name: str
    # A clause in which `{}` stands for a bound, such as "at least 3".
    clause: str

    @abstractmethod
    def recount(self) -> str:
        """An expression for its value that needs no state."""

    def update(self) -> str | None:
        """A statement that brings last turn's value up to date, where that is quicker."""
        return None

    @abstractmethod
    def series(self, recorded: Recorded) -> Series: ...

    def needs(self, running: bool) -> Iterable[str]:
        """The statistics that `update` reads if `running`, else those that `recount` reads."""
        return ()


@dataclass(frozen=True)
class Flag(Statistic):
    """Whether a side defected so many turns ago. The `{}` of its clause stands for the verb."""

    side: str
    ago: int

    def recount(self) -> str:
        if self.ago == 1:
            return f"{self.side}[-1] == D"
        return f"{self.side}[{-self.ago}:{1 - self.ago}] == [D]"

    def series(self, recorded: Recorded) -> Series:
        defected = np.roll(recorded.moves[self.side], self.ago) > 0
        return np.asarray(defected & (recorded.turn >= self.ago))


@dataclass(frozen=True)
class Recent(Statistic):
    """A side's defections in the last few turns."""

    side: str
    turns: int

    def recount(self) -> str:
        return f"{self.side}[-{self.turns}:].count(D)"

    def series(self, recorded: Recorded) -> Series:
        last = np.roll(recorded.moves[self.side], 1)
        return _sum_of_last(last, np.minimum(recorded.turn, self.turns))


@dataclass(frozen=True)
class Counter(Statistic):
    """A statistic that counts turns on which an event happened."""

    event: Event

    @property
    def test(self) -> str:
        return " and ".join(flag if value else f"not {flag}" for flag, value in self.event)

    def happened(self, recorded: Recorded) -> Series:
        flags = [recorded[flag] == value for flag, value in self.event]
        return np.asarray(np.logical_and.reduce([recorded.turn > 0, *flags]))

    def needs(self, running: bool) -> Iterable[str]:
        return dict(self.event) if running else ()


@dataclass(frozen=True)
class Total(Counter):
    """How often the event has happened."""

    expression: str

    def recount(self) -> str:
        return self.expression

    def update(self) -> str:
        return f"{{0}}{self.name} += {self.test}"

    def series(self, recorded: Recorded) -> Series:
        return _sum_of_last(self.happened(recorded), recorded.turn)


@dataclass(frozen=True)
class Streak(Counter):
    """For how many turns in a row the event has happened."""

    def recount(self) -> str:
        sides = {"we_defected": "ours", "they_defected": "theirs"}
        ends = [(sides[flag], "C" if value else "D") for flag, value in self.event]
        runs = [f"({side}[::-1] + [{end}]).index({end})" for side, end in ends]
        return runs[0] if len(runs) == 1 else f"min({', '.join(runs)})"

    def update(self) -> str:
        return f"{{0}}{self.name} = {{0}}{self.name} + 1 if {self.test} else 0"

    def series(self, recorded: Recorded) -> Series:
        places = np.arange(len(recorded.turn), dtype=np.int32)
        return np.asarray(places - np.maximum.accumulate(places * ~self.happened(recorded)))


@dataclass(frozen=True)
class Formula(Statistic):
    """A function of other statistics, whose names stand in braces in `expression`."""

    expression: str
    inputs: tuple[str, ...]
    function: Callable[..., Series]

    def recount(self) -> str:
        return self.expression

    def series(self, recorded: Recorded) -> Series:
        return self.function(*(recorded[name] for name in self.inputs))

    def needs(self, running: bool) -> Iterable[str]:
        return self.inputs


@dataclass(frozen=True)
class Turn(Statistic):
    def recount(self) -> str:
        return "len(ours)"

    def series(self, recorded: Recorded) -> Series:
        return recorded.turn


@dataclass(frozen=True)
class TurnsLeft(Statistic):
    """It reads `length`, which axelrod sets to -1 or to infinity where it is unknown."""

    def recount(self) -> str:
        return 'length - len(ours) if length > 0 else float("inf")'

    def series(self, recorded: Recorded) -> Series:
        return np.asarray(recorded.length - recorded.turn)


def _sum_of_last(values: Series, counts: Series) -> Series:
    """At each place, the sum of the last `counts` values up to and including it."""
    sums = np.zeros(len(values) + 1, np.int32)
    np.cumsum(values, out=sums[1:])
    return np.asarray(sums[1:] - sums.take(np.arange(1, len(sums)) - counts))
