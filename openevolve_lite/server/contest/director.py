"""The director keeps a contest current: it tries uploads, plays pairs and stores the standings.

It runs in a process of its own, and shares nothing with the site but the store. So its work does
not hold up a page, and after a kill it finds in the store all that is left to do.
"""

import math
import os
import sys
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.arena.results import Showing
from openevolve_lite.ipd.arena.standings import Pair
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest import organiser
from openevolve_lite.server.contest.board import make_board
from openevolve_lite.server.contest.pair_queue import SLOW_SECONDS, PairQueue
from openevolve_lite.server.contest.play import play_contest_pair, try_entry
from openevolve_lite.server.contest.records import PlayedPair, TrialReport, Upload
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.workers import Pool, open_pool

# Workers kept for trials, so that an upload that hangs holds up nobody else's. The others are
# the seats, for pairs. Quick pairs may borrow a spare worker while slow pairs fill every seat.
SPARE_WORKERS = 2
_POLL_SECONDS = 0.1
# While pairs are played, they are stored with the board this often, or so that it takes a tenth of
# the time. A flush for each would cost more than a quick pair does, and a kill loses only seconds.
_BOARD_SECONDS = 2
_RETRY_SECONDS = 30
_NICENESS = 10


def direct(
    folder: Path, confinement: SandboxSettings, workers: int, scheduler: str | None
) -> NoReturn:
    os.nice(_NICENESS)  # The workers inherit it, so the site gets a core first.
    with open_pool(workers + SPARE_WORKERS, scheduler) as pool:
        director = Director(ContestStore(folder), pool, confinement)
        while True:
            director.step()


class _RunningPair(NamedTuple):
    a: Entry
    b: Entry
    terms: str
    began: float


