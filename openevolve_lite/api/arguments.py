"""Checks the arguments of the API's functions, so that every wrong one is a UsageError.

A parameter has the same name and meaning in every function, so one table says what each takes.
The ranges of values are checked where they are used, as they are for the command line.
"""

import functools
import inspect
import math
import numbers
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, ParamSpec, TypeVar

from openevolve_lite.errors import CandidateError, UsageError, WorkError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Wanted(NamedTuple):
    words: str
    fits: Callable[[Any], bool]
    # To a plain Python value: NumPy's numbers are welcome, but cannot be stored as they are.
    plain: Callable[[Any], object] = lambda value: value


def _is_path(value: object) -> bool:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    return isinstance(text, str) and bool(text) and "\0" not in text


def _is_number(value: Any) -> bool:
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return is_real and abs(value) < math.inf


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value == int(value)


def _between(least: int, most: int) -> _Wanted:
    words = f"a whole number from {least} to {most:,}"
    return _Wanted(words, lambda value: _is_whole(value) and least <= value <= most, int)


_PATH = _Wanted("a path", _is_path)
_WANTED = {
    **dict.fromkeys(("output_dir", "checkpoint_path", "output", "db", "csv", "page"), _PATH),
    **dict.fromkeys(
        ("iterations", "turns", "games", "rounds"),
        _Wanted("a whole number", _is_whole, int),
    ),
    "seed": _between(0, 2**32 - 1),
    # Only the game limits it, and says so. An evaluator of the user's may take any.
    "evaluate.seed": _Wanted("a whole number", _is_whole, int),
    "matches": _between(1, 10**12),
    **dict.fromkeys(
        ("target_score", "noise", "prob_end", "timeout"), _Wanted("a number", _is_number, float)
    ),
    **dict.fromkeys(("preset", "scheduler"), _Wanted("text", lambda each: isinstance(each, str))),
    "max_minutes": _Wanted("a number above 0", lambda each: _is_number(each) and each > 0, float),
    "refit": _between(0, 10**6),
    "repetitions": _between(1, 100),
    "workers": _between(1, 10_000),
    "robustness": _Wanted("True or False", lambda each: isinstance(each, bool)),
    "self_play": _Wanted("True or False", lambda each: isinstance(each, bool)),
    "progress": _Wanted("a function of one argument", lambda each: _takes_one(each)),
    "initial_program": _Wanted("a path or code", _is_path),
    "evaluator": _Wanted("a path, code or a function", lambda it: _is_path(it) or callable(it)),
    "config": _Wanted("a path or a dict", lambda it: _is_path(it) or isinstance(it, Mapping)),
    "players": _Wanted(
        "a list of players, or a folder",
        lambda each: _is_path(each) or isinstance(each, Iterable),
        lambda each: [each] if _is_path(each) else list(each),
    ),
}


def _takes_one(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:  # A built-in function need not tell its signature.
        pass
    return True


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """The function, with its arguments checked. Its errors are the two that the API exports."""
    signature, title = inspect.signature(function), function.__name__

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            names = ", ".join(signature.parameters)
            raise UsageError(f"{title}(): {error}. It takes {names}.") from None
        for name, value in bound.arguments.items():
            left_out = value is None and signature.parameters[name].default is None
            if (wanted := _WANTED.get(f"{title}.{name}", _WANTED.get(name))) and not left_out:
                if not wanted.fits(value):
                    raise wrong(f"{title}(): {name}", wanted.words, value)
                bound.arguments[name] = wanted.plain(value)
        try:
            return function(*bound.args, **bound.kwargs)
        except CandidateError as error:
            raise WorkError(f"The strategy failed: {error}") from error

    return call


def wrong(what: str, wanted: str, value: object) -> UsageError:
    # Text may be a key that was put in the wrong place.
    shown = "this text" if isinstance(value, str) and len(value) > 12 else reprlib.repr(value)
    return UsageError(f"{what} must be {wanted}, not {shown}.")
