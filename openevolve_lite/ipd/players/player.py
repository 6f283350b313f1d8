"""What the engine needs of a player, wherever it came from."""

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeGuard, runtime_checkable

import numpy as np
from numpy.typing import NDArray

# The sandbox imports this module, and every fork would pay for pydantic.
if TYPE_CHECKING:
    from openevolve_lite.ipd.engine.kernel import Kernel
    from openevolve_lite.ipd.game import Rules

Moves = NDArray[np.uint8]

# One player in one match. `next` gives its first move; `send(outcome)` tells it how the last turn
# went and gives its next move; `close` ends the match. A fault raises CandidateError.
Play = Generator[int, int, None]

# Sent in place of an outcome for a match that is over.
ENDED = 4


class Player(Protocol):
    def __hash__(self) -> int: ...

    @property
    def name(self) -> str: ...

    @property
    def stochastic(self) -> bool:
        """Whether it takes a seed from the match's generator, as axelrod's players do."""

    @property
    def repeatable(self) -> bool:
        """Whether rules, seed and outcomes fix its moves, so that they may be remembered."""

    def play(self, rules: "Rules", seed: int, seat: int) -> Play:
        """Start a match by the plain path, in seat 0 (player A) or seat 1 (player B)."""


def kernel_of(player: Player, rules: "Rules") -> "Kernel | None":
    """A player may have a method `kernel(rules)`, for compiled code that makes the same moves."""
    offer = getattr(player, "kernel", None)
    return offer(rules) if offer else None


class Decision(NamedTuple):
    """The move that a program meant to make, before any noise, and the line that made it."""

    move: int
    line: int | None


@runtime_checkable
class Explaining(Protocol):
    """A player whose code can be watched as it plays."""

    def decisions(
        self, rules: "Rules", matches: Sequence[tuple[int, bytes]]
    ) -> list[list[Decision]]:
        """By match and turn. A match is the player's seed in seat 0, and the outcomes it saw."""


class Side(Protocol):
    """One player in many matches at once, all on the same turn. That is called lockstep."""

    def first_moves(self) -> Moves: ...

    def next_moves(self, outcomes: Moves) -> Moves:
        """The next move in each match. The move after ENDED is ignored."""


class NoLockstep(Exception):
    """This player's matches must be played one by one, or they might affect each other."""


@runtime_checkable
class Confined(Player, Protocol):
    """A player that is untrusted code. Lockstep saves it a process for each match."""

    def side(self, rules: "Rules", seeds: Sequence[int]) -> AbstractContextManager[Side]:
        """A match for each seed, with the moves that `play` would make. May raise NoLockstep."""

    def on_one_clock(self) -> "Confined":
        """A copy whose time limit holds for all of its matches together."""

    def history_limit(self, rules: "Rules") -> int | None:
        """How many of its moves it keeps, if not all. axelrod's players see no more than those."""

    @property
    def drew_chance(self) -> bool:
        """Whether a match so far may have depended on a random number or the clock."""


def is_confined(player: Player | None) -> TypeGuard[Confined]:
    return hasattr(player, "side")
