"""Calls and their outcomes as bytes. Both ends are trusted, so pickle is safe here."""

import pickle
import traceback
from concurrent.futures import Future
from typing import Any

from openevolve_lite.errors import WorkError


class WorkerTraceback(Exception):
    """The cause attached to an exception from a worker, to show where it arose."""


def perform(task: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(task)
        return pickle.dumps((function(*args, **kwargs), None))
    except SystemExit as error:  # Raised in the caller, it would end the program without a word.
        failure = WorkError(f"A task called sys.exit({error.code!r}).")
        return pickle.dumps((failure, traceback.format_exc()))
    except Exception as error:  # noqa: BLE001 - it is raised again in the caller's process
        return pickle.dumps((_portable(error), traceback.format_exc()))


def settle(future: Future[Any], outcome: bytes) -> None:
    try:
        value, trace = pickle.loads(outcome)
    except Exception as error:  # noqa: BLE001 - a future left open would hang its caller
        future.set_exception(error)
        return
    if trace is None:
        future.set_result(value)
    else:
        value.__cause__ = WorkerTraceback(trace)
        future.set_exception(value)


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except (pickle.PickleError, TypeError, AttributeError):
        return WorkError(f"{type(error).__name__}: {error}")
    return error
