"""The search: ask the planner, carry out its plans at once, and tell it their outcomes in order."""

import asyncio
import math
import time
from collections.abc import Sequence
from pathlib import Path

from openevolve_lite.disk import outputs
from openevolve_lite.errors import WorkError
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.mutators.tuning import TuningMutator
from openevolve_lite.search.running import checks
from openevolve_lite.search.running.observer import Observer, RunProgress
from openevolve_lite.search.selection.planner import Planner
from openevolve_lite.search.steps import INITIAL, Outcome, Plan, Step
from openevolve_lite.search.workshop import Workshop


class Loop:
    def __init__(
        self,
        workshop: Workshop,
        planner: Planner,
        mutator: type[Mutator],
        observer: Observer,
        best_program: Path,
    ) -> None:
        self.workshop, self.planner, self.best_program = workshop, planner, best_program
        self._observer, self._chosen = observer, mutator
        self._mutators = {each: each(workshop) for each in (mutator, *registry.every())}
        self._written, self._told = "", -1
        self._failures = sum(workshop.store.tally("error_kind").values())
        self._failed_in_a_row: list[Outcome] = []

    async def run(self) -> str:
        """Search until a budget is spent, and say which."""
        config, planner = self.workshop.config, self.planner
        deadline = time.monotonic() + 60 * (config.max_minutes or math.inf)
        tasks: dict[int, asyncio.Task[Sequence[Outcome]]] = {}
        plans = planner.ask()
        self._commit([])
        try:
            while not (reason := self._reason_to_stop(plans[0])):
                for plan in plans:
                    if plan.number not in tasks and plan.iteration <= config.max_iterations:
                        tasks[plan.number] = asyncio.create_task(self._carry_out(plan))
                oldest = tasks[plans[0].number]
                if not planner.state.committed:
                    done = await asyncio.gather(*tasks.values())
                    checks.check_initial([each[0] for each in done], self._observer.notice)
                elif plans[0].kind != "seed" and not await _ends(oldest, deadline):
                    return "the time is up"
                steps = planner.tell(await oldest)
                del tasks[plans[0].number]
                plans = planner.ask()
                self._commit(steps)
                self._announce(steps, deadline)
            if self._failed_in_a_row and len(self._failed_in_a_row) == planner.state.iterations:
                self._observer.notice(checks.why_all_failed(self._failed_in_a_row))
            return reason
        finally:
            for task in tasks.values():
                task.cancel()
            await asyncio.gather(*tasks.values(), return_exceptions=True)
            for mutator in self._mutators.values():
                await mutator.close()

    def begun_by(self, plan: Plan) -> Mutator | None:
        return next((each for each in self._mutators.values() if each.has_begun(plan)), None)

    async def _carry_out(self, plan: Plan) -> Sequence[Outcome]:
        workshop = self.workshop
        if plan.kind == "seed":
            program = workshop.initial_programs[plan.number - 1]
            outcome = Outcome(INITIAL, program["name"], program["code"])
            return [await workshop.score_on(outcome, workshop.trials(plan), metrics=())]
        if plan.kind == "rescore":
            return [await workshop.rescore(workshop.parent(plan).code, workshop.trials(plan))]
        usual = self._mutators[TuningMutator if plan.kind == "tune" else self._chosen]
        return await (self.begun_by(plan) or usual).children(plan)

    def _reason_to_stop(self, plan: Plan) -> str | None:
        config, state, best = self.workshop.config, self.planner.state, self.planner.population.best
        if plan.kind == "seed" or not best:
            return None
        if config.target_score is not None and best.mean >= config.target_score:
            return "the target score is reached"
        if config.stops_at_threshold and best.mean >= config.convergence_threshold:
            return "the score has reached convergence_threshold"
        if plan.iteration > config.max_iterations:
            return "the iterations are done"
        patience = config.early_stopping_patience or 0
        if state.milestone and 0 < patience <= state.iterations - state.milestone[1]:
            return f"{patience:,} iterations brought no progress"
        if 0 < self.planner.pace.max_failures <= len(self._failed_in_a_row):
            raise WorkError(f"Stopped early. {checks.why_all_failed(self._failed_in_a_row)}")
        return self.workshop.spent_budget(plan.number)

    def _commit(self, steps: Sequence[Step]) -> None:
        state, interval = self.planner.state, self.workshop.config.checkpoint_interval
        checkpoint = any(
            (step.plan.kind == "seed" and state.pending[0].kind != "seed")
            or (step.plan.is_iteration and step.plan.iteration % interval == 0)
            for step in steps
        )
        self.workshop.store.commit(steps, state, checkpoint)
        if (best := self.planner.population.best) and best.code != self._written:
            outputs.save(self.best_program, best.code, self._is_ours)
            self._written = best.code

    def _is_ours(self, text: str) -> bool:
        return text == self._written or self.workshop.store.has_program(text)

    def _announce(self, steps: Sequence[Step], deadline: float) -> None:
        population, plan = self.planner.population, steps[0].plan
        failed = [step.outcome for step in steps if step.outcome.error_kind]
        self._failures += len(failed)
        if plan.is_iteration and self.planner.pace.max_failures:
            all_failed = len(failed) == len(steps)
            self._failed_in_a_row = [*self._failed_in_a_row, failed[0]] if all_failed else []
        if population.state.pending[0].kind != "seed":
            progress = RunProgress(
                plan.iteration,
                self.workshop.config.max_iterations,
                population.best.mean if population.best else None,
                population.island_scores,
                steps[-1].id,
                self._failures,
                self.workshop.store.usage()[0],
                deadline - time.monotonic(),
            )
            self._observer.progressed(progress)
            if self._told != plan.iteration:
                self._told = plan.iteration
                self._observer.iterated(progress)


async def _ends(task: asyncio.Task[Sequence[Outcome]], deadline: float) -> bool:
    left = deadline - time.monotonic()
    return left == math.inf or (left > 0 and bool((await asyncio.wait([task], timeout=left))[0]))
