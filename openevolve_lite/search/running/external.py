"""`ask`, `tell` and `try`: the run goes on until it needs a reply, and stops there."""

import re
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from openevolve_lite.disk import scratch
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm import Reply
from openevolve_lite.llm.failures import excuse_in
from openevolve_lite.search import history
from openevolve_lite.search.mutators.consulting import ExternalMutator
from openevolve_lite.search.mutators.llm.ideas import read_note
from openevolve_lite.search.mutators.llm.material import Material
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.mutators.llm.verdict import ScoredVariant, Verdict
from openevolve_lite.search.running.loop import Loop
from openevolve_lite.search.running.observer import Observer, RunProgress
from openevolve_lite.search.running.start import Crew, started
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan, Question, Unanswered
from openevolve_lite.search.store import StepRow, Store, copied, locked

_MARKS_A_REPLY = re.compile(r"^(```|<{4,9} ?SEARCH)", re.MULTILINE)


@dataclass(frozen=True)
class Aftermath:
    """Where a reply has left the run."""

    # The step is still open, and the next prompt asks for a repair.
    repair: bool
    best_program: int | None
    best_score: float | None
    iterations: int


class Trace(NamedTuple):
    """One case on the latest trial, under the label that prompts give it."""

    case: str
    parent_score: float
    parent: str
    # None and empty if the draft failed.
    draft_score: float | None
    draft: str


class _Unprompted(ExternalMutator):
    """Stops the run where it needs a reply, without the simulations that go into a prompt."""

    async def _question(self, plan: Plan, material: Material) -> Question:
        return Question(plan.number, 0, "", "")


