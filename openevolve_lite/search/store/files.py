"""Creates, opens and locks a run's file. Any number of processes may read it while one works."""

import functools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.integrity import damage
from openevolve_lite.search.store import formats
from openevolve_lite.search.store.writing import Store

FILE = "run.sqlite"
_LOCK = "run.lock"
# `is_running` holds the lock for a moment, which must not turn a writer away.
_LOCK_SECONDS = 0.5


@contextmanager
def creating(folder: Path) -> Iterator[Store]:
    """A new run's store. The file gets its name only when it is complete."""
    if (folder / FILE).exists():
        raise UsageError(f"{folder} already holds a run. Resume it, or choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    draft = folder / f".{FILE}.draft"
    with _exclusive(folder):
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as database:
            database.execute("BEGIN")
            formats.create(database)
            yield Store(database)
            database.commit()
            database.execute("PRAGMA journal_mode = WAL")
        draft.replace(folder / FILE)


@contextmanager
def opened(folder: Path, write: bool = False) -> Iterator[Store]:
    """A run's store for reading, which leaves its file as it is. `write` allows `set_facts`."""
    with _connected(folder, write) as (database, version):
        if version < formats.VERSION:
            formats.disguise(database)
        yield Store(database)


@contextmanager
def locked(folder: Path) -> Iterator[Store]:
    """A run's store for the one process that adds steps. An earlier format is migrated."""
    _existing(folder)
    with _exclusive(folder), _connected(folder, write=True) as (database, version):
        if version < formats.VERSION:
            formats.migrate(database)
        yield Store(database)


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
    if not os.access(folder, os.W_OK):
        raise UsageError(f"Cannot write to {folder}. Change its permissions, or work on a copy.")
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


@contextmanager
def _connected(folder: Path, write: bool) -> Iterator[tuple[sqlite3.Connection, int]]:
    """The connection, and the file's format."""
    path = _existing(folder)
    uri = f"{path.absolute().as_uri()}?{_mode(folder, write)}"
    try:
        with closing(sqlite3.connect(uri, timeout=60, check_same_thread=False, uri=True)) as file:
            [[version]] = file.execute("PRAGMA user_version")
            if not version:
                raise UsageError(f"{path} is empty, or was written by another program.")
            if not 0 < version <= formats.VERSION:
                raise UsageError(
                    f"{path} has format {version}, and this release reads up to format "
                    f"{formats.VERSION}. Upgrade openevolve-lite."
                )
            found = path.stat()
            _check_whole(uri, found.st_size, found.st_mtime_ns)
            # A killed process loses nothing this way; a power cut may lose the last steps.
            file.execute("PRAGMA synchronous = NORMAL")
            yield file, version
    except sqlite3.DatabaseError as error:
        # SQLite reports a full disk, a lock or a wrong query by a subclass.
        if type(error) is not sqlite3.DatabaseError and "decode to UTF-8" not in str(error):
            raise WorkError(f"Cannot use {path}: {error}.") from error
        raise WorkError(
            f"Cannot use {path}, which is damaged: {error}. Restore it from a copy, or start a "
            "new run from the best program in its folder."
        ) from error


def _mode(folder: Path, write: bool) -> str:
    if write:
        return "mode=rw"
    # The last connection that may write folds the log of a killed run into the file.
    if (folder / f"{FILE}-wal").exists():
        return "mode=ro"
    # SQLite keeps two files beside an open one, which only a connection that may write clears away.
    return "mode=rw" if os.access(folder, os.W_OK) else "immutable=1"


@functools.lru_cache(maxsize=64)
def _check_whole(uri: str, size: int, changed: int) -> None:
    """Reads the whole file, so it is done once for each size and time of change."""
    with closing(sqlite3.connect(uri, timeout=60, uri=True)) as database:
        if cause := damage(database, size):
            raise sqlite3.DatabaseError(cause)
