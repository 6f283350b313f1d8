"""A round robin that runs on a pool, resumes from a database and outlasts broken entries."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.database import Booking, MatchDatabase, Version
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.arena.results import Series
from openevolve_lite.ipd.arena.standings import Pair, Place, judge, standings
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.workers import Pool


class RoundRobin:
    """Starts from the pairs that the database holds. `play` plays and stores the others."""

    def __init__(
        self,
        entries: Sequence[Entry],
        conditions: Conditions,
        seed: int,
        database: MatchDatabase | None = None,
    ) -> None:
        self._entries = {entry.name: entry for entry in entries}
        self._versions = {entry.name: Version(entry.name, entry.version) for entry in entries}
        self._conditions, self._seed, self._database = conditions, seed, database
        versions = self._versions.values()
        self._series = dict(
            database.tournament_pairs(versions, conditions, seed) if database else ()
        )
        self._results = {pair: series.showings() for pair, series in self._series.items()}
        self.reused = len(self._series)
        self._ruling = judge(self._entries, self._results)

    @property
    def played(self) -> int:
        return len(self._series) - self.reused

    @property
    def missing(self) -> int:
        return len(self._ruling.missing)

    def play(
        self, pool: Pool, sandbox: SandboxSettings, advance: Callable[[int, int], None]
    ) -> None:
        waiting = deque(self._ruling.missing)
        running: dict[Future[Series], Pair] = {}
        while self._ruling.missing:
            advance(self.played, self.played + len(waiting) + len(running))
            while waiting and len(running) < 2 * pool.size:
                a, b = (self._entries[name] for name in waiting[0])
                seed = self._booking(waiting[0]).seed
                future = pool.submit(play_series, a, b, self._conditions, seed, sandbox)
                running[future] = waiting.popleft()
            done = wait(running, return_when=FIRST_COMPLETED).done
            for future in done:
                self._keep(running.pop(future), future.result())
            # Only a disqualification changes which pairs are needed.
            if not waiting or any(future.result().void for future in done):
                self._ruling = judge(self._entries, self._results)
                waiting = deque(p for p in self._ruling.missing if p not in running.values())
        for future in running:
            future.cancel()
        advance(self.played, self.played)

    @property
    def counted(self) -> dict[Pair, Series]:
        """The games of each pair that counts."""
        return {pair: self._series[pair] for pair in self._ruling.counted}

    def standings(self) -> list[Place]:
        return standings(self._ruling, self._results, self._conditions)

    def _booking(self, pair: Pair) -> Booking:
        a, b = (self._versions[name] for name in pair)
        return Booking.in_tournament(a, b, self._conditions, self._seed)

    def _keep(self, pair: Pair, series: Series) -> None:
        self._series[pair], self._results[pair] = series, series.showings()
        if self._database:
            self._database.record(self._booking(pair), series, in_tournament=True)
