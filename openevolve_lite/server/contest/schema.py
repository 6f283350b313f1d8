"""A contest's SQLite file: its tables, its format's version, and opening it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.integrity import damaged, require_whole
from openevolve_lite.search.store import FILE as RUN_FILE
from openevolve_lite.server.contest.settings import ContestSettings

FILE = "contest.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"IPDc")
_LOCK_SECONDS = 30
_TABLES = (
    """CREATE TABLE contest (
        settings TEXT NOT NULL, organiser_hash TEXT, field INTEGER NOT NULL DEFAULT 1,
        board INTEGER NOT NULL DEFAULT 0, board_field INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE boards (id INTEGER PRIMARY KEY, board TEXT NOT NULL)",
    """CREATE TABLE entrants (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded_name TEXT NOT NULL UNIQUE,
        house INTEGER NOT NULL, token_hash TEXT UNIQUE, playing INTEGER REFERENCES uploads)""",
    """CREATE TABLE uploads (
        id INTEGER PRIMARY KEY, entrant INTEGER NOT NULL REFERENCES entrants,
        version INTEGER NOT NULL, time REAL NOT NULL, filename TEXT NOT NULL, digest TEXT NOT NULL,
        state TEXT NOT NULL, trial TEXT, kind TEXT NOT NULL, content BLOB NOT NULL,
        UNIQUE (entrant, version))""",
    "CREATE INDEX waiting_uploads ON uploads (id) WHERE state = 'waiting'",
    # A pair has one row, which counts only while its digests and terms are the present ones.
    """CREATE TABLE pairs (
        a TEXT NOT NULL, b TEXT NOT NULL, digest_a TEXT NOT NULL, digest_b TEXT NOT NULL,
        terms TEXT NOT NULL, showings TEXT NOT NULL, seconds REAL NOT NULL, games TEXT NOT NULL,
        turns BLOB NOT NULL, PRIMARY KEY (a, b))""",
    "CREATE INDEX pairs_by_b ON pairs (b)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


def connect(folder: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(folder / FILE, _LOCK_SECONDS, isolation_level=None)
    # An upload is on the disk before it is answered.
    connection.execute("PRAGMA synchronous = FULL")
    return connection


def prepare(folder: Path, *, create: bool) -> None:
    """Checks that the folder holds a contest that we can read, or with `create` starts one."""
    path = folder / FILE
    missing = UsageError(f"There is no contest in {folder}. `serve` or `invite` starts one.")
    try:
        if not path.exists():
            if not create:
                raise missing
            if holds_run(folder):
                raise UsageError(f"{folder} holds a run. Give the contest a folder of its own.")
            folder.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
        with closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as connection:
            require_whole(connection, path)
            if _is_empty(connection):
                if not create:
                    raise missing
                _create(connection)
            _check(connection, path)
    except (OSError, sqlite3.Error) as error:
        raise UsageError(f"Cannot keep a contest in {folder}: {error}.") from error


def holds_run(folder: Path) -> bool:
    return os.path.isfile(folder / RUN_FILE)  # noqa: PTH113 - Path's fails on too long a name


def _check(connection: sqlite3.Connection, path: Path) -> None:
    [[application]] = connection.execute("PRAGMA application_id")
    [[version]] = connection.execute("PRAGMA user_version")
    if application != _APPLICATION:
        raise UsageError(f"{path} is some other database. Give the contest a folder of its own.")
    if version > FORMAT:
        raise UsageError(f"{path} was written by a newer openevolve-lite. Upgrade to use it.")
    try:
        [[settings]] = connection.execute("SELECT settings FROM contest")
        ContestSettings.model_validate_json(settings)
    except ValueError as error:
        raise damaged(path, "its settings cannot be read") from error


def _is_empty(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_master").fetchall()


def _create(connection: sqlite3.Connection) -> None:
    # With a write-ahead log, pages are read while results are written.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        if _is_empty(connection):  # Another process may have got here first.
            for statement in _TABLES:
                connection.execute(statement)
            settings = ContestSettings().model_dump_json()
            connection.execute("INSERT INTO contest (settings) VALUES (?)", (settings,))
