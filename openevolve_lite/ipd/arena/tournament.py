"""A round robin that runs on a pool, resumes from a database and outlasts broken entries."""

import math
import statistics
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import combinations

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.database import Fixture, MatchDatabase, Version
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.arena.results import Series, estimate
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.seeding import derive_seed
from openevolve_lite.workers import Pool

Pair = tuple[str, str]


@dataclass(frozen=True)
class Place:
    """An entry's line in the standings. One with no games that count has no rank or score."""

    name: str
    rank: int | None = None
    score: float | None = None
    error: float | None = None  # the standard error of the score
    points: float = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    disqualified: str | None = None


class RoundRobin:
    """Pairs are judged in the order of their names, however the workers finish them.

    A disqualified entry's later pairs are dropped, so a slow and broken entry costs little.
    """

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
        self._pairs = list(combinations(sorted(self._entries), 2))
        self._unjudged = deque(self._pairs)
        self._results: dict[Pair, Series] = {}
        self.disqualified: dict[str, str] = {}
        self.played = 0
        for pair in self._pairs:
            if database and (stored := database.find(self._fixture(pair))):
                self._results[pair] = stored
        self.reused = len(self._results)
        self._judge()

    @property
    def finished(self) -> bool:
        return not self._unjudged

    def play(
        self, pool: Pool, sandbox: SandboxSettings, advance: Callable[[int, int], None]
    ) -> None:
        waiting = deque(pair for pair in self._unjudged if pair not in self._results)
        running: dict[Future[Series], Pair] = {}
        total = len(waiting)
        while not self.finished:
            advance(total - len(waiting) - len(running), total)
            while waiting and len(running) < 2 * pool.size:
                if self._counts(pair := waiting.popleft()):
                    a, b = (self._entries[name] for name in pair)
                    seed = self._fixture(pair).seed
                    running[pool.submit(play_series, a, b, self._conditions, seed, sandbox)] = pair
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._keep(running.pop(future), future.result())
            self._judge()
        for future in running:
            future.cancel()
        advance(total, total)

    @property
    def results(self) -> dict[Pair, Series]:
        """The pairs that count."""
        return {pair: self._results[pair] for pair in self._pairs if self._counts(pair)}

    def standings(self) -> list[Place]:
        """Best first, with equal scores sharing a rank, and the disqualified last."""
        sides = defaultdict(list)
        for pair, series in self.results.items():
            for side, name in enumerate(pair):
                sides[name].append((series, side))
        places = [self._place(name, played) for name, played in sides.items()]
        scores = {place.name: round(place.score or 0, 9) for place in places}
        places.sort(key=lambda place: (-scores[place.name], place.name))
        ordered = [scores[place.name] for place in places]
        unranked = sorted(self._entries.keys() - sides, key=lambda n: (n in self.disqualified, n))
        return [
            *(replace(place, rank=ordered.index(scores[place.name]) + 1) for place in places),
            *(Place(name, disqualified=self.disqualified.get(name)) for name in unranked),
        ]

    def _place(self, name: str, played: list[tuple[Series, int]]) -> Place:
        by_total = self._conditions.rank_by_total
        scale = self._conditions.games if by_total else 1 / len(played)
        pairs = [
            estimate(series.points(side) if by_total else series.per_round(side))
            for series, side in played
        ]
        points = math.fsum(game for series, side in played for game in series.points(side))
        errors = [pair.error for pair in pairs if pair.error is not None]
        return Place(
            name,
            score=points if by_total else statistics.fmean(pair.mean for pair in pairs),
            error=scale * math.hypot(*errors) if errors else None,
            points=points,
            wins=sum(series.wins(side) for series, side in played),
            draws=sum(series.wins(None) for series, _ in played),
            losses=sum(series.wins(1 - side) for series, side in played),
            forfeits=sum(len(series.forfeits(side)) for series, side in played),
        )

    def _fixture(self, pair: Pair) -> Fixture:
        # The seed depends on the names alone, so another entry changes no other pair's luck.
        a, b = (self._versions[name] for name in pair)
        return Fixture(a, b, self._conditions, derive_seed(self._seed, "pair", *pair))

    def _counts(self, pair: Pair) -> bool:
        return self.disqualified.keys().isdisjoint(pair)

    def _keep(self, pair: Pair, series: Series) -> None:
        self._results[pair] = series
        self.played += 1
        if self._database:
            self._database.record(self._fixture(pair), series, in_tournament=True)

    def _judge(self) -> None:
        while self._unjudged:
            pair = self._unjudged[0]
            if self._counts(pair):
                if pair not in self._results:
                    return
                for side, name in enumerate(pair):
                    if reason := self._results[pair].disqualification(side):
                        self.disqualified[name] = f"against {pair[1 - side]}, {reason}"
            self._unjudged.popleft()
