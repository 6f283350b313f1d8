"""Finds damage in an SQLite file before anything is read from it or added to it."""

import sqlite3
from pathlib import Path

from openevolve_lite.errors import WorkError


def damaged(path: Path, cause: object) -> WorkError:
    return WorkError(f"{path} is damaged: {cause}. Restore it from a copy, or start afresh.")


def require_whole(connection: sqlite3.Connection, path: Path) -> None:
    if cause := damage(connection, path.stat().st_size):
        raise damaged(path, cause)


def damage(connection: sqlite3.Connection, size: int) -> str | None:
    """What is wrong with a database file of this size, if anything. It reads the whole file.

    A file that is no database at all raises SQLite's own error.
    """
    try:
        [[verdict]] = connection.execute("PRAGMA quick_check(1)")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
            raise
        verdict = str(error)
    if verdict != "ok":
        return "it fails SQLite's own check"
    # SQLite fills a page that was cut short with zeros, and may find nothing wrong with it.
    [[page]] = connection.execute("PRAGMA page_size")
    return "it ends in the middle of a page" if size % page else None
