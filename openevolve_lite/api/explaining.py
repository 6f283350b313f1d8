"""`explain`."""

from dataclasses import dataclass, field
from typing import Any, Literal

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked
from openevolve_lite.api.inputs import ConfigLike, OnUpdate, PlayerLike
from openevolve_lite.api.results import _frame, log
from openevolve_lite.api.scoring import _subject
from openevolve_lite.commands.explain import explain_subject
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.explaining.findings import (
    BestResponse,
    Check,
    Condition,
    Part,
    WorstOpponent,
)

_COLUMNS = {"parts": list(Part.model_fields), "conditions": list(Condition.model_fields)}


@dataclass(frozen=True)
class ExplanationResult:
    name: str
    score: float
    standard_error: float | None
    parts: list[Part] = field(repr=False)
    conditions: list[Condition] = field(repr=False)
    best_response: BestResponse | None = field(repr=False)
    against_itself: float | None
    worst_opponent: WorstOpponent | None
    checks: list[Check]
    # All that `explain --json` prints.
    details: dict[str, Any] = field(repr=False)

    def to_frame(self, table: Literal["parts", "conditions", "best_response"] = "parts") -> Any:
        """A pandas DataFrame, with a row for each part, each condition or each turn."""
        if table == "best_response":
            best = self.best_response
            turns = enumerate(zip(best.moves, best.replies, strict=True) if best else (), 1)
            rows = [{"turn": at, "move": move, "reply": reply} for at, (move, reply) in turns]
            return _frame(rows).reindex(columns=["turn", "move", "reply"])
        if not (columns := _COLUMNS.get(table)):
            raise UsageError(f"There is no table {table}. Give parts, conditions or best_response.")
        return _frame(self.details[table]).reindex(columns=columns)


@checked
def explain(
    program: PlayerLike, config: ConfigLike = None, *, seed: int = 0, progress: OnUpdate = None
) -> ExplanationResult:
    """Explain a player or a run's winner, as the `explain` command does."""
    advance = inputs.advance_of(progress)
    found = explain_subject(_subject(program, config), seed, advance, log.warning)
    shared = ExplanationResult.__dataclass_fields__.keys() - {"details"}
    fields = {name: getattr(found, name) for name in shared}
    return ExplanationResult(**fields, details=found.model_dump())
