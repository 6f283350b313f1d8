"""The order in which a contest's missing pairs are played, so that slow entries hold up nobody."""

import statistics
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping

from openevolve_lite.ipd.arena.standings import Pair

# A pair that takes longer than this is slow.
SLOW_SECONDS = 5


class PairQueue:
    """The quickest pairs come first. While slow ones fill every seat, quick ones get one more.

    A seat is a worker that plays pairs.
    """

    def __init__(
        self, missing: Iterable[Pair], seconds: Mapping[Pair, float], arrival: Mapping[str, int]
    ) -> None:
        """`seconds` is what each played pair took. `arrival` is higher for a newer entry."""
        taken = defaultdict(list)
        for pair, each in seconds.items():
            for name in pair:
                taken[name].append(each)
        # The median, so that meeting one slow entry does not make a quick one look slow.
        self._pace = {name: statistics.median_low(each) for name, each in taken.items()}
        self._arrival = arrival
        self._waiting = deque(sorted(missing, key=self._expected_seconds))

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, running: Mapping[Pair, float], seats: int) -> Pair | None:
        """The pair to start now, if any. `running` has the seconds that each has run so far."""
        if not self._waiting or len(running) > seats:
            return None
        if len(running) < seats:
            return self._waiting.popleft()
        suspects = set()
        for pair, seconds in running.items():
            if self._expected_seconds(pair) <= SLOW_SECONDS:
                if seconds <= SLOW_SECONDS:
                    return None
                # It was expected to be quick. The newer entry has had less chance to show its pace.
                suspects.add(max(pair, key=lambda name: self._arrival.get(name, 0)))
        for pair in self._waiting:
            if self._expected_seconds(pair) > SLOW_SECONDS:
                break
            if suspects.isdisjoint(pair):
                self._waiting.remove(pair)
                return pair
        return None

    def _expected_seconds(self, pair: Pair) -> float:
        return max(self._pace.get(pair[0], 0), self._pace.get(pair[1], 0))
