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
from openevolve_lite.ipd.arena.matches import pair_seed
from openevolve_lite.ipd.arena.results import is_void
from openevolve_lite.ipd.arena.standings import Pair
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest import organiser
from openevolve_lite.server.contest.board import make_board
from openevolve_lite.server.contest.pair_queue import SLOW_SECONDS, PairQueue
from openevolve_lite.server.contest.play import play_pair, try_entry
from openevolve_lite.server.contest.records import Admission, Entrant, PlayedPair, Upload
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.workers import Pool, open_pool

# Workers kept for trials, so that an upload that hangs holds up nobody else's. The others are
# the seats, for pairs. Quick pairs may borrow a spare worker while slow pairs fill every seat.
SPARE_WORKERS = 2
_POLL_SECONDS = 0.1
# While pairs are played, they are stored with the board this often, or so that it takes a tenth of
# the time. A flush for each would cost more than a quick pair does, and a kill loses only seconds.
_BOARD_SECONDS = 2.0
_RETRY_SECONDS = 30
_NICENESS = 10


def direct(folder: Path, sandbox: SandboxSettings, seats: int, scheduler: str | None) -> NoReturn:
    os.nice(_NICENESS)  # The workers inherit it, so the site gets a core first.
    with open_pool(seats + SPARE_WORKERS, scheduler) as pool:
        director = Director(ContestStore(folder), pool, sandbox)
        while True:
            director.step()


class _RunningPair(NamedTuple):
    a: Entry
    b: Entry
    terms: str
    began: float


