"""Every query that reads a run."""

import dataclasses
import functools
import json
import sqlite3
import sys
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, Literal

from openevolve_lite.disk.database import Database
from openevolve_lite.errors import UsageError
from openevolve_lite.llm import Reply
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.steps import RESCORE, Question, TrialEvaluation
from openevolve_lite.search.store.rows import CallRow, Charge, StepRow
from openevolve_lite.search.summary import Summary


def _columns(row: Any) -> str:
    return ", ".join(field.name for field in dataclasses.fields(row))


def _state(stored: Any) -> State:
    try:
        return State.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        raise sqlite3.DatabaseError("its state cannot be read") from error


class StoreReader:
    def __init__(self, database: Database) -> None:
        self._database = database
        database.row_factory = sqlite3.Row
        self.snapshot = database.snapshot

    @functools.cached_property
    def first_trial(self) -> int:
        """Scores on earlier trials had another basis, and compare only with each other."""
        return self.state().first_trial

    def query(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._database.execute(sql, parameters)

    def fact(self, name: str) -> Any:
        row = self.query("SELECT json FROM facts WHERE name = ?", name).fetchone()
        try:
            return json.loads(row["json"]) if row else None
        except ValueError as error:
            raise sqlite3.DatabaseError(f"its {name} cannot be read") from error

    def state(self) -> State:
        return _state(self.fact("state"))

    def summary(self) -> Summary | None:
        """That of the latest closing. The run may have gone on since."""
        stored = self.fact("summary")
        return Summary.model_validate(stored) if stored else None

    def question(self) -> Question | None:
        """The latest that `ask` or `tell` has prepared."""
        stored = self.fact("question")
        return Question(**stored) if stored else None

    def open_question(self) -> Question | None:
        """That question, if it belongs to the next plan and has no reply yet."""
        question, pending = self.question(), self.state().pending
        if not question or not pending or question.plan != pending[0].number:
            return None
        return None if self.reply(question.plan, question.attempt) else question

    def checkpoint(self, iteration: int) -> State:
        sql = "SELECT state FROM checkpoints WHERE iteration = ?"
        if not (saved := self.query(sql, iteration).fetchone()):
            sql = "SELECT iteration FROM checkpoints ORDER BY abs(iteration - ?) LIMIT 3"
            near = ", ".join(map(str, sorted(row[0] for row in self.query(sql, iteration))))
            raise UsageError(f"There is no checkpoint {iteration}. The nearest: {near or 'none'}.")
        try:
            stored = json.loads(zlib.decompress(saved["state"]))
        except zlib.error as error:
            raise sqlite3.DatabaseError(f"its checkpoint {iteration} cannot be read") from error
        return _state(stored)

    # Programs

    def code(self, program: int) -> str:
        """Empty for a step that made no program."""
        [[code]] = self.query("SELECT coalesce(code, '') FROM steps WHERE id = ?", program)
        return str(code)

    def program(self, program: int, latest: int, horizon: int = sys.maxsize) -> Program:
        """With its `latest` trials, as they were known at step `horizon`."""
        [[code, lines]] = self.query("SELECT code, lines FROM steps WHERE id = ?", program)
        return Program(program, code or "", self.evaluations(program, horizon, latest), lines or 0)

    def evaluations(self, program: int, horizon: int, latest: int) -> tuple[TrialEvaluation, ...]:
        rows = self.query(
            "SELECT round, score, result FROM evaluations WHERE program = ? AND step <= ? "
            "ORDER BY round DESC LIMIT ?",
            *(program, horizon, latest),
        )
        found = [TrialEvaluation(*row) for row in rows][::-1]
        return tuple([each for each in found if each.trial >= self.first_trial] or found)

    def evaluation(self, program: int, trial: int) -> TrialEvaluation:
        sql = "SELECT round, score, result FROM evaluations WHERE program = ? AND round = ?"
        return TrialEvaluation(*self.query(sql, program, trial).fetchone())

    def scores(self) -> dict[int, dict[int, float]]:
        """By program and trial. A program that was scored again has only its new scores."""
        scores: dict[int, dict[int, float]] = defaultdict(dict)
        sql = "SELECT program, round, score FROM evaluations ORDER BY program, round"
        for program, trial, score in self.query(sql):
            scores[program][trial] = score
        return {
            program: {at: it for at, it in each.items() if at >= self.first_trial} or each
            for program, each in scores.items()
        }

    def sizes(self) -> dict[int, int]:
        """The lines of each program whose score still counts, and has not failed since."""
        sql = """
            SELECT id, lines FROM steps JOIN evaluations ON program = id WHERE round >= ?
            GROUP BY id HAVING min(step) > (
                SELECT coalesce(max(later.id), 0) FROM steps AS later
                WHERE later.parent = steps.id AND later.mutator = ? AND later.error_kind NOT NULL)
        """
        return dict(self.query(sql, self.first_trial, RESCORE).fetchall())

    def has_program(self, code: str) -> bool:
        """Whether the run holds this text, as a program or as one that a closing wrote out."""
        summary = self.summary()
        if summary and code in (summary.code, *(each.code for each in summary.front)):
            return True
        return bool(self.query("SELECT 1 FROM steps WHERE code = ? LIMIT 1", code).fetchone())

    # Steps

    def steps(self, after: int = 0) -> list[StepRow]:
        return self._steps("id > ? ORDER BY id", after)

    def step(self, step: int) -> StepRow:
        return self._steps("id = ?", step)[0]

    def children(
        self, parent: int, mutators: Collection[str], horizon: int, limit: int
    ) -> list[StepRow]:
        """The latest that these mutators had made of the parent at step `horizon`, newest first."""
        return self._steps(
            "parent = ? AND id <= ? AND mutator IN (SELECT value FROM json_each(?)) "
            "AND coalesce((SELECT max(round) FROM evaluations WHERE program = id) >= ?, True) "
            "ORDER BY id DESC LIMIT ?",
            *(parent, horizon, json.dumps(list(mutators)), self.first_trial, limit),
        )

    def notes(self, horizon: int, limit: int) -> list[StepRow]:
        """The latest steps with a note up to step `horizon`, of all islands, newest first."""
        return self._steps("id <= ? AND note != '' ORDER BY id DESC LIMIT ?", horizon, limit)

    def _steps(self, condition: str, *parameters: object) -> list[StepRow]:
        rows = self.query(f"SELECT {_columns(StepRow)} FROM steps WHERE {condition}", *parameters)
        return [StepRow(**{**row, "mates": json.loads(row["mates"])}) for row in rows]

    def tally(self, column: Literal["mutator", "error_kind"]) -> dict[str, int]:
        """How many steps have each value of a column, the commonest first."""
        sql = f"SELECT {column}, count(*) FROM steps WHERE {column} NOT NULL GROUP BY 1"
        return dict(self.query(f"{sql} ORDER BY 2 DESC, 1").fetchall())

    def total(self, column: Literal["attempts", "drafts"]) -> int:
        [[total]] = self.query(f"SELECT total({column}) FROM steps")
        return int(total)

    def export(self) -> Iterator[dict[str, Any]]:
        """Every step in order. A step that scored its parent again shows the parent's code."""
        sql = """
            SELECT step.iteration, step.id, step.parent, step.island, step.mutator, step.score,
                   step.error_kind || ': ' || step.error AS error,
                   CASE step.mutator WHEN ? THEN parent.code ELSE step.code END AS code,
                   nullif(step.detail, '') AS detail
            FROM steps AS step LEFT JOIN steps AS parent ON parent.id = step.parent ORDER BY step.id
        """
        return map(dict, self.query(sql, RESCORE))

    # Calls

    def reply(self, plan: int, attempt: int) -> Reply | None:
        sql = f"SELECT {_columns(Reply)} FROM calls WHERE plan = ? AND attempt = ?"
        row = self.query(sql, plan, attempt).fetchone()
        return Reply(*row) if row else None

    def calls(self, step: int) -> list[CallRow]:
        """The reply that made this step, and its repair if there was one."""
        sql = f"""
            SELECT {_columns(CallRow)} FROM calls
            WHERE step = (SELECT coalesce(variant_of, id) FROM steps WHERE id = ?) ORDER BY attempt
        """
        return [CallRow(*row) for row in self.query(sql, step)]

    def step_of(self, plan: int) -> int | None:
        """The first step that the replies for a plan have made. None while it has made none."""
        step: int | None = self.query(
            "SELECT min(step) FROM calls WHERE plan = ?", plan
        ).fetchone()[0]
        return step

    def open_calls(self, plan: int) -> list[CallRow]:
        """The replies for a plan that has made no step yet."""
        sql = f"SELECT {_columns(CallRow)} FROM calls WHERE plan = ? AND step IS NULL"
        return [CallRow(*row) for row in self.query(f"{sql} ORDER BY attempt", plan)]

    def charges(self) -> list[Charge]:
        sql = f"SELECT {_columns(Charge)} FROM calls ORDER BY plan, attempt"
        return [Charge(*row) for row in self.query(sql)]

    def usage(self, before: int = sys.maxsize) -> tuple[int, float | None]:
        """The tokens of the calls for plans before this one, and their cost if any has a price."""
        [[tokens, cost]] = self.query(
            "SELECT total(prompt_tokens + completion_tokens), sum(cost) FROM calls WHERE plan < ?",
            before,
        )
        return int(tokens), cost
