"""A run's SQLite file, which is the whole truth about it. docs/how-to/runs.md has the format."""

import dataclasses
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm import Reply
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.steps import Evaluation, Outcome, Plan

FORMAT_VERSION = 1
FILE = "run.sqlite"

_SCHEMA = f"""
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, iteration INTEGER NOT NULL, island INTEGER NOT NULL, parent INTEGER,
    mates TEXT NOT NULL, mutator TEXT NOT NULL, detail TEXT NOT NULL, score REAL, error_kind TEXT,
    error TEXT, attempts INTEGER NOT NULL, leader INTEGER, leader_score REAL, code TEXT
);
CREATE INDEX children ON steps (parent);
CREATE TABLE evaluations (
    program INTEGER NOT NULL, round INTEGER NOT NULL, step INTEGER NOT NULL, score REAL NOT NULL,
    result BLOB NOT NULL, PRIMARY KEY (program, round)
);
CREATE TABLE calls (
    step INTEGER NOT NULL, attempt INTEGER NOT NULL, model TEXT NOT NULL, served_by TEXT NOT NULL,
    finish_reason TEXT, prompt_tokens INTEGER NOT NULL, completion_tokens INTEGER NOT NULL,
    cost REAL, refusal TEXT, text TEXT, system TEXT NOT NULL, prompt TEXT NOT NULL,
    PRIMARY KEY (step, attempt)
);
CREATE TABLE checkpoints (iteration INTEGER PRIMARY KEY, state BLOB NOT NULL);
"""


