"""Loads a strategy file, and explains its failures in terms of its own lines."""

import linecache
import re
import sys
import traceback
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter.history import (
    NotAMoveError,
    axl,
    match_attributes,
    play_object,
)
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.players.python.guest.randomness import Randomness

FILENAME = "<strategy>"

# The ways in which ordinary code keeps state outside an instance.
_REACHES_OUT = re.compile(r"\b(?:global|nonlocal|__class__|cls|type\(|Evolvo\.|strategy\.|setattr)")
_STATELESS = (
    int,
    float,
    str,
    bytes,
    frozenset,
    types.ModuleType,
    types.BuiltinFunctionType,
    property,
    axl.Action,
    type(None),
)


class Program:
    def __init__(self, code: str, terms: Sequence[float], randomness: Randomness) -> None:
        self._attributes = match_attributes(*terms)
        self._randomness = randomness
        # axelrod's transformers read the source of the class that they wrap.
        linecache.cache[FILENAME] = (len(code), None, code.splitlines(keepends=True), FILENAME)
        try:
            self._compiled = compile(code, FILENAME, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError) as error:
            line = getattr(error, "lineno", None) or 1
            raise CandidateError("syntax", f"{getattr(error, 'msg', error)}, {_at(line)}") from None
        names = self._load()
        # Matches run side by side, so state in the module or class would mix them up. Such a
        # program is loaded afresh for each; the rest are spared that cost.
        self._keeps_state = bool(_REACHES_OUT.search(code)) or _holds_state(names)

    def _load(self) -> dict[str, Any]:
        module = sys.modules["strategy"] = types.ModuleType("strategy")
        exec(self._compiled, vars(module))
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
        return vars(module)

    def start(self) -> Play:
        if self._keeps_state:
            self._load()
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


def _holds_state(names: Mapping[str, object]) -> bool:
    """Whether a module or class has any value that could be changed in place."""

    def changeable(value: object) -> bool:
        if isinstance(value, type):
            return value.__module__ == "strategy" and _holds_state(vars(value))
        if isinstance(value, types.FunctionType):
            return bool(vars(value) or value.__kwdefaults__) or changeable(value.__defaults__)
        if isinstance(value, tuple):
            return any(map(changeable, value))
        return not isinstance(value, _STATELESS)

    skipped = ("__", "classifier")
    return any(changeable(value) for name, value in names.items() if not name.startswith(skipped))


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
        f"{type(cause).__name__}: {_stable(str(cause))[:300]}".removesuffix(": ")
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
        outcome = yield not cooperate
        own.append(outcome < 2)
        other.append(not outcome & 1)
