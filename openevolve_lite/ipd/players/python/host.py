"""A Python strategy file as a player: the host's side of the sandbox.

What a match means is set by `play`: a fresh process that loads the file and plays that match alone.
`side` is a shortcut to the same moves, which the guest takes only while the program keeps
within the bounds of `guest/containment.py`.
"""

import dataclasses
import functools
import json
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Entry, Kind, Limits
from openevolve_lite.ipd.players.player import Decision, Moves, NoLockstep, Play, Side
from openevolve_lite.ipd.players.python.classes import player_name
from openevolve_lite.ipd.players.python.guest import wire
from openevolve_lite.ipd.players.python.one_core import one_core
from openevolve_lite.sandbox import Child, SandboxSettings, Zygote, imports_late

# For each turn: the move, the line that returned it, and the limit of the player's history.
_Notes = list[tuple[Literal[0, 1], NonNegativeInt | None, NonNegativeInt | None]]
_NOTES = TypeAdapter(_Notes)
_NO_MOVES = "the strategy's process sent something else than moves"

_NAMES_MEMORY = re.compile(r"^def\s+strategy\s*\([^)]*\bmem", re.MULTILINE)
# Loaded beforehand where a guest can open no file, and so import nothing.
_OTHER_LIBRARIES = """
    array cmath datetime difflib hashlib logging numbers numpy.fft numpy.polynomial numpy.typing
    pprint queue secrets struct textwrap unicodedata uuid zlib
"""

_log = logging.getLogger(__name__)


@functools.cache
def _zygote(guest: str) -> Zygote:
    libraries = [] if imports_late() else _OTHER_LIBRARIES.split()
    return Zygote(f"{__package__}.guest.{guest}", libraries)


@dataclass
class _Findings:
    """What a program's matches have shown about it so far."""

    guest: str = "core"
    # Whether its function is tried in the other form than its parameters' names suggest.
    has_other_form: bool = False
    flags: int = 0
    # The time left for all further matches, where they share one limit.
    seconds_left: float | None = None


