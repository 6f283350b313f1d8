"""Runs an evaluator inside the sandbox. Requests are pickled, but answers are only ever JSON."""

import base64
import json
import os
import pickle
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.evaluation import Mutation
from openevolve_lite.sandbox.channel import Channel
from openevolve_lite.search.evaluating import libraries, locks, module, results
from openevolve_lite.search.evaluating.hooks import HOOKS

# The end of a traceback says the most, and a step keeps 2,000 characters of an error.
_TRACE_CHARACTERS = 1400
_FRAMES = 4
_OURS = str(Path(__file__).parent)


class _ClosedFolders:
    """The last resort of an import. Python passes over a folder that it may not list in silence."""

    def __init__(self, project: Path) -> None:
        self._project = project

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        # The working folder stands in for the project, so ".." means the project's parent.
        folders = [os.path.normpath(self._project / each) for each in path or sys.path]
        last = name.rpartition(".")[2]
        for folder in folders:
            if not any(os.access(Path(folder, last + end), os.F_OK) for end in ("", ".py")):
                continue
            try:
                os.scandir(folder).close()
            except PermissionError as error:
                raise ModuleNotFoundError(f"No module named {name!r}: {error}", name=name) from None
        return PathFinder.find_spec(name, folders)


def serve(channel: Channel) -> None:
    path, source, import_path = pickle.loads(channel.receive())
    sys.path += import_path
    sys.argv = [path]
    sys.meta_path.append(_ClosedFolders(Path(path).parent))
    tempfile.tempdir = None  # A library may have looked it up before the fork.
    libraries.reseed()
    if sys.platform == "linux":
        locks.fork_without_a_server()
        locks.keep_in_memory()
    with _reported():
        functions = module.functions(module.load(path, source), hooks_by_name=False)
        channel.send(json.dumps(module.interface(functions)).encode())
    while True:
        name, arguments, named = pickle.loads(channel.receive())
        with _reported():
            returned = functions[name](*arguments, **named)
            channel.send(json.dumps(_as_json(name, returned), default=results.plain).encode())


def _as_json(name: str, returned: object) -> object:
    if name in HOOKS:
        return vars(returned) if isinstance(returned, Mutation) else returned
    try:
        result = results.normalise(returned)
    except WorkError as error:
        raise CandidateError("bad_score", str(error)) from error
    return vars(result) | {"behaviour": base64.urlsafe_b64encode(result.behaviour).decode()}


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (CandidateError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [each for each in frames if _is_theirs(each.filename)][-_FRAMES:]
        summary = _summary(error)[: _TRACE_CHARACTERS // 2]
        places = "".join(traceback.format_list(theirs))[len(summary) - _TRACE_CHARACTERS :]
        raise CandidateError("exception", f"{summary}\n{places}".rstrip()) from error


def _summary(error: Exception) -> str:
    try:
        return "".join(traceback.format_exception_only(error)).strip()
    except PermissionError:
        # To add a hint about a missing module, Python 3.15 lists folders that may be closed.
        return f"{type(error).__name__}: {error}"


def _is_theirs(file: str) -> bool:
    return not (file.startswith((_OURS, "<frozen importlib")) or file.endswith("/contextlib.py"))
