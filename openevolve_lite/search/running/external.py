"""`ask` and `tell`: the run goes on until it needs a reply, and stops there."""

import dataclasses
import sys
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import Reply
from openevolve_lite.search import history
from openevolve_lite.search.mutators.consulting import ExternalMutator
from openevolve_lite.search.mutators.llm.comparison import Comparison, compare
from openevolve_lite.search.mutators.llm.ideas import read_note
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew, started
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Question, Unanswered
from openevolve_lite.search.store import StepRow, Store


@dataclasses.dataclass(frozen=True)
class ChildResult:
    step: int
    # Its score less its parent's. None if it failed.
    gain: float | None
    error: str | None
    # What the reply said that it tries.
    idea: str


@dataclasses.dataclass(frozen=True)
class Verdict:
    """What came of a reply. `step`, `error` and `comparison` are those of its main child."""

    step: int
    parent: int | None
    error: str | None
    # The step is still open, and the next prompt asks for a repair.
    repair: bool
    comparison: Comparison | None
    best_program: int | None
    best_score: float | None
    iterations: int
    children: list[ChildResult]


async def ask(
    folder: Path, store: Store, config: SearchConfig, observer: Observer, crew: Crew
) -> Question:
    question = store.open_question() or await _next_question(folder, store, config, observer, crew)
    store.set_facts(question=vars(question), asked=[question.plan, question.attempt])
    return question


async def tell(
    folder: Path,
    store: Store,
    config: SearchConfig,
    observer: Observer,
    crew: Crew,
    text: str,
    author: str,
) -> Verdict:
    question, before = store.open_question(), store.state()
    if not question or store.fact("asked") != [question.plan, question.attempt]:
        raise UsageError(
            f"{folder} awaits no reply: its last prompt is answered, or the run has moved on. "
            "`ask` gives the next one."
        )
    store.add_call(question, Reply.estimated(author, question.system + question.prompt, text), None)
    following = await _next_question(folder, store, config, observer, crew)
    # The workers are warm now, so the next `ask` need not start any.
    store.set_facts(question=vars(following))

    step = before.committed + 1
    rows = [row for row in store.steps(after=before.committed) if step in (row.id, row.variant_of)]

    def program(number: int | None) -> Program:
        """As it was when the reply had been scored."""
        assert number
        return store.program(number, config.evaluator.seeds, step + len(rows) - 1)

    parent = program(before.pending[0].parent)
    mask = Mask.of(config.prompt, parent.latest.cases)

    def result(row: StepRow) -> ChildResult:
        idea = mask.text(note.idea) if (note := read_note(row.note)) else ""
        if row.score is None:
            return ChildResult(row.id, None, mask.text(f"{row.error_kind}: {row.error}"), idea)
        return ChildResult(row.id, program(row.id).lead_over(parent), None, idea)

    children = [result(row) for row in rows]
    error = children[0].error if children else mask.text(following.error or "")
    status = history.status(store)
    return Verdict(
        step,
        parent.id,
        error,
        not children,
        None if error else _masked(compare(program(step), parent), mask),
        status.best_program,
        status.best_score,
        status.iterations,
        children,
    )


def _masked(found: Comparison, mask: Mask) -> Comparison:
    changes = [dataclasses.replace(each, case=mask.label(each.case)) for each in found.changes]
    return dataclasses.replace(found, changes=changes)


async def _next_question(
    folder: Path, store: Store, config: SearchConfig, observer: Observer, crew: Crew
) -> Question:
    # Whoever replies decides when to stop, and should see the result of each earlier reply.
    limits = ("max_minutes", "max_tokens", "max_cost", "target_score", "early_stopping_patience")
    changes = {
        **dict.fromkeys(limits),
        "convergence_threshold": config.least_gain,
        "max_iterations": sys.maxsize,
        "mutator": ExternalMutator.name,
        "search": config.search.model_copy(update={"window": 1}),
    }
    config = config.model_copy(update=changes)
    try:
        async with started(folder, store, config, ExternalMutator, observer, crew) as loop:
            # Another mutator plans far ahead, with parents that would be out of date by their turn.
            loop.planner.withdraw(lambda plan: loop.begun_by(plan) is not None)
            reason = await loop.run()
    except Unanswered as stop:
        return stop.question
    raise AssertionError(f"a run without budgets stopped: {reason}")
