"""The one way to open an SQLite store: a run, a match database, a contest or a profile's journal.

A `Format` describes a store. Opening checks that the file is whole and of that format, and migrates
an older version: a writer does so in place, and a reader on a private copy.
"""

import fcntl
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from openevolve_lite.disk.outputs import claim_folder
from openevolve_lite.errors import UsageError, WorkError

# "create" is "write" that also starts a store where there is none.
Access = Literal["read", "write", "create"]
# SQL statements, and functions for what SQL cannot do.
Script = Sequence[str | Callable[["Database"], object]]
_LOCK_SECONDS = 60
# Each file's size and time of change at its last check, which reads all of it.
_found_whole: dict[Path, tuple[int, int]] = {}


@dataclass(frozen=True)
class Format:
    # What messages call the store, such as "match database".
    noun: str
    # Makes an empty store of the present version.
    tables: Script
    # The first takes version 1 to 2, the next 2 to 3, and so on.
    migrations: Sequence[Script] = ()
    # Four letters by which the file is told from other programs' databases.
    mark: bytes = b""
    # With a write-ahead log, readers and the writer never wait for each other.
    write_ahead: bool = False
    # Whether a commit survives a power cut, which costs a flush. All survive a killed process.
    flushes: bool = True
    # Whether a writer shuts out all other processes until it closes the store.
    exclusive: bool = False

    @property
    def version(self) -> int:
        return len(self.migrations) + 1


class Database(sqlite3.Connection):
    """A connection that can change its file only within `writing`."""

    # With a write-ahead log: the folder that writers lock in turn.
    turnstile: Path | None = None
    read_only = False

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, all or nothing. Within another, it is part of that one."""
        if self.in_transaction:
            yield
            return
        with _in_turn(self.turnstile):
            self.execute(f"PRAGMA query_only = {self.read_only}")
            try:
                # Taking SQLite's lock first makes writers queue; taking it later can fail at once.
                self.execute("BEGIN IMMEDIATE")
                with self:
                    yield
            finally:
                self.execute("PRAGMA query_only = True")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every query within sees one state of the file, whatever others commit meanwhile."""
        self.execute("SAVEPOINT snapshot")
        try:
            yield
        finally:
            if self.in_transaction:
                self.execute("RELEASE snapshot")

    def pragma(self, name: str) -> int:
        return int(self.execute(f"PRAGMA {name}").fetchone()[0])


@contextmanager
def opened(path: Path, form: Format, access: Access = "read") -> Iterator[Database]:
    """`connect` for one block, within which SQLite's errors become messages too."""
    with closing(connect(path, form, access)) as database, _explained(path, form):
        yield database


def connect(path: Path, form: Format, access: Access = "read") -> Database:
    """The caller closes it. Reading leaves the file as it is, and works in a read-only folder."""
    if access != "create" and not os.path.isfile(path):  # noqa: PTH113 - takes too long a name
        raise UsageError(f"There is no {form.noun} at {path}.")
    if access != "read":
        claim_folder(path.parent)
    with _explained(path, form), ExitStack() as on_failure:
        database = on_failure.enter_context(closing(_connection(path, form, access)))
        version = _version(database, path, form, may_be_empty=access == "create")
        if version < form.version:
            if access == "read":
                database = _private_copy(database)
                on_failure.callback(database.close)
            try:
                _migrate(database, form)
            except (ValueError, LookupError, TypeError, zlib.error) as error:
                raise damaged(path, "what it holds cannot be read") from error
        database.read_only = access == "read"
        on_failure.pop_all()
    return database


def damaged(path: Path, cause: object) -> WorkError:
    return WorkError(f"{path} is damaged: {cause}. Restore it from a copy, or start afresh.")


