"""The tables of a run's file, and the migrations from its earlier formats."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from openevolve_lite.disk.database import Database, Format
from openevolve_lite.programs.size import size_of
from openevolve_lite.search.evaluating import results, sources

Json = dict[str, Any]

# `steps.Outcome` and `rows` explain the columns. Long texts come last, so that SQLite need not read
# through them for the others.
_STEPS = """CREATE TABLE steps (
    id INTEGER PRIMARY KEY, iteration INTEGER NOT NULL, island INTEGER NOT NULL,
    parent INTEGER, mates TEXT NOT NULL, mutator TEXT NOT NULL, detail TEXT NOT NULL,
    score REAL, error_kind TEXT, error TEXT, attempts INTEGER NOT NULL, leader INTEGER,
    leader_score REAL, lines INTEGER, drafts INTEGER NOT NULL DEFAULT 0, variant_of INTEGER,
    idea TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', code TEXT)"""
_CALLS = """CREATE TABLE calls (
    plan INTEGER, step INTEGER, attempt INTEGER NOT NULL, model TEXT NOT NULL,
    served_by TEXT NOT NULL, finish_reason TEXT, prompt_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL, cached_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_tokens INTEGER NOT NULL DEFAULT 0, cost REAL, repairs TEXT, refusal TEXT,
    text TEXT, system TEXT NOT NULL, prompt TEXT NOT NULL, UNIQUE (plan, attempt))"""
_OTHERS = (
    # The run's `config`, `evaluator`, `seeds`, `versions`, `state`, `summary` and more.
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    # `round` is the trial's number. Both kinds of BLOB are JSON, compressed by zlib.
    """CREATE TABLE evaluations (
    program INTEGER NOT NULL, round INTEGER NOT NULL, step INTEGER NOT NULL,
    score REAL NOT NULL, result BLOB NOT NULL, PRIMARY KEY (program, round))""",
    "CREATE TABLE checkpoints (iteration INTEGER PRIMARY KEY, state BLOB NOT NULL)",
)
_INDEXES = (
    "CREATE INDEX IF NOT EXISTS children ON steps (parent)",
    "CREATE INDEX IF NOT EXISTS calls_by_step ON calls (step)",
    "CREATE INDEX IF NOT EXISTS spending ON calls (plan, prompt_tokens, completion_tokens, cost)",
)


def _to_2(database: Database) -> None:
    """In format 1 each plan was one step."""
    _redefine(database, "calls", _CALLS)
    # A reply had its step's number even before that step was committed.
    database.execute("UPDATE calls SET plan = step, step = (SELECT id FROM steps WHERE id = step)")
    _edit(database, "question", lambda question: _rename(question, step="plan"))


def _to_3(database: Database) -> None:
    """Format 2 did not know its evaluator's task, and let an axis that no result had count as 0."""
    path, suffix = (
        _fact(database, "config")["evaluator"]["file"],
        _fact(database, "evaluator")["suffix"],
    )
    _redefine(database, "steps", _STEPS)
    database.execute(
        "UPDATE steps SET idea = coalesce(json_extract(note, '$.idea'), '') WHERE json_valid(note)"
    )
    database.create_function("lines_of", 1, lambda code: size_of(code, suffix).lines)
    database.execute(
        "UPDATE steps SET lines = lines_of(code) WHERE lines IS NULL AND code NOT NULL"
    )
    _edit(
        database,
        "evaluator",
        lambda it: it.update(task=sources.read(Path(path), it["source"]).task),
    )
    sql = "SELECT result FROM evaluations JOIN steps ON id = step WHERE parent IS NULL"
    initial = [json.loads(zlib.decompress(packed)) for [packed] in database.execute(sql)]

    def drop_missing_axes(config: Json) -> None:
        config["database"]["feature_dimensions"] = [
            axis
            for axis in config["database"]["feature_dimensions"]
            if axis in results.BUILT_IN_AXES
            or all(results.is_number((it["artifacts"] | it["metrics"]).get(axis)) for it in initial)
        ]

    _edit(database, "config", drop_missing_axes)
    _edit(database, "state", _update_state)
    for iteration, packed in database.execute("SELECT * FROM checkpoints").fetchall():
        _update_state(state := json.loads(zlib.decompress(packed)))
        row = (iteration, zlib.compress(json.dumps(state).encode(), 1))
        database.execute("REPLACE INTO checkpoints VALUES (?, ?)", row)


def _update_state(state: Json) -> None:
    # A file of format 2 may have checkpoints that are still as format 1 wrote them.
    if "planned" not in state:
        state["planned"] = state["committed"] + len(state["pending"])
        for plan in state["pending"]:
            _rename(plan, step="number", rounds="trials")
            for gap in plan["gaps"]:
                _rename(gap, round="trial")
    # Polishing is gone, and a tuning was planned sample by sample. Neither has been paid for.
    state["pending"] = [it for it in state["pending"] if it["kind"] not in ("polish", "tune")]
    played = [trial for plan in state["pending"] for trial in plan["trials"]]
    state["newest_trial"] = max([state.get("newest_trial", 0), *played])
    state["opened_at"] = state["planned_iterations"]


def _redefine(database: Database, table: str, definition: str) -> None:
    """Give a table further columns, in their proper places. It loses its indexes."""
    columns = ", ".join(row[1] for row in database.execute(f"PRAGMA table_info({table})"))
    database.execute(f"ALTER TABLE {table} RENAME TO earlier")
    database.execute(definition)
    database.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM earlier")
    database.execute("DROP TABLE earlier")


def _fact(database: Database, name: str) -> Any:
    row = database.execute("SELECT json FROM facts WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def _edit(database: Database, name: str, change: Callable[[Json], None]) -> None:
    if value := _fact(database, name):
        change(value)
        database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))


def _rename(values: Json, **names: str) -> None:
    for old, new in names.items():
        if old in values:
            values[new] = values.pop(old)


RUN = Format(
    "run",
    tables=(_STEPS, _CALLS, *_OTHERS, *_INDEXES),
    migrations=((_to_2,), (_to_3, *_INDEXES)),
    write_ahead=True,
    flushes=False,
)