@dataclass(frozen=True)
class PythonPlayer:
    name: str
    code: str
    sandbox: SandboxSettings
    seconds: float = 60
    _found: _Findings = dataclasses.field(default_factory=_Findings, compare=False, repr=False)

    stochastic = True

    @property
    def repeatable(self) -> bool:
        return not self._found.flags & wire.LOOKED_OUTSIDE

    @property
    def drew_chance(self) -> bool:
        return bool(self._found.flags)

    def on_one_clock(self) -> "PythonPlayer":
        found = dataclasses.replace(self._found, flags=0, seconds_left=self.seconds)
        return dataclasses.replace(self, _found=found)

    @property
    def _is_contest(self) -> bool:
        return bool(_NAMES_MEMORY.search(self.code)) != self._found.has_other_form

    def is_contest_entry(self, rules: Rules) -> bool:
        """Whether it is a function `strategy(history, memory)`. Only a call can tell."""
        with closing(self.play(rules, 0, 0)) as play:
            next(play)
        return self._is_contest and not player_name(self.code)

    @contextmanager
    def side(self, rules: Rules, seeds: Sequence[int]) -> Iterator[Side]:
        # In the order of their seeds, the matches tell a guest nothing of their opponents.
        order = np.argsort(seeds, kind="stable")
        with ExitStack() as stack:

            def start() -> tuple[Child, bytes]:
                stack.close()
                child = stack.enter_context(self._spawn("core", "serve_lockstep", self.seconds))
                stack.enter_context(one_core(child.pid))
                return child, child.ask(self._request(rules, sorted(seeds), None))

            try:
                child, answer = start()
            except CandidateError as error:
                if error.kind != wire.MAY_HAVE_OTHER_FORM:
                    raise self._without_lockstep(error) from error
                # A match of its own finds the function's form, or that it has a fault.
                try:
                    self.is_contest_entry(rules)
                    child, answer = start()
                except CandidateError as again:
                    raise self._without_lockstep(again) from error
            side = _GuestSide(child, answer, order, self._without_lockstep)
            yield side
            self._found.flags |= side.flags

    def _without_lockstep(self, error: CandidateError) -> Exception:
        """Also after a fault. Alone, a match has all the memory, and its error is explained."""
        if error.kind == wire.NEEDS_OWN_PROCESS:
            _say_slow(self.name, error.message)
        return error if error.kind == "timeout" else NoLockstep(error.message)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        past = bytearray()
        while True:
            try:
                with closing(self._converse(rules, seed)) as play:
                    move = [next(play), *map(play.send, past)][-1]
                    while True:
                        past.append((yield move))
                        move = play.send(past[-1])
            except CandidateError as error:
                self._adapt(error, rules, seed, bytes(past))

    def decisions(self, rules: Rules, matches: Sequence[tuple[int, bytes]]) -> list[list[Decision]]:
        """One process plays them all, each with a new module. So this must never give a score."""
        watched = self._watched(rules, [(seed, outcomes[:-1]) for seed, outcomes in matches])
        return [[Decision(move, line) for move, line, _ in notes] for notes in watched]

    def history_limit(self, rules: Rules) -> int | None:
        [[(_, _, limit)]] = self._watched(rules, [(0, b"")])
        return limit

    def _watched(self, rules: Rules, pasts: Sequence[tuple[int, bytes]]) -> list[_Notes]:
        """For each seed and past, the guest's notes on each move up to the one after that past."""
        while True:
            try:
                return self._watch(rules, pasts)
            except CandidateError as error:
                if error.kind == "bad_move":
                    raise
                self._adapt(error, rules, *pasts[0])

    def _watch(self, rules: Rules, pasts: Sequence[tuple[int, bytes]]) -> list[_Notes]:
        with self._match_guest() as child:
            return [
                _read_notes(
                    self._ask(child, self._request(rules, [seed], list(past))), len(past) + 1
                )
                for seed, past in pasts
            ]

    def _adapt(self, error: CandidateError, rules: Rules, seed: int, past: bytes) -> None:
        """Prepare to start the guest in the way that it asks for. Any other failure is raised."""
        found = self._found
        if error.kind == wire.NEEDS_LIBRARY and found.guest == "core":
            found.guest = "whole"
        elif error.kind == wire.MAY_HAVE_OTHER_FORM:
            found.has_other_form = not found.has_other_form
            try:
                with closing(self._converse(rules, seed)) as play:
                    next(play)
            except CandidateError as other:
                if other.kind == wire.NEEDS_LIBRARY:
                    return self._adapt(other, rules, seed, past)
                # It fits neither form, so the error is that of the first.
                found.has_other_form = not found.has_other_form
                raise CandidateError(*error.message.partition(": ")[::2]) from None
        else:
            if error.kind == "bad_move":
                # Again with every return watched, which raises the same error with its line.
                self._watch(rules, [(seed, past)])
            raise error

    def _converse(self, rules: Rules, seed: int) -> Play:
        """One guest's match."""
        message = self._request(rules, [seed], None)
        with self._match_guest() as child:
            while len(answer := self._ask(child, message)) == 2:
                self._found.flags |= answer[1]
                message = bytes([(yield answer[0] & 1)])
        raise CandidateError("protocol", _NO_MOVES)

    def _request(self, rules: Rules, seeds: list[int], watched_past: list[int] | None) -> bytes:
        request = {"code": self.code, "terms": rules.terms, "seeds": seeds, "watch": watched_past}
        return json.dumps(request | {"contest": self._is_contest}).encode()

    @contextmanager
    def _match_guest(self) -> Iterator[Child]:
        found = self._found
        seconds = self.seconds if found.seconds_left is None else found.seconds_left
        with self._spawn(found.guest, "serve_match", seconds) as child, ExitStack() as stack:
            # Any other match may be left open for long, and must not hold the caller's thread.
            if found.seconds_left is not None:
                stack.enter_context(one_core(child.pid))
            try:
                yield child
            finally:
                if found.seconds_left is not None:
                    found.seconds_left -= child.seconds_used

    def _ask(self, child: Child, message: bytes) -> bytes:
        try:
            return child.ask(message)
        except CandidateError as error:
            if error.kind == "timeout":
                reason = f"It took more than {self.seconds:g} seconds."
                raise CandidateError("timeout", reason) from None
            raise

    def _spawn(self, guest: str, function: str, seconds: float) -> Child:
        return _zygote(guest).spawn(function, self.sandbox, max(seconds, 1e-3))


class _GuestSide:
    """A guest in lockstep, which holds the matches in another `order`."""

    def __init__(
        self,
        child: Child,
        first_answer: bytes,
        order: NDArray[np.intp],
        failure: Callable[[CandidateError], Exception],
    ) -> None:
        self._child, self._answer, self._failure = child, first_answer, failure
        self._order, self._places = order, order.argsort()

    @property
    def flags(self) -> int:
        return self._answer[-1]

    def first_moves(self) -> Moves:
        if len(self._answer) != len(self._order) + 1 or self._answer.translate(None, b"\0\1"):
            raise NoLockstep
        return np.frombuffer(self._answer, np.uint8).take(self._places)

    def next_moves(self, outcomes: Moves) -> Moves:
        try:
            self._answer = self._child.ask(outcomes.take(self._order).tobytes())
        except CandidateError as error:
            raise self._failure(error) from None
        return self.first_moves()


@functools.lru_cache(maxsize=256)
def _say_slow(name: str, reason: str) -> None:
    _log.warning("%s is slow, since it needs a process for each match: %s", name, reason)


def _read_notes(text: bytes, turns: int) -> _Notes:
    with suppress(ValidationError):
        if len(notes := _NOTES.validate_json(text)) == turns:
            return notes
    raise CandidateError("protocol", _NO_MOVES)


def _read(path: Path) -> bytes | None:
    return read_text(path).encode() if path.suffix.lower() == ".py" else None


def _player(entry: Entry, limits: Limits) -> PythonPlayer:
    return PythonPlayer(entry.name, entry.content.decode(), limits.sandbox, limits.seconds)


KIND = Kind(
    "python",
    "a .py file with an axelrod.Player class, a function strategy(my_history, opp_history) or a "
    "function strategy(history, memory)",
    _player,
    _read,
    confined=True,
)
