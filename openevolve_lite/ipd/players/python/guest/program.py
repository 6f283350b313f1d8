"""Loads a strategy file, and explains its failures in terms of its own lines."""

import ast
import linecache
import os
import re
import sys
import traceback
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter import objects
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.players.python import interfaces
from openevolve_lite.ipd.players.python.guest import chance, set_order
from openevolve_lite.sandbox import report_failure

FILENAME, MODULE = "<strategy>", "strategy"


def leave(how: str, reason: str = "") -> NoReturn:
    """Ask to be started in another way. It ends at once: the strategy could catch an exception."""
    report_failure(CandidateError(how, reason))
    os._exit(0)


def parse(code: str) -> ast.Module:
    tree: ast.Module = _compile(code, ast.PyCF_ONLY_AST)
    return tree


def _compile(source: str | ast.Module, flags: int = 0) -> Any:
    if isinstance(source, str):
        # axelrod's transformers read the source of the class that they wrap.
        linecache.cache[FILENAME] = (len(source), None, source.splitlines(keepends=True), FILENAME)
    try:
        return compile(source, FILENAME, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None) or 1
        raise CandidateError("syntax", f"{getattr(error, 'msg', error)}, {at(line)}") from None


class Loader:
    """Runs a strategy's file as a new module, as often as asked."""

    def __init__(self, source: str | ast.Module, builtins: Mapping[str, object]) -> None:
        self._compiled, self._builtins = _compile(source), builtins
        if isinstance(source, str) and set_order.may_make_sets(self._compiled):
            self._compiled = _compile(set_order.NewSets().visit(parse(source)))

    def load(self) -> "Loaded":
        module = sys.modules[MODULE] = types.ModuleType(MODULE)
        vars(module)["__builtins__"] = self._builtins
        exec(self._compiled, vars(module))
        return Loaded(vars(module))


class Loaded:
    """A strategy's module."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names, self.player = names, interfaces.player_class(names)
        # Of the latest player that was started.
        self.history_limit: int | None = None
        if not self.player and ("Evolvo" in names or not callable(names.get("strategy"))):
            raise CandidateError(
                "no_strategy",
                "the file must define a class Evolvo(axelrod.Player), a function "
                "strategy(my_history, opp_history) or a function strategy(history, memory)",
            )

    def start(
        self, terms: Sequence[float], contest: bool, play_object: Callable[[Any], Play]
    ) -> Play:
        """A match with the current chance, as a class that `play_object` drives or a function."""
        if not self.player:
            form = interfaces.play_contest_function if contest else interfaces.play_function
            return form(self.names["strategy"])
        player = self.player()
        if not objects.is_initialised(player):
            raise CandidateError("exception", "__init__ must call super().__init__()")
        luck = chance.current
        objects.prepare(player, objects.match_attributes(*terms), luck.seed, lambda: luck.twister())
        self.history_limit = objects.history_limit(player)
        return play_object(player)


def explain(error: Exception, turn: int | None, wanted: str, line: int | None) -> CandidateError:
    """`wanted` says what a move is, and `line` is the last line that returned."""
    if isinstance(error, objects.NotAMoveError):
        return CandidateError(
            "bad_move",
            f"strategy must return {wanted}, but returned {_stable(repr(error.args[0]))[:80]} "
            f"on turn {turn}" + (f", {at(line)}" if line else ""),
        )
    # A generator turns StopIteration into RuntimeError.
    cause = error.__cause__ if isinstance(error.__cause__, StopIteration) else error
    frames = traceback.walk_tb(cause.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    return CandidateError(
        "memory" if isinstance(cause, MemoryError) else "exception",
        f"{type(cause).__name__}: {_stable(str(cause))[:300]}".removesuffix(": ")
        + (" while loading" if turn is None else f" on turn {turn}")
        + (f", {at(lines[-1])}" if lines else ""),
    )


class ReturnWatch:
    """Notes which line of the strategy returned its latest move. It slows every call down."""

    def __init__(self) -> None:
        self.line: int | None = None
        self._value: object = self
        sys.setprofile(self._see)

    def _see(self, frame: types.FrameType, event: str, value: object) -> None:
        if frame.f_code.co_filename != FILENAME:
            return
        if event == "call":
            self._value = self
        elif event == "return" and value is not self._value:
            # A caller that only hands on what it was given has decided nothing.
            self.line, self._value = frame.f_lineno, value


def at(line: int) -> str:
    return f"line {line}: {linecache.getline(FILENAME, line).strip()[:200]}"


def _stable(text: str) -> str:
    """Without memory addresses, which differ between runs."""
    return re.sub(r" at 0x[0-9a-f]+", "", text)