class Director:
    def __init__(self, store: ContestStore, pool: Pool, confinement: SandboxSettings) -> None:
        self._store, self._pool, self._confinement = store, pool, confinement
        self._field, self._terms = -1, ""
        self._entries: dict[str, Entry] = {}
        self._by_upload: dict[int, Entry] = {}
        self._results: dict[Pair, tuple[Showing, Showing]] = {}
        self._seconds: dict[Pair, float] = {}
        self._queue = PairQueue((), {}, {})
        self._trials: dict[Future[TrialReport], Upload] = {}
        self._playing: dict[Future[PlayedPair], _RunningPair] = {}
        self._unsaved: list[tuple[Entry, Entry, str, PlayedPair]] = []
        # When to try again a pair, or an upload by its id, whose worker failed, and why it did.
        self._retry_at: dict[Pair | int, float] = {}
        self._problems: dict[Pair | int, str] = {}
        self._waiting: list[Upload] = []
        self._poll_due = 0.0
        self._board_due, self._board_seconds = 0.0, float(_BOARD_SECONDS)

    def step(self) -> None:
        """Starts what can be started, waits a moment, and stores what has finished."""
        if time.monotonic() >= self._poll_due:
            self._poll()
        if time.monotonic() >= self._board_due:
            self._store_board()
        self._start_trials()
        self._start_pairs()
        running: list[Future[Any]] = [*self._trials, *self._playing]
        if not running:
            time.sleep(_POLL_SECONDS)
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            if future in self._trials:
                self._finish_trial(future)
            else:
                self._finish_pair(future)

    def _poll(self) -> None:
        """Takes in what the site and the organiser have stored."""
        self._poll_due = time.monotonic() + _POLL_SECONDS
        revision = self._store.revision()
        if revision.field != self._field:
            self._store_pairs()
            self._read_field()
            self._problems.clear()
            self._board_due = 0
        elif self._settings.publishing and revision.is_settled:
            with self._store.writing():
                if self._store.revision() == revision:
                    organiser.configure(self._store, publishing=False, published=True)
                    self._store.add_change("Published the code.", None, ())
        self._waiting = self._store.waiting_uploads() if revision.waiting_uploads else []

    def _read_field(self) -> None:
        """Reads the settings and the entries that play. Results that still count are kept."""
        with self._store.snapshot():
            self._field = self._store.revision().field
            self._settings, self._entrants = self._store.settings(), self._store.entrants()
            self._by_upload = {
                each.playing: self._by_upload.get(each.playing) or self._store.entry(each.playing)
                for each in self._entrants
                if each.playing
            }
            entries = {entry.name: entry for entry in self._by_upload.values()}
            kept = {name for name, entry in entries.items() if entry == self._entries.get(name)}
            if self._terms != self._settings.terms:
                kept = set()
            self._entries, self._terms = entries, self._settings.terms
            self._results = {p: each for p, each in self._results.items() if kept.issuperset(p)}
            # The new entries' rows, or else all pairs in one query.
            for name in entries.keys() - kept if kept else [None]:
                for pair, played in self._store.pairs(name).items():
                    self._results[pair], self._seconds[pair] = played.showings, played.seconds

    def _store_board(self) -> None:
        """Also queues the pairs that are missing from it."""
        began = time.process_time()
        board, ruling = make_board(self._entrants, self._results, self._settings)
        board = board.model_copy(update={"problem": next(iter(self._problems.values()), "")})
        with self._store.writing():
            self._store_pairs()
            self._store.save_board(board.model_dump_json(), self._field, board.missing_pairs)
        seconds = {pair: self._seconds[pair] for pair in self._results}
        arrival = {entry.name: upload for upload, entry in self._by_upload.items()}
        self._queue = PairQueue(ruling.missing, seconds, arrival)
        self._board_due = math.inf
        self._board_seconds = max(_BOARD_SECONDS, 10 * (time.process_time() - began))

    def _store_pairs(self) -> None:
        with self._store.writing():
            for each in self._unsaved:
                self._store.save_pair(*each)
        self._unsaved.clear()

    def _start_trials(self) -> None:
        """An entrant has one trial at a time, so versions are tried in order."""
        busy = {upload.entrant for upload in self._trials.values()}
        for upload in self._waiting:
            if len(self._trials) + len(self._playing) >= self._pool.size:
                return
            if upload.entrant not in busy and self._may_start(upload.id):
                entry, conditions = self._store.entry(upload.id), self._settings.conditions
                future = self._pool.submit(try_entry, entry, conditions, self._confinement)
                self._trials[future] = upload
            busy.add(upload.entrant)

    def _start_pairs(self) -> None:
        seats = max(1, self._pool.size - SPARE_WORKERS)
        while len(self._playing) + len(self._trials) < self._pool.size:
            now = time.monotonic()
            running = {(a.name, b.name): now - began for a, b, _, began in self._playing.values()}
            if not (pair := self._queue.take(running, seats)):
                return
            if pair in running or pair in self._results:
                continue
            if not self._may_start(pair):
                self._board_due = min(self._board_due, self._retry_at[pair])
                continue
            a, b = (self._entries[name] for name in pair)
            terms = (self._settings.conditions, self._settings.seed, self._confinement)
            future = self._pool.submit(play_contest_pair, a, b, *terms)
            self._playing[future] = _RunningPair(a, b, self._terms, now)

    def _finish_trial(self, future: Future[TrialReport]) -> None:
        upload, error = self._trials.pop(future), future.exception()
        self._poll_due = 0
        self._problems.pop(upload.id, None)
        if isinstance(error, WorkError):
            self._postpone(upload.id, error)
        elif error:
            self._store.settle_trial(upload, TrialReport(error=f"it cannot be played: {error}"))
        else:
            self._store.settle_trial(upload, future.result())

    def _finish_pair(self, future: Future[PlayedPair]) -> None:
        a, b, terms, _ = self._playing.pop(future)
        pair = (a.name, b.name)
        delay = self._board_seconds if self._queue or self._playing else 0
        self._board_due = min(self._board_due, time.monotonic() + delay)
        if (a, b, terms) != (self._entries.get(a.name), self._entries.get(b.name), self._terms):
            return  # An entry or the rules changed while it was played.
        if error := future.exception():
            self._postpone(pair, error)
            return
        played = future.result()
        self._unsaved.append((a, b, terms, played))
        self._problems.pop(pair, None)
        self._results[pair], self._seconds[pair] = played.showings, played.seconds
        if played.seconds > SLOW_SECONDS or any(each.disqualification for each in played.showings):
            self._board_due = 0  # The queue has changed.

    def _postpone(self, task: Pair | int, error: BaseException) -> None:
        """A worker's failure is no entry's fault, and must not end the contest."""
        self._retry_at[task] = time.monotonic() + _RETRY_SECONDS
        what = "an upload's trial" if isinstance(task, int) else " against ".join(task)
        why = error if isinstance(error, UsageError | WorkError) else repr(error)
        self._problems[task] = f"Could not play {what}, and will try again. {why}"
        self._board_due = min(self._board_due, time.monotonic() + self._board_seconds)
        print(self._problems[task], file=sys.stderr)

    def _may_start(self, task: Pair | int) -> bool:
        return time.monotonic() >= self._retry_at.get(task, 0)
