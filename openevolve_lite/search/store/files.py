"""Creates, opens and locks a run's file. Any number of processes may read it while one works."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from openevolve_lite.disk import database, outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.search.store.formats import RUN
from openevolve_lite.search.store.writing import Store

FILE = "run.sqlite"
_LOCK = "run.lock"
# `is_running` holds the lock for a moment, which must not turn a writer away.
_LOCK_SECONDS = 0.5


@contextmanager
def creating(folder: Path) -> Iterator[Store]:
    """A new run's store. The file gets its name only when it is complete.

    It may take the place of a run that never scored a program, as after a mistake in the config.
    """
    draft = folder / f".{FILE}.draft"
    _refuse_run(folder)
    with _exclusive(folder):
        _refuse_run(folder)
        for stale in (*folder.glob(f"{draft.name}*"), *folder.glob(f"{FILE}-[ws][ah][lm]")):
            stale.unlink()
        with database.opened(draft, RUN, "create") as file, file.writing():
            yield Store(file)
        draft.replace(folder / FILE)


@contextmanager
def opened(folder: Path, write: bool = False) -> Iterator[Store]:
    """A run's store for reading, which leaves its file as it is. `write` allows `set_facts`."""
    with database.opened(_existing(folder), RUN, "write" if write else "read") as file:
        yield Store(file)


@contextmanager
def locked(folder: Path) -> Iterator[Store]:
    """A run's store for the one process that adds steps."""
    _existing(folder)
    with _exclusive(folder), opened(folder, write=True) as store:
        yield store


def copied(folder: Path, new_folder: Path) -> None:
    """Copy a run's store as it is now, also while the run is going."""
    outputs.claim_folder(new_folder)
    with (
        database.opened(_existing(folder), RUN) as original,
        closing(sqlite3.connect(new_folder / FILE)) as copy,
    ):
        original.backup(copy)


def has_begun(folder: Path) -> bool:
    """Whether the folder holds a run that has scored a program."""
    if not os.path.exists(folder / FILE):  # noqa: PTH110 - Path's fails on too long a name
        return False
    with opened(folder) as store:
        return store.state().committed > 0


def is_running(folder: Path) -> bool:
    """Whether a process is working on the run."""
    if not (folder / _LOCK).is_file():
        return False
    uri = f"{(folder / _LOCK).absolute().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, timeout=0, uri=True)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    """One writer at a time. The lock is SQLite's, so it ends with its process on every system."""
    outputs.claim_folder(folder)
    lock = sqlite3.connect(folder / _LOCK, timeout=_LOCK_SECONDS, isolation_level=None)
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UsageError(f"Another process is running {folder}. Stop it first.") from error
        yield


def _existing(folder: Path) -> Path:
    if not (folder / FILE).is_file():
        raise UsageError(f"{folder} is not a run: it has no {FILE}. `evolve` starts one.")
    return folder / FILE


def _refuse_run(folder: Path) -> None:
    if has_begun(folder):
        raise UsageError(f"{folder} already holds a run. Resume it, or choose another folder.")
