"""A round robin that runs on a pool, resumes from a database and outlasts broken entries."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import groupby, islice

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.database import MatchDatabase
from openevolve_lite.ipd.arena.lineup import Lineup
from openevolve_lite.ipd.arena.matches import pair_seed, play_row, play_series
from openevolve_lite.ipd.arena.results import Series, Tally, is_void
from openevolve_lite.ipd.arena.standings import Pair, Place
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import kernel_of
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.workers import Pool, open_pool

# Kernels play so many turns in one task, and up to so many without a pool, which is slow to start.
_TURNS_A_TASK, _TURNS_WITHOUT_POOL = 2_000_000, 100_000_000


class RoundRobin:
    """Starts from the pairs that the database holds. `play` plays and stores the others.

    A task is one pair, or a row of pairs between library players that have kernels.
    """

    def __init__(
        self,
        entries: Mapping[str, Entry],
        lineup: Lineup,
        sandbox: SandboxSettings,
        database: MatchDatabase | None = None,
    ) -> None:
        self._entries, self._sandbox, self._database = entries, sandbox, database
        self.lineup = lineup
        self._results = database.pairs(lineup) if database else {}
        # How many pairs the database held.
        self.reused = len(self._results)
        self._compiled = {
            name: player
            for name, entry in entries.items()
            if entry.kind == library.KIND.name
            and kernel_of(player := library.find(entry.name), lineup.conditions.rules)
        }

    @property
    def played(self) -> int:
        return len(self._results) - self.reused

    @property
    def places(self) -> list[Place]:
        return self.lineup.places(self._results)

    @property
    def tallies(self) -> list[Tally]:
        """One for each pair that counts."""
        counted = self.lineup.ruling(self._results).counted
        return [Tally.of(*pair, *self._results[pair]) for pair in counted]

    def play(
        self, workers: int | None, scheduler: str | None, advance: Callable[[int, int], None]
    ) -> None:
        missing = self._missing()
        quick = list(filter(self._is_compiled, missing))
        if not scheduler and len(quick) * self.lineup.conditions.turns <= _TURNS_WITHOUT_POOL:
            for row in self._rows(quick):
                advance(self.played, len(missing))
                self._keep(row, self._task(row)())
        if left := len(missing) - self.played:
            with open_pool(min(workers or os.cpu_count() or 1, left), scheduler) as pool:
                self._play_on(pool, advance)
        if missing:
            advance(self.played, self.played)

    def _play_on(self, pool: Pool, advance: Callable[[int, int], None]) -> None:
        running: dict[Future[list[Series]], list[Pair]] = {}
        needed, waiting = set(missing := self._missing()), self._rows(missing)
        while needed:
            advance(self.played, self.played + len(needed))
            for row in islice(waiting, 2 * pool.size - len(running)):
                running[pool.submit(self._task(row))] = row
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._keep(row := running.pop(future), future.result())
                needed.difference_update(row)
                # Only a disqualification changes which pairs are needed. Kernels have none.
                if is_void(self._results[row[0]]):
                    needed, begun = set(self._missing()), set().union(*running.values())
                    waiting = self._rows(sorted(needed - begun))

    def _missing(self) -> list[Pair]:
        return self.lineup.ruling(self._results).missing

    def _is_compiled(self, pair: Pair) -> bool:
        return pair[0] in self._compiled and pair[1] in self._compiled

    def _rows(self, pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
        size = max(1, _TURNS_A_TASK // self.lineup.conditions.turns)
        for _, alike in groupby(pairs, lambda pair: pair[0] if self._is_compiled(pair) else pair):
            while row := list(islice(alike, size)):
                yield row

    def _task(self, row: list[Pair]) -> Callable[[], list[Series]]:
        conditions, (a, b) = self.lineup.conditions, row[0]
        seeds = [pair_seed(self.lineup.seed, *pair) for pair in row]
        if len(row) == 1:
            a_and_b = self._entries[a], self._entries[b]
            return partial(_play_pair, *a_and_b, conditions, seeds[0], self._sandbox)
        opponents = [self._compiled[name] for _, name in row]
        return partial(play_row, self._compiled[a], opponents, conditions, seeds)

    def _keep(self, row: list[Pair], results: list[Series]) -> None:
        played = {
            (a, b): series.between_twins() if a == b else series
            for (a, b), series in zip(row, results, strict=True)
        }
        self._results.update((pair, series.showings()) for pair, series in played.items())
        if self._database:
            self._database.record_pairs(self.lineup, played)


def _play_pair(
    a: Entry, b: Entry, conditions: Conditions, seed: int, sandbox: SandboxSettings
) -> list[Series]:
    return [play_series(a, b, conditions, seed, sandbox)]