class Director:
    def __init__(self, store: ContestStore, pool: Pool, sandbox: SandboxSettings) -> None:
        self._store, self._pool, self._sandbox = store, pool, sandbox
        self._revision, self._terms = -1, ""
        self._field: dict[str, Entrant] = {}
        self._entries: dict[str, Entry] = {}
        self._played: dict[Pair, PlayedPair] = {}
        self._unsaved: list[tuple[Entry, Entry, str, PlayedPair]] = []
        self._waiting: list[Upload] = []
        self._queue = PairQueue((), {}, {})
        self._trials: dict[Future[Admission], Upload] = {}
        self._playing: dict[Future[PlayedPair], _RunningPair] = {}
        # The pairs and uploads whose worker failed, and why. They wait for the next retry.
        self._held_up: dict[Pair | Upload, str] = {}
        self._poll_due = self._board_due = self._retry_due = 0.0
        self._board_seconds = _BOARD_SECONDS

    def step(self) -> None:
        """Starts what can be started, waits a moment, and takes in what has finished."""
        if self._held_up and time.monotonic() >= self._retry_due:
            self._held_up, self._board_due = {}, 0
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
            (self._finish_trial if future in self._trials else self._finish_pair)(future)

    def _poll(self) -> None:
        """Takes in what the site and the organiser have stored."""
        self._poll_due = time.monotonic() + _POLL_SECONDS
        revision = self._store.revision()
        if revision.field != self._revision:
            self._store_pairs()
            with self._store.snapshot():
                self._read_field()
            self._held_up, self._board_due = {}, 0
        elif self._settings.publishing and revision.is_settled:
            with self._store.writing():
                if self._store.revision() == revision:
                    organiser.configure(self._store, publishing=False, published=True)
                    self._store.add_change("Published the code.", None, ())
        self._waiting = self._store.waiting_uploads() if revision.waiting_uploads else []

    def _read_field(self) -> None:
        """Reads the settings and the entries that play. What is known and still counts is kept."""
        store, before = self._store, self._field
        self._revision, self._settings = store.revision().field, store.settings()
        self._field = store.field()
        kept = {name for name, each in self._field.items() if each == before.get(name)}
        if self._terms != self._settings.terms:
            self._terms, kept = self._settings.terms, set()
        self._entries = {
            name: self._entries[name] if name in kept else store.entry(each.playing)
            for name, each in self._field.items()
        }
        self._played = {pair: each for pair, each in self._played.items() if kept.issuperset(pair)}
        # The new entries' rows, or else all pairs in one query.
        for name in self._field.keys() - kept if kept else [None]:
            self._played |= store.pairs(name)

    def _store_board(self) -> None:
        """Also queues the pairs that are missing from it."""
        began = time.process_time()
        board, missing = make_board(self._field, self._played, self._settings)
        board = board.model_copy(update={"problem": next(iter(self._held_up.values()), "")})
        with self._store.writing():
            self._store_pairs()
            self._store.save_board(board.model_dump_json(), self._revision, len(missing))
        seconds = {pair: each.seconds for pair, each in self._played.items()}
        self._queue = PairQueue(missing, seconds, {n: e.playing for n, e in self._field.items()})
        self._board_due = math.inf
        self._board_seconds = max(_BOARD_SECONDS, 10 * (time.process_time() - began))

    def _store_pairs(self) -> None:
        with self._store.writing():
            for each in self._unsaved:
                self._store.save_pair(*each)
        self._unsaved.clear()

    def _has_free_worker(self) -> bool:
        return len(self._trials) + len(self._playing) < self._pool.size

    def _start_trials(self) -> None:
        """An entrant has one trial at a time, so versions are tried in order."""
        busy = {upload.entrant for upload in self._trials.values()}
        for upload in self._waiting:
            if self._has_free_worker() and not (upload.entrant in busy or upload in self._held_up):
                terms = self._store.entry(upload.id), self._settings.conditions, self._sandbox
                self._trials[self._pool.submit(try_entry, *terms)] = upload
            busy.add(upload.entrant)

    def _start_pairs(self) -> None:
        while self._has_free_worker():
            now = time.monotonic()
            running = {(a.name, b.name): now - began for a, b, _, began in self._playing.values()}
            if not (pair := self._queue.take(running, max(1, self._pool.size - SPARE_WORKERS))):
                return
            if not (pair in running or pair in self._played or pair in self._held_up):
                a, b = (self._entries[name] for name in pair)
                conditions, seed = self._settings.conditions, pair_seed(self._settings.seed, *pair)
                future = self._pool.submit(play_pair, a, b, conditions, seed, self._sandbox)
                self._playing[future] = _RunningPair(a, b, self._terms, now)

    def _finish_trial(self, future: Future[Admission]) -> None:
        upload, error = self._trials.pop(future), future.exception()
        self._poll_due = 0
        if isinstance(error, WorkError):
            self._hold_up(upload, "an upload's trial", error)
        elif error:
            self._store.settle_trial(upload, Admission(error=f"it cannot be played: {error}"))
        else:
            self._store.settle_trial(upload, future.result())

    def _finish_pair(self, future: Future[PlayedPair]) -> None:
        a, b, terms, _ = self._playing.pop(future)
        self._want_board()
        if (a, b, terms) != (self._entries.get(a.name), self._entries.get(b.name), self._terms):
            return  # An entry or the rules changed while it was played.
        if error := future.exception():
            self._hold_up((a.name, b.name), f"{a.name} against {b.name}", error)
            return
        self._unsaved.append((a, b, terms, played := future.result()))
        self._played[a.name, b.name] = PlayedPair(played.showings, played.seconds)
        if played.seconds > SLOW_SECONDS or is_void(played.showings):
            self._board_due = 0  # The queue has changed.

    def _hold_up(self, task: Pair | Upload, what: str, error: BaseException) -> None:
        """A worker's failure is no entry's fault, and must not end the contest."""
        why = error if isinstance(error, UsageError | WorkError) else repr(error)
        self._held_up[task] = f"Could not play {what}, and will try again. {why}"
        print(self._held_up[task], file=sys.stderr)
        if len(self._held_up) == 1:
            self._retry_due = time.monotonic() + _RETRY_SECONDS
        self._want_board()

    def _want_board(self) -> None:
        delay = self._board_seconds if self._queue or self._playing else 0
        self._board_due = min(self._board_due, time.monotonic() + delay)