@contextmanager
def _in_turn(folder: Path | None) -> Iterator[None]:
    """Hold the lock on a store's folder, which ends with its process however that ends.

    SQLite before 3.51.3 can corrupt a file if one connection commits while another folds the
    write-ahead log into it (the "WAL-reset bug"). Folding is the end of a commit, but lies outside
    SQLite's own write lock. This lock covers both. The only other folding is by the last
    connection to close, which has the file to itself.
    """
    with ExitStack() as stack:
        if folder:
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            fcntl.flock(handle, fcntl.LOCK_EX)
            stack.callback(fcntl.flock, handle, fcntl.LOCK_UN)
        yield


@contextmanager
def _explained(path: Path, form: Format) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_NOTADB:
            raise UsageError(f"{path} is not a {form.noun}, or is damaged: {error}.") from error
        if code == sqlite3.SQLITE_BUSY and form.exclusive:
            raise UsageError(f"Another process is using {path}. Stop it first.") from error
        # SQLite reports a full disk, a lock or a wrong query by a subclass.
        if type(error) is sqlite3.DatabaseError or "decode to UTF-8" in str(error):
            raise damaged(path, error) from error
        kind = UsageError if code == sqlite3.SQLITE_CANTOPEN else WorkError
        raise kind(f"Cannot use {path} as a {form.noun}: {error}.") from error


def _connection(path: Path, form: Format, access: Access) -> Database:
    database = sqlite3.connect(
        f"{path.absolute().as_uri()}?{_mode(path, form, access)}",
        timeout=0 if form.exclusive else _LOCK_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Database,
        uri=True,
    )
    database.turnstile = path.resolve().parent if form.write_ahead else None
    if form.exclusive and access != "read":
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
    database.execute(f"PRAGMA synchronous = {'FULL' if form.flushes else 'NORMAL'}")
    database.execute("PRAGMA query_only = True")
    return database


def _mode(path: Path, form: Format, access: Access) -> str:
    if access != "read":
        return "mode=rwc" if access == "create" else "mode=rw"
    # The last connection that may write would fold the log of a killed writer into the file.
    if Path(f"{path}-wal").exists():
        return "mode=ro"
    if form.write_ahead and not os.access(path.parent, os.W_OK):
        return "immutable=1"
    # Only a connection that may write undoes a half-written commit and clears away side files.
    return "mode=rw"


def _version(database: Database, path: Path, form: Format, *, may_be_empty: bool) -> int:
    """The version of a file that is whole and has this format. An empty one has 0."""
    with database.snapshot():
        if not database.execute("SELECT 1 FROM sqlite_master").fetchall():
            if may_be_empty:
                return 0
            raise UsageError(f"{path} is empty: it holds no {form.noun}.")
        version = database.pragma("user_version")
        if version < 1 or database.pragma("application_id") != int.from_bytes(form.mark):
            raise UsageError(f"{path} is some other database, and not a {form.noun}.")
        if version > form.version:
            raise UsageError(
                f"{path} has format {version}, from a newer openevolve-lite. Upgrade to use it."
            )
        found = path.stat()
        if _found_whole.get(path.resolve()) != (found.st_size, found.st_mtime_ns):
            if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise damaged(path, "it fails SQLite's own check")
            _found_whole[path.resolve()] = (found.st_size, found.st_mtime_ns)
        # SQLite fills a page that was cut short with zeros, and may find nothing wrong with it.
        if found.st_size % database.pragma("page_size"):
            raise damaged(path, "it ends in the middle of a page")
    return version


def _private_copy(database: Database) -> Database:
    """In a temporary file that SQLite removes. The original is closed."""
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False, factory=Database)
    with closing(database):
        database.backup(copy)
    return copy


def _migrate(database: Database, form: Format) -> None:
    if database.turnstile:
        with _in_turn(database.turnstile):
            database.executescript("PRAGMA query_only = False; PRAGMA journal_mode = WAL")
    with database.writing():
        # Read under the lock, as another process may have got here first.
        version = database.pragma("user_version")
        for script in form.migrations[version - 1 :] if version else [form.tables]:
            for step in script:
                database.execute(step) if isinstance(step, str) else step(database)
        database.execute(f"PRAGMA application_id = {int.from_bytes(form.mark)}")
        database.execute(f"PRAGMA user_version = {form.version}")