@dataclasses.dataclass(frozen=True)
class Question:
    """What a step asks a model. Its attempt 1 asks for the repair of `error`."""

    step: int
    attempt: int
    system: str
    prompt: str
    error: str | None = None


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """One writer at a time. The lock is SQLite's, so it ends with its process on every system."""
    if not os.access(folder, os.W_OK):
        raise UsageError(f"Cannot write to {folder}. Change its permissions, or work on a copy.")
    with closing(sqlite3.connect(folder / "run.lock", timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UsageError(f"Another process is running {folder}. Stop it first.") from error
        yield


@contextmanager
def creating(folder: Path) -> Iterator["Store"]:
    """The file gets its name only when it is complete."""
    if (folder / FILE).exists():
        raise UsageError(f"{folder} already holds a run. Resume it, or choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    draft = folder / f".{FILE}.draft"
    with exclusive(folder):
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(_SCHEMA)
            yield Store(database)
            database.commit()
            database.execute("PRAGMA journal_mode = WAL")
        draft.replace(folder / FILE)


@contextmanager
def opened(folder: Path) -> Iterator["Store"]:
    path = folder / FILE
    if not path.is_file():
        raise UsageError(f"{folder} is not a run: it has no {FILE}. `evolve` starts one.")
    # A reader must write beside the file too, unless it promises that nothing changes it.
    frozen = not os.access(folder, os.W_OK) and not (folder / f"{FILE}-wal").exists()
    uri = f"{path.absolute().as_uri()}?immutable={frozen:d}"
    try:
        with closing(
            sqlite3.connect(uri, timeout=60, check_same_thread=False, uri=True)
        ) as database:
            [[version]] = database.execute("PRAGMA user_version")
            if not version:
                raise UsageError(f"{path} is empty, or was written by another program.")
            if version != FORMAT_VERSION:
                raise UsageError(
                    f"{path} has format {version}, and this release reads format "
                    f"{FORMAT_VERSION}. Upgrade openevolve-lite."
                )
            # A killed process loses nothing this way; a power cut may lose the last steps.
            database.execute("PRAGMA synchronous = NORMAL")
            yield Store(database)
    except sqlite3.DatabaseError as error:
        raise WorkError(f"Cannot use {path}: {error}.") from error


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.row_factory = sqlite3.Row

    def query(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._database.execute(sql, parameters)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every query within sees the same steps, although another process may commit more."""
        self.query("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self.query("RELEASE snapshot")

    def _insert(self, table: str, row: Mapping[str, object], clash: str = "ABORT") -> None:
        marks = ", ".join("?" * len(row))
        self.query(
            f"INSERT OR {clash} INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values()
        )

    def fact(self, name: str) -> Any:
        row = self.query("SELECT json FROM facts WHERE name = ?", name).fetchone()
        return json.loads(row["json"]) if row else None

    def set_facts(self, **facts: object) -> None:
        with self._database:
            for name, value in facts.items():
                text = json.dumps(value, allow_nan=False)
                self._insert("facts", {"name": name, "json": text}, "REPLACE")

    def state(self) -> State:
        return State.model_validate(self.fact("state"))

    def code(self, program: int) -> str:
        [[code]] = self.query("SELECT code FROM steps WHERE id = ?", program)
        return str(code)

    def error(self, step: int) -> str | None:
        [[error]] = self.query("SELECT error_kind || ': ' || error FROM steps WHERE id = ?", step)
        return str(error) if error else None

    def evaluations(self, program: int, horizon: int, latest: int) -> tuple[Evaluation, ...]:
        """A program's latest rounds, as they were known at step `horizon`."""
        rows = self.query(
            "SELECT round, score, result FROM evaluations WHERE program = ? AND step <= ? "
            "ORDER BY round DESC LIMIT ?",
            *(program, horizon, latest),
        )
        return tuple(Evaluation(*row) for row in rows)[::-1]

    def evaluation(self, program: int, round: int) -> Evaluation:
        sql = "SELECT round, score, result FROM evaluations WHERE program = ? AND round = ?"
        return Evaluation(*self.query(sql, program, round).fetchone())

    def reply(self, step: int, attempt: int) -> Reply | None:
        names = ", ".join(field.name for field in dataclasses.fields(Reply))
        sql = f"SELECT {names} FROM calls WHERE step = ? AND attempt = ?"
        row = self.query(sql, step, attempt).fetchone()
        return Reply(*row) if row else None

    def add_call(self, question: Question, reply: Reply, cost: float | None) -> None:
        call = {name: getattr(question, name) for name in ("step", "attempt", "system", "prompt")}
        with self._database:
            self._insert("calls", call | vars(reply) | {"cost": cost})

    def usage(self, first: int, last: int) -> tuple[int, float]:
        """The tokens and the cost of these steps' calls."""
        [[tokens, cost]] = self.query(
            "SELECT total(prompt_tokens + completion_tokens), total(cost) FROM calls "
            "WHERE step BETWEEN ? AND ?",
            *(first, last),
        )
        return int(tokens), cost

    def commit(
        self,
        plan: Plan,
        outcome: Outcome,
        state: State,
        leader: tuple[int, float] | tuple[None, None],
        checkpoint: bool,
    ) -> None:
        step = {
            "id": plan.step,
            "iteration": plan.iteration,
            "island": plan.island,
            "parent": plan.parent,
            "mates": json.dumps(plan.mates),
            "mutator": outcome.mutator,
            "detail": outcome.detail,
            "score": outcome.score,
            "error_kind": outcome.error_kind,
            "error": outcome.error,
            "attempts": outcome.attempts,
            "leader": leader[0],
            "leader_score": leader[1],
            "code": None if plan.kind == "rescore" else outcome.code,
        }
        text = state.model_dump_json()
        with self._database:
            self._insert("steps", step)
            for each in outcome.evaluations:
                place = {"program": plan.program, "round": each.round, "step": plan.step}
                self._insert(
                    "evaluations", place | {"score": each.score, "result": each.packed}, "IGNORE"
                )
            self._insert("facts", {"name": "state", "json": text}, "REPLACE")
            if checkpoint:
                packed = zlib.compress(text.encode(), 1)
                self._insert("checkpoints", {"iteration": plan.iteration, "state": packed})

    def checkpoint(self, iteration: int) -> dict[str, Any]:
        """The state that was saved at this iteration."""
        saved = self.query(
            "SELECT state FROM checkpoints WHERE iteration = ?", iteration
        ).fetchone()
        if not saved:
            sql = "SELECT iteration FROM checkpoints ORDER BY abs(iteration - ?) LIMIT 3"
            near = ", ".join(map(str, sorted(row[0] for row in self.query(sql, iteration))))
            raise UsageError(f"There is no checkpoint {iteration}. The nearest: {near or 'none'}.")
        return dict(json.loads(zlib.decompress(saved["state"])))

    def branch_into(self, branch: "Store", state: dict[str, Any]) -> None:
        """Copy the run as it was at a checkpoint."""
        for table, column, last in (
            ("steps", "id", state["committed"]),
            ("evaluations", "step", state["committed"]),
            ("calls", "step", state["committed"]),
            ("checkpoints", "iteration", state["iterations"]),
        ):
            for row in self.query(f"SELECT * FROM {table} WHERE {column} <= ?", last):
                branch._insert(table, dict(row))
        kept = ("config", "evaluator", "seeds", "templates", "versions")
        branch.set_facts(state=state, **{name: self.fact(name) for name in kept})
