"""A program's traces as arrays, with the running counts that conditions ask about."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.players.player import ENDED

Numbers = NDArray[np.number]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Rules are learnt from no more of a match than this.
HORIZON = 1000


class Matches:
    """A row for each match. Column t of a running count is its value before turn t is played."""

    def __init__(self, played: Iterable[tuple[str, str]]) -> None:
        rows = [(case, match) for case, trace in played for match in trace.split("\n")]
        self.cases = [case for case, _ in rows]
        self.lengths = np.array([min(HORIZON, len(match)) for _, match in rows])
        self.outcomes = traces.decode([match for _, match in rows], int(self.lengths.max()))
        self.everyone = np.arange(len(rows))
        self._running: dict[str, Numbers] = {}

    def scores(self, payoffs: Payoffs) -> NDArray[np.float64]:
        return fitness.per_turn(fitness.count_outcomes(self.outcomes), payoffs)

    @cached_property
    def own(self) -> Mask:
        return (self.outcomes & 2).astype(bool)

    @cached_property
    def other(self) -> Mask:
        return (self.outcomes & 1).astype(bool)

    def running(self, event: str) -> Numbers:
        """`own` or `other` defections; `C` or `D`: defections that answered that move of ours."""
        if event not in self._running:
            counts = np.zeros((len(self.outcomes), self.outcomes.shape[1] + 1), np.int16)
            if event in ("own", "other"):
                np.cumsum(getattr(self, event), axis=1, dtype=np.int16, out=counts[:, 1:])
            else:
                answered = self.other[:, 1:] & (self.own[:, :-1] == (event == "D"))
                np.cumsum(answered, axis=1, dtype=np.int16, out=counts[:, 2:])
            self._running[event] = counts
        return self._running[event]

    def partings(self, other: "Matches") -> Indices:
        """For each match, the first turn that went otherwise there; else its length."""
        differs = (self.outcomes != other.outcomes) | (self.outcomes == ENDED)
        return np.where(differs.any(1), differs.argmax(1), self.lengths)
