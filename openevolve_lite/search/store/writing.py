"""Every statement that changes a run. Each method is one transaction."""

import json
import zlib
from collections.abc import Mapping, Sequence

from openevolve_lite.llm import Reply
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.steps import Question, Step
from openevolve_lite.search.store.reading import StoreReader


class Store(StoreReader):
    def set_facts(self, **facts: object) -> None:
        with self._database.writing():
            for name, value in facts.items():
                text = json.dumps(value, allow_nan=False)
                self._insert("facts", {"name": name, "json": text}, "REPLACE")

    def add_call(self, question: Question, reply: Reply, cost: float | None) -> None:
        """Store a reply as soon as it arrives, so that it is never paid for twice."""
        asked = {name: getattr(question, name) for name in ("plan", "attempt", "system", "prompt")}
        with self._database.writing():
            self._insert("calls", asked | vars(reply) | {"cost": cost, "repairs": question.error})

    def commit(self, steps: Sequence[Step], state: State, checkpoint: bool = False) -> None:
        """Store the steps of one plan, with the planner's state after them."""
        text, self.first_trial = state.model_dump_json(), state.first_trial
        with self._database.writing():
            for step in steps:
                is_variant = step is not steps[0] and step.plan.is_iteration
                self._insert_step(step, steps[0].id if is_variant else None)
            for step in steps[:1]:
                self.query("UPDATE calls SET step = ? WHERE plan = ?", step.id, step.plan.number)
            self._insert("facts", {"name": "state", "json": text}, "REPLACE")
            if checkpoint:
                packed = zlib.compress(text.encode(), 1)
                self._insert("checkpoints", {"iteration": state.iterations, "state": packed})

    def copy_from(self, source: StoreReader, state: State) -> None:
        """While being created, become the other run as it was in this state."""
        facts = ("config", "written", "evaluator", "seeds", "templates", "versions", "sandbox_gaps")
        for table, column, last in (
            ("steps", "id", state.committed),
            ("evaluations", "step", state.committed),
            ("calls", "step", state.committed),
            ("checkpoints", "iteration", state.iterations),
        ):
            for row in source.query(f"SELECT * FROM {table} WHERE {column} <= ?", last):
                self._insert(table, dict(row))
        self.set_facts(state=state.model_dump(), **{name: source.fact(name) for name in facts})

    def _insert_step(self, step: Step, variant_of: int | None) -> None:
        plan, outcome = step.plan, step.outcome
        row = {
            "id": step.id,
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
            "leader": step.leader,
            "leader_score": step.leader_score,
            "lines": outcome.lines,
            "drafts": outcome.drafts,
            "variant_of": variant_of,
            "idea": outcome.idea,
            "note": outcome.note,
            "code": outcome.code if step.program == step.id else None,
        }
        self._insert("steps", row)
        for each in outcome.evaluations:
            place = {"program": step.program, "round": each.trial, "step": step.id}
            found = {"score": each.score, "result": each.packed}
            self._insert("evaluations", place | found, "IGNORE")

    def _insert(self, table: str, row: Mapping[str, object], clash: str = "ABORT") -> None:
        marks = ", ".join("?" * len(row))
        self.query(
            f"INSERT OR {clash} INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values()
        )
