"""The tables of a run's file, and how one of an earlier format is read and brought up to date."""

import sqlite3
from typing import Any

VERSION = 2

# Long texts come last, so that SQLite need not read through them for the other columns.
_TABLES = {
    "facts": "name TEXT PRIMARY KEY, json TEXT NOT NULL",
    "steps": """
        id INTEGER PRIMARY KEY, iteration INTEGER NOT NULL, island INTEGER NOT NULL,
        parent INTEGER, mates TEXT NOT NULL, mutator TEXT NOT NULL, detail TEXT NOT NULL,
        score REAL, error_kind TEXT, error TEXT, attempts INTEGER NOT NULL, leader INTEGER,
        leader_score REAL, lines INTEGER, drafts INTEGER NOT NULL DEFAULT 0, variant_of INTEGER,
        note TEXT NOT NULL DEFAULT '', code TEXT
    """,
    "evaluations": """
        program INTEGER NOT NULL, round INTEGER NOT NULL, step INTEGER NOT NULL,
        score REAL NOT NULL, result BLOB NOT NULL, PRIMARY KEY (program, round)
    """,
    "calls": """
        plan INTEGER, step INTEGER, attempt INTEGER NOT NULL, model TEXT NOT NULL,
        served_by TEXT NOT NULL, finish_reason TEXT, prompt_tokens INTEGER NOT NULL,
        completion_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL DEFAULT 0,
        cache_write_tokens INTEGER NOT NULL DEFAULT 0, cost REAL, repairs TEXT, refusal TEXT,
        text TEXT, system TEXT NOT NULL, prompt TEXT NOT NULL, UNIQUE (plan, attempt)
    """,
    "checkpoints": "iteration INTEGER PRIMARY KEY, state BLOB NOT NULL",
}
_INDEXES = (
    "CREATE INDEX children ON steps (parent)",
    "CREATE INDEX calls_by_step ON calls (step)",
    "CREATE INDEX spending ON calls (plan, prompt_tokens, completion_tokens, cost)",
)
# The columns that format 1 lacks or fills otherwise, with their values. Each plan was one step.
_CHANGED = {
    "steps": {"lines": "NULL", "drafts": "0", "variant_of": "NULL", "note": "''"},
    "calls": {
        "plan": "step",
        # A reply had its step's number even before that step was committed.
        "step": "CASE WHEN step <= (SELECT max(id) FROM main.steps) THEN step END",
        "cached_tokens": "0",
        "cache_write_tokens": "0",
        "repairs": "NULL",
    },
}


def create(database: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        database.execute(f"CREATE TABLE {table} ({columns})")
    _finish(database)


def disguise(database: sqlite3.Connection) -> None:
    """Let a file of format 1 read as the present format. The views live in this connection only."""
    for table in _CHANGED:
        columns = ", ".join(f"{value} AS {name}" for name, value in _converted(database, table))
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT {columns} FROM main.{table}")


def migrate(database: sqlite3.Connection) -> None:
    """Rewrite a file of format 1, in one transaction."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        for table in _CHANGED:
            names, values = map(", ".join, zip(*_converted(database, table), strict=True))
            database.execute(f"ALTER TABLE {table} RENAME TO earlier")
            database.execute(f"CREATE TABLE {table} ({_TABLES[table]})")
            database.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM earlier")
            database.execute("DROP TABLE earlier")
        _finish(database)


def _converted(database: sqlite3.Connection, table: str) -> list[tuple[str, str]]:
    """Each present column's name, with the SQL that gives its value in a table of format 1."""
    kept = {row[1]: row[1] for row in database.execute(f"PRAGMA main.table_info({table})")}
    return list((kept | _CHANGED[table]).items())


def _finish(database: sqlite3.Connection) -> None:
    for index in _INDEXES:
        database.execute(index)
    database.execute(f"PRAGMA user_version = {VERSION}")


def present_state(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored state under today's names. Checkpoints of format 1 stay as they were written."""
    if "planned" in stored:
        return stored
    for plan in stored["pending"]:
        _rename(plan, step="number", rounds="trials", trial="sample", trial_scores="sample_scores")
        for gap in plan["gaps"]:
            _rename(gap, round="trial")
    for island in stored["islands"]:
        if tuning := island["tuning"]:
            tuning["trials"] = [tuning.pop("round")]
    return stored | {"planned": stored["committed"] + len(stored["pending"])}


def present_question(stored: dict[str, Any]) -> dict[str, Any]:
    return {"plan" if name == "step" else name: value for name, value in stored.items()}


def _rename(values: dict[str, Any], **names: str) -> None:
    for old, new in names.items():
        values[new] = values.pop(old)
