"""Loads a strategy file, and explains its failures in terms of its own lines."""

import linecache
import re
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.guest.randomness import Randomness
from openevolve_lite.ipd.history import NotAMoveError, axl, match_attributes, play_object
from openevolve_lite.ipd.player import Play

FILENAME = "<strategy>"


class Program:
    def __init__(self, code: str, rules: Rules, randomness: Randomness) -> None:
        self._attributes = match_attributes(rules)
        self._randomness = randomness
        # axelrod's transformers read the source of the class that they wrap.
        linecache.cache[FILENAME] = (len(code), None, code.splitlines(keepends=True), FILENAME)
        module = sys.modules["strategy"] = types.ModuleType("strategy")
        try:
            compiled = compile(code, FILENAME, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None) or 1
            raise CandidateError("syntax", f"{getattr(error, 'msg', error)}, {_at(line)}") from None
        exec(compiled, vars(module))
        players = [
            value
            for value in vars(module).values()
            if isinstance(value, type)
            and issubclass(value, axl.Player)
            and value.__module__ == module.__name__
        ]
        self._player: Any = getattr(module, "Evolvo", players[-1] if players else None)
        self._function: Any = getattr(module, "strategy", None)
        is_player = isinstance(self._player, type) and issubclass(self._player, axl.Player)
        if not (is_player or (self._player is None and callable(self._function))):
            raise CandidateError(
                "no_strategy",
                "the file must define a class Evolvo(axelrod.Player) "
                "or a function strategy(my_history, opp_history)",
            )

    def start(self) -> Play:
        if self._player is None:
            return _play_function(self._function)
        player = self._player()
        if not hasattr(player, "_history"):
            raise CandidateError("exception", "__init__ must call super().__init__()")
        # A tournament resets a player before its match. Only an override makes that show.
        if self._player.reset is not axl.Player.reset:
            player.reset()
        player.set_match_attributes(**self._attributes)
        if self._player.set_seed is not axl.Player.set_seed:
            player.set_seed(self._randomness.random_seed_int())
        else:
            player._random = self._randomness
        return play_object(player)

    def explain_return(self, value: object, past: bytes) -> CandidateError:
        wanted = "True (cooperate) or False" if self._player is None else "Action.C or Action.D"
        line = self._returning_line(past)
        return CandidateError(
            "bad_move",
            f"strategy must return {wanted}, but returned {_stable(repr(value))[:80]} "
            f"on turn {len(past) + 1}" + (f", {_at(line)}" if line else ""),
        )

    def _returning_line(self, past: bytes) -> int | None:
        """Tracing every call would be slow, so the match is played again to see the return."""
        lines: list[int] = []

        def watch(frame: types.FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code.co_filename == FILENAME:
                lines.append(frame.f_lineno)

        sys.setprofile(watch)
        try:
            replay(self.start(), past)
        except NotAMoveError:
            return lines[-1] if lines else None
        finally:
            sys.setprofile(None)
        return None


def replay(play: Play, past: bytes) -> int:
    """Bring a new play up to date, and give its next move."""
    return [next(play), *map(play.send, past)][-1]


def explain_exception(error: Exception, turn: int | None) -> CandidateError:
    # A generator turns StopIteration into RuntimeError.
    cause = error.__cause__ if isinstance(error.__cause__, StopIteration) else error
    frames = traceback.walk_tb(cause.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    return CandidateError(
        "memory" if isinstance(cause, MemoryError) else "exception",
        f"{type(cause).__name__}: {_stable(str(cause))[:300]}"
        + (" while loading" if turn is None else f" on turn {turn}")
        + (f", {_at(lines[-1])}" if lines else ""),
    )


def _at(line: int) -> str:
    return f"line {line}: {linecache.getline(FILENAME, line).strip()[:200]}"


def _stable(text: str) -> str:
    """Addresses differ between runs, and a run must repeat."""
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def _play_function(strategy: Callable[[list[bool], list[bool]], object]) -> Play:
    own: list[bool] = []
    other: list[bool] = []
    while True:
        # Copies, because such functions often pop from or reverse what they are given.
        cooperate = strategy(own[:], other[:])
        if not isinstance(cooperate, bool | np.bool_):
            raise NotAMoveError(cooperate)
        outcome = yield COOPERATE if cooperate else DEFECT
        own.append(outcome < 2)
        other.append(not outcome & 1)
