"""A Python strategy file as a player: the host's side of the sandbox.

What a match means is set by `play`: a fresh process that loads the file and plays that match alone.
`side` is a shortcut to the same moves, which the guest takes only where it can prove that.
"""

import dataclasses
import functools
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from openevolve_lite.errors import CandidateError
from openevolve_lite.files import read_text
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Entry, Kind, Limits
from openevolve_lite.ipd.players.player import Decision, Play, Side
from openevolve_lite.ipd.players.python.guest import wire
from openevolve_lite.ipd.players.python.lockstep import GuestSide
from openevolve_lite.ipd.players.python.one_core import one_core
from openevolve_lite.sandbox import Child, SandboxSettings, Zygote

# For each turn: the move, the line that returned it, and the limit of the player's history.
_Notes = list[tuple[Literal[0, 1], NonNegativeInt | None, NonNegativeInt | None]]
_NOTES = TypeAdapter(_Notes)
_NO_MOVES = "the strategy's process sent something else than moves"

_zygote = functools.cache(Zygote)
_NAMES_MEMORY = re.compile(r"def\s+strategy\s*\([^)]*\bmem")


@dataclass
class _Findings:
    """What a program's matches have shown about it so far."""

    guest: str = "core"
    contest: bool = False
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

    def is_contest_entry(self, rules: Rules) -> bool:
        """Whether it is a function `strategy(history, memory)`. Only a call can tell."""
        with closing(self.play(rules, 0, 0)) as play:
            next(play)
        return self._found.contest

    @contextmanager
    def side(self, rules: Rules, seeds: Sequence[int]) -> Iterator[Side]:
        with one_core() as pin, ExitStack() as stack:

            def start(
                own_seeds: list[int] | None, pasts: list[str], own_modules: bool
            ) -> tuple[Child, bytes]:
                stack.close()
                child = stack.enter_context(self._spawn("core", "serve_lockstep", self.seconds))
                pin(child.pid)
                request = {
                    "code": self.code,
                    "terms": rules.terms,
                    "pasts": pasts,
                    "seeds": own_seeds,
                    "own_modules": own_modules,
                }
                return child, child.ask(json.dumps(request).encode())

            side = GuestSide(seeds, start)
            yield side
            self._found.flags |= wire.DREW_CHANCE * side.has_own_seeds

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

    def deciding_lines(self, rules: Rules, seed: int, outcomes: bytes) -> list[int | None]:
        return [each.line for each in self.decisions(rules, [(seed, outcomes)])[0]]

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
                _read_notes(self._ask(child, self._request(rules, seed, list(past))), len(past) + 1)
                for seed, past in pasts
            ]

    def _adapt(self, error: CandidateError, rules: Rules, seed: int, past: bytes) -> None:
        """Prepare to start the guest in the way that it asks for. Any other failure is raised."""
        found = self._found
        if error.kind == wire.NEEDS_LIBRARY and found.guest == "core":
            found.guest = "whole"
        elif error.kind == wire.MAY_BE_CONTEST and not found.contest:
            found.contest = True
            try:
                with closing(self._converse(rules, seed)) as play:
                    next(play)
            except CandidateError:
                # It fits neither format. Its parameters' names suggest which error will help.
                if not _NAMES_MEMORY.search(self.code):
                    found.contest = False
                    raise CandidateError(*error.message.partition(": ")[::2]) from None
        else:
            if error.kind == "bad_move":
                # Again with every return watched, which raises the same error with its line.
                self._watch(rules, [(seed, past)])
            raise error

    def _converse(self, rules: Rules, seed: int) -> Play:
        """One guest's match."""
        message = self._request(rules, seed, None)
        with self._match_guest() as child:
            while answer := self._ask(child, message):
                self._found.flags |= answer[0] & ~1
                message = bytes([(yield answer[0] & 1)])
        raise CandidateError("protocol", _NO_MOVES)

    def _request(self, rules: Rules, seed: int, watched_past: list[int] | None) -> bytes:
        request = {"code": self.code, "terms": rules.terms, "seed": seed, "watch": watched_past}
        return json.dumps(request | {"contest": self._found.contest}).encode()

    @contextmanager
    def _match_guest(self) -> Iterator[Child]:
        found = self._found
        seconds = self.seconds if found.seconds_left is None else found.seconds_left
        with self._spawn(found.guest, "serve_match", seconds) as child:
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
        zygote = _zygote(f"{__package__}.guest.{guest}")
        return zygote.spawn(function, self.sandbox, max(seconds, 1e-3))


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
