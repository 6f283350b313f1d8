"""What a mutator works with: the run's earlier programs, and its evaluator on the workers.

A plan sees the run as it was at the plan's horizon. What was committed since depends on timing, and
so must not reach a child.
"""

import asyncio
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from openevolve_lite.evaluation import Brief, Record, Specimen
from openevolve_lite.programs.blocks import keeps_frozen
from openevolve_lite.search.evaluating import jobs, results
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.selection.state import State
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import RESCORE, Outcome, Plan, ResultsBySeed, Survey
from openevolve_lite.search.store import Store
from openevolve_lite.search.trials import Trial, trial_seed
from openevolve_lite.workers import Pool

Result = TypeVar("Result")


@dataclass
class Workshop:
    config: SearchConfig
    store: Store
    # The planner's. It is only read here.
    state: State
    evaluator: Evaluator
    survey: Survey
    pool: Pool
    notice: Callable[[str], None]

    def __post_init__(self) -> None:
        # Each has a name and its code. Their ids count from 1.
        self.initial_programs: list[dict[str, str]] = self.store.fact("seeds")
        self._trace = functools.lru_cache(maxsize=1024)(self._read_trace)

    @property
    def task(self) -> str:
        """What the programs are for, in the evaluator's words."""
        language = self.config.language and f"The program is written in {self.config.language}."
        return "\n\n".join(filter(None, (self.survey.description, language)))

    # Reading

    def program(self, program: int, plan: Plan) -> Program:
        return self.store.program(program, self.config.evaluator.seeds, plan.horizon)

    def parent(self, plan: Plan) -> Program:
        assert plan.parent
        return self.program(plan.parent, plan)

    def records(self, plan: Plan) -> tuple[Record, ...]:
        return tuple(
            Record(
                gap.case,
                gap.score,
                gap.gap,
                self._trace(gap.program, gap.trial, gap.case) if gap.traced else "",
            )
            for gap in plan.gaps
        )

    def brief(self, plan: Plan) -> Brief:
        """The plan as an evaluator's hooks get it."""

        def specimen(program: Program, every_trial: bool = False) -> Specimen:
            shown = program.evaluations if every_trial else program.evaluations[-1:]
            return Specimen(program.code, ResultsBySeed({self.seed_of(e.trial): e for e in shown}))

        return Brief(
            # A model sees only the latest trial, or a child fitted to all would win by that alone.
            specimen(self.parent(plan), every_trial=not self.state.wary),
            tuple(specimen(self.program(each, plan)) for each in plan.mates),
            self.records(plan),
            plan.stagnant,
            plan.island,
            len(self.state.islands),
            plan.iteration,
            self.state.line_price,
        )

    def seed_of(self, trial: int) -> int:
        return trial_seed(self.config, trial)

    def trials(self, plan: Plan) -> list[Trial]:
        return [self.trial(number) for number in plan.trials]

    def trial(self, number: int) -> Trial:
        """In self-play its rivals are the initial programs and the latest champions."""
        rivals = {}
        if size := self.config.search.hall_of_fame:
            initial = self.initial_programs
            crowned = [each.program for each in self.state.champions if each.round <= number]
            hall = [each for each in dict.fromkeys(crowned) if each > len(initial)][-size:]
            rivals = {f"seed {at}": each["code"] for at, each in enumerate(initial, 1)}
            rivals |= {f"champion {each}": self.store.code(each) for each in hall}
        return Trial(number, self.seed_of(number), rivals)

    def spent_budget(self, plan: int) -> str | None:
        """Which budget the calls for earlier plans have used up, if any."""
        config = self.config
        if not (config.max_tokens or config.max_cost):
            return None
        tokens, cost = self.store.usage(before=plan)
        if config.max_tokens and tokens >= config.max_tokens:
            return "the tokens are spent; `resume RUN --max-tokens N` allows more"
        if config.max_cost and (cost or 0) >= config.max_cost:
            return "the money is spent"
        return None

    # Working

    async def on_worker(self, job: Callable[..., Result], *args: object, **named: object) -> Result:
        """Run a top-level function, which is given the evaluator first."""
        return await asyncio.wrap_future(self.pool.submit(job, self.evaluator, *args, **named))

    async def hook(self, name: str, *arguments: object, **named: object) -> Any:
        """The answer of one of the evaluator's hooks, or None if it has no such hook."""
        if name not in self.survey.hooks:
            return None
        return await self.on_worker(Evaluator.call, name, *arguments, **named)

    async def score(self, child: Outcome, plan: Plan) -> Outcome:
        """The child with its scores on the plan's trials, or with the reason why it failed."""
        length, limit = len(child.code or ""), self.config.max_code_length
        if length > limit:
            return child.failed("too_long", f"{length:,} characters; the limit is {limit:,}")
        if plan.parent and not keeps_frozen(child.code or "", self.store.code(plan.parent)):
            return child.failed("frozen", "it changes text outside the evolve-blocks")
        return await self.score_on(child, self.trials(plan))

    async def score_on(
        self, outcome: Outcome, trials: Sequence[Trial], metrics: Collection[str] | None = None
    ) -> Outcome:
        """It fails if it lacks `metrics`, by default those of the initial programs."""
        metrics = self._metrics if metrics is None else metrics
        return await self.on_worker(jobs.score, outcome, trials, metrics)

    async def rescore(
        self, code: str, trials: Sequence[Trial], metrics: Collection[str] | None = None
    ) -> Outcome:
        """Further scores for a program that the run has already."""
        return await self.score_on(Outcome(RESCORE, code=code), trials, metrics)

    @functools.cached_property
    def _metrics(self) -> frozenset[str]:
        """Those on which the initial programs' scores rest."""
        count = len(self.initial_programs)
        horizon = self.state.rescored_at or count
        found = (self.store.evaluations(each, horizon, 1) for each in range(1, count + 1))
        return results.scored_metrics(
            [each[0].result for each in found if each and each[0].trial >= self.state.first_trial]
        )

    def _read_trace(self, program: int, trial: int, case: str) -> str:
        return self.store.evaluation(program, trial).result.traces.get(case, "")
