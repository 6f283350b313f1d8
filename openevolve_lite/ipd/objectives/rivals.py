"""The opponents in self-play: a run's initial programs and champions."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Self

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import COOPERATE, Rules
from openevolve_lite.ipd.players.player import (
    NoLockstep,
    Play,
    Player,
    Side,
    is_confined,
    kernel_of,
)
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup

if TYPE_CHECKING:
    from openevolve_lite.ipd.engine.kernel import Kernel


class Rival:
    """A player that cannot fail: from a fault to the end of that match, it cooperates.

    A champion may break on moves that it never met before. That must neither stop the run nor count
    against the program that made those moves.
    """

    # So none of its matches is remembered, and every fault is noted.
    drew_chance = True
    repeatable = False

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.name = entry.name
        # The kind of its latest fault.
        self.failure: str | None = None
        self._program: Player | None = None
        try:
            self._program = as_player(entry, setup.sandbox, setup.evaluator.timeout)
        except CandidateError as error:
            self.failure = error.kind

    @property
    def stochastic(self) -> bool:
        return bool(self._program and self._program.stochastic)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        try:
            # Another match would only wait for it again.
            if self._program and self.failure != "timeout":
                yield from self._program.play(rules, seed, seat)
        except CandidateError as error:
            self.failure = error.kind
        while True:
            yield COOPERATE

    def kernel(self, rules: Rules) -> "Kernel | None":
        return kernel_of(self._program, rules) if self._program else None

    def side(self, rules: Rules, seeds: Sequence[int]) -> AbstractContextManager[Side]:
        """After a fault in lockstep the engine plays the matches again, through `play`."""
        if self.failure or not is_confined(self._program):
            raise NoLockstep
        return self._program.side(rules, seeds)

    def on_one_clock(self) -> Self:
        return self

    def history_limit(self, rules: Rules) -> None:
        return None
