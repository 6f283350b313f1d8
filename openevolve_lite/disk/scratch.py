"""Temporary folders that do not outlive their process for long, however that ends.

A folder's name holds the id and the start time of the process that made it. Each process that makes
one first removes those whose process is gone.
"""

import functools
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PREFIX = "openevolve-lite-"


def new_folder() -> Path:
    """The caller removes it."""
    sweep()
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{_stamp(os.getpid())}-")).resolve()


@contextmanager
def folder() -> Iterator[Path]:
    path = new_folder()
    try:
        yield path
    finally:
        _remove(path)


@functools.cache
def sweep() -> None:
    """Remove this user's folders that a killed process left behind. Once is enough."""
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*-*-*"):
        pid, started, _ = path.name.removeprefix(_PREFIX).split("-", 2)
        with suppress(OSError, ValueError):
            is_ours = not path.is_symlink() and path.stat().st_uid == os.getuid()
            if is_ours and _has_ended(int(pid), int(started)):
                _remove(path)


def _stamp(pid: int) -> str:
    return f"{pid}-{int(psutil.Process(pid).create_time())}"


def _has_ended(pid: int, started: int) -> bool:
    try:
        process = psutil.Process(pid)
        # The id may have been given out again. Start times shift a little with the clock.
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - started) > 60
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


def _remove(path: Path) -> None:
    # A candidate can take away its folders' permissions, or nest them too deeply for Python.
    with suppress(OSError, RecursionError):
        for parent, folders, _ in os.walk(path):
            for each in (Path(parent, name) for name in folders):
                if not each.is_symlink():
                    each.chmod(0o700)
        shutil.rmtree(path)
