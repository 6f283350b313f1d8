"""A person or an agent as the mutator: the run goes on until it needs a reply, and stops there."""

import dataclasses
import sys
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import Reply
from openevolve_lite.search import history, store
from openevolve_lite.search.mutators.llm.comparison import Comparison, compare
from openevolve_lite.search.running import engine
from openevolve_lite.search.running.jobs import Packed
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.store import Question


@dataclasses.dataclass(frozen=True)
class Verdict:
    """What came of a reply."""

    step: int
    parent: int | None
    error: str | None
    # The step is still open, and the next prompt asks for a repair.
    repair: bool
    comparison: Comparison | None
    best_program: int | None
    best_score: float | None
    iterations: int


class _Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


async def ask(
    folder: Path, config: SearchConfig, observer: engine.Observer, workers: int
) -> Question:
    with store.opened(folder) as database, store.exclusive(folder):
        question = _open_question(database) or await _next_question(
            folder, database, config, observer, workers
        )
        database.set_facts(question=vars(question), asked=[question.step, question.attempt])
        return question


async def tell(
    folder: Path,
    config: SearchConfig,
    observer: engine.Observer,
    workers: int,
    text: str,
    author: str,
) -> Verdict:
    with store.opened(folder) as database, store.exclusive(folder):
        question = _open_question(database)
        if not question or database.fact("asked") != [question.step, question.attempt]:
            raise UsageError(
                f"{folder} awaits no reply: its last prompt is answered, or the run has moved on. "
                "`ask` gives the next one."
            )
        parent = database.state().pending[0].parent
        assert parent
        database.add_call(question, Reply(author, text=text), None)
        following = await _next_question(folder, database, config, observer, workers)
        # The workers are warm now, so the next `ask` need not start any.
        database.set_facts(question=vars(following))

        def packed(program: int) -> Packed:
            return Packed("", database.evaluations(program, sys.maxsize, config.evaluator.seeds))

        repair = following.step == question.step
        error = following.error if repair else database.error(question.step)
        status = history.status(database)
        return Verdict(
            question.step,
            parent,
            error,
            repair,
            None if error else compare(packed(question.step), packed(parent)),
            status.best_program,
            status.best_score,
            status.iterations,
        )


def _open_question(database: store.Store) -> Question | None:
    stored = database.fact("question")
    if not stored or stored["step"] != database.state().committed + 1:
        return None
    return None if database.reply(stored["step"], stored["attempt"]) else Question(**stored)


async def _next_question(
    folder: Path,
    database: store.Store,
    config: SearchConfig,
    observer: engine.Observer,
    workers: int,
) -> Question:
    async def unanswered(question: Question) -> Reply:
        raise _Unanswered(question)

    state = database.state()
    _drop_stale_plans(state, database)
    database.set_facts(state=state.model_dump(mode="json"))
    # Whoever replies decides when to stop, and should see the result of each earlier reply.
    limits = ("max_minutes", "max_tokens", "max_cost", "target_score", "early_stopping_patience")
    unbounded = config.model_copy(
        update={
            **dict.fromkeys(limits),
            "max_iterations": sys.maxsize,
            "search": config.search.model_copy(update={"window": 1}),
        }
    )
    try:
        async with engine.started(
            folder, database, unbounded, observer, unanswered, workers, None
        ) as running:
            reason = await running.evolve()
    except _Unanswered as stop:
        return stop.question
    raise AssertionError(f"a run without budgets stopped: {reason}")


def _drop_stale_plans(state: State, database: store.Store) -> None:
    """Another mutator plans far ahead, with parents that would be out of date by their turn."""
    while sum(plan.is_iteration for plan in state.pending[:-1]):
        if database.reply(state.pending[-1].step, 0):
            return
        plan = state.pending.pop()
        state.planned_iterations = state.pending[-1].iteration
        tuning = state.islands[plan.island].tuning
        if tuning and plan.kind == "tune" and tuning.begun == plan.tuning:
            tuning.planned -= 1