@dataclass
class Session:
    """One command's work on a run that a person or an agent answers."""

    folder: Path
    store: Store
    config: SearchConfig
    observer: Observer
    crew: Crew

    @classmethod
    @contextmanager
    def on(
        cls, folder: Path, config: SearchConfig, observer: Observer, crew: Crew
    ) -> Iterator[Self]:
        with locked(folder) as store:
            yield cls(folder, store, config, observer, crew)

    @classmethod
    @contextmanager
    def on_copy(
        cls, folder: Path, config: SearchConfig, observer: Observer, crew: Crew
    ) -> Iterator[Self]:
        """Nothing that it does reaches the run, which may even be going on."""
        with scratch.folder() as parent:
            copied(folder, parent / "run")
            with cls.on(parent / "run", config, observer, crew) as session:
                yield session

    async def ask(self) -> Question:
        if not (question := self.store.open_question()):
            async with self._started(ExternalMutator, self.observer) as loop:
                question = await _next_question(loop)
        self.store.set_facts(question=vars(question), asked=[question.plan, question.attempt])
        return question

    async def tell(
        self, text: str, author: str, announce: Callable[[Verdict, Aftermath], None]
    ) -> Aftermath:
        """Announces the verdict as soon as it is known, and then does the work that follows."""
        store, question = self.store, self.store.open_question()
        if not question or store.fact("asked") != [question.plan, question.attempt]:
            raise UsageError(
                f"{self.folder} awaits no reply: its last prompt is answered, or the run has moved "
                "on. `ask` gives the next one."
            )
        if excuse := excuse_in(text):
            raise UsageError(
                f'"{excuse}" is a service\'s notice, and no reply. The prompt stays open.'
            )
        plan, announced = store.state().pending[0], False

        def progressed(progress: RunProgress) -> None:
            nonlocal announced
            if not announced and (step := store.step_of(plan.number)):
                announced = True
                rows = [row for row in store.steps(step - 1) if step in (row.id, row.variant_of)]
                children = [_child(self._program(row.id), row) for row in rows]
                announce(self._verdict(children, plan), self._standing())
            self.observer.progressed(progress)

        reply = Reply.estimated(author, question.system + question.prompt, text)
        store.add_call(question, reply, None)
        observer = replace(self.observer, progressed=progressed)
        async with self._started(_Unprompted, observer) as loop:
            following = await _next_question(loop)
        if not announced:
            if not following.attempt:
                raise WorkError("The reply's parent fails with the changed evaluator. `ask` again.")
            store.set_facts(question=vars(following))
            failed = ScoredVariant(
                Program(store.state().committed + 1, ""), following.error, "", {}
            )
            announce(self._verdict([failed], plan), self._standing(repair=True))
        return self._standing(repair=not announced)

    async def rehearse(
        self, text: str, suffix: str, labels: Sequence[str]
    ) -> tuple[Verdict, list[Trace]]:
        """What `tell` would say of a reply, for a session `on_copy`.

        A file with the ending of the run's programs is scored as it is, unless it holds a reply.
        """
        async with self._started(_Unprompted, self.observer) as loop:
            question, workshop = await _next_question(loop), loop.workshop
            plan = workshop.state.pending[0]
            parent = self._program(plan.parent)
            mask = Mask.of(self.config.prompt, parent.latest.cases)
            cases = [_case(label, parent, mask) for label in labels]
            outcomes: Sequence[Outcome]
            if suffix.lower() == workshop.survey.suffix and not _MARKS_A_REPLY.search(text):
                outcomes = [await workshop.score_on(Outcome("", code=text), workshop.trials(plan))]
            else:
                self.store.add_call(question, Reply("", text=text), None)
                try:
                    outcomes = await _Unprompted(workshop).children(plan)
                except Unanswered as repair:
                    kind, _, message = (repair.question.error or "").partition(": ")
                    outcomes = [Outcome("").failed(kind, message)]
        children = [
            _child(Program(at, "", each.evaluations), each) for at, each in enumerate(outcomes, 1)
        ]
        verdict = self._verdict(children, plan)
        best = children[verdict.step - 1].program
        return verdict, [_trace(case, parent, best, mask) for case in cases]

    def _program(self, number: int | None) -> Program:
        assert number
        return self.store.program(number, self.config.evaluator.seeds)

    def _verdict(self, children: Sequence[ScoredVariant], plan: Plan) -> Verdict:
        parent = self._program(plan.parent)
        return Verdict.of(children, parent, Mask.of(self.config.prompt, parent.latest.cases))

    def _standing(self, repair: bool = False) -> Aftermath:
        status = history.status(self.store)
        return Aftermath(repair, status.best_program, status.best_score, status.iterations)

    @asynccontextmanager
    async def _started(
        self, mutator: type[ExternalMutator], observer: Observer
    ) -> AsyncIterator[Loop]:
        # Whoever replies decides when to stop, and should see the result of each earlier reply.
        limits = "max_minutes max_tokens max_cost target_score early_stopping_patience"
        changes = {
            **dict.fromkeys(limits.split()),
            "convergence_threshold": self.config.least_gain,
            "max_iterations": sys.maxsize,
            "mutator": mutator.name,
            "search": self.config.search.model_copy(update={"window": 1}),
        }
        config = self.config.model_copy(update=changes)
        async with started(self.folder, self.store, config, mutator, observer, self.crew) as loop:
            # Another mutator plans far ahead, with parents that would be out of date by their turn.
            loop.planner.withdraw(lambda plan: loop.begun_by(plan) is not None)
            yield loop


async def _next_question(loop: Loop) -> Question:
    try:
        reason = await loop.run()
    except Unanswered as stop:
        return stop.question
    raise AssertionError(f"a run without budgets stopped: {reason}")


def _child(program: Program, step: StepRow | Outcome) -> ScoredVariant:
    error = step.error_kind and f"{step.error_kind}: {step.error}"
    return ScoredVariant(
        program, error, step.idea, note.worths if (note := read_note(step.note)) else {}
    )


def _case(label: str, parent: Program, mask: Mask) -> str:
    if case := mask.case(label, parent.latest.cases):
        return case
    labels = sorted(map(mask.label, parent.latest.cases), key=lambda each: (len(each), each))
    known = f"There are {len(labels)}, such as {', '.join(labels[:5])}."
    raise UsageError(f"There is no case {label}. {known if labels else 'The evaluator has none.'}")


def _trace(case: str, parent: Program, draft: Program, mask: Mask) -> Trace:
    def played(program: Program) -> tuple[float, str]:
        result = program.latest
        return result.cases[case], mask.labelled(result.traces.get(case, ""))

    has_played = draft.evaluations and case in draft.latest.cases
    return Trace(mask.label(case), *played(parent), *(played(draft) if has_played else (None, "")))
