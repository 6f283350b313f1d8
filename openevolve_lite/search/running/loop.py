"""Performs the pending steps at once, and commits them in order."""

import asyncio
import time
from collections.abc import Callable

from openevolve_lite.errors import WorkError
from openevolve_lite.search.running.performer import Performer
from openevolve_lite.search.selection.planner import Planner
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan


async def evolve(
    performer: Performer,
    planner: Planner,
    population: Population,
    committed: Callable[[Plan, Outcome], None],
) -> str:
    """Run until a budget is spent, and say which."""
    config, state = performer.config, population.state
    deadline = time.monotonic() + 60 * config.max_minutes if config.max_minutes else None
    tasks: dict[int, asyncio.Task[Outcome]] = {}
    try:
        while not (reason := _spent(config, population)):
            for plan in state.pending:
                if plan.step not in tasks and plan.iteration <= config.max_iterations:
                    tasks[plan.step] = asyncio.create_task(performer.perform(plan))
            if not state.committed:
                _check_seeds(await asyncio.gather(*tasks.values()))
            plan = state.pending[0]
            if deadline and plan.kind != "seed":
                left = deadline - time.monotonic()
                if left <= 0 or not (await asyncio.wait([tasks[plan.step]], timeout=left))[0]:
                    return "the time is up"
            outcome = await tasks.pop(plan.step)
            _commit(performer, planner, population, outcome)
            committed(plan, outcome)
        return reason
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)


def _check_seeds(outcomes: list[Outcome]) -> None:
    """Before anything is committed, so that a mended evaluator gets to score them again."""
    if not any(each.evaluations for each in outcomes):
        reasons = "".join(f"\n{each.detail}: {each.error_kind}: {each.error}" for each in outcomes)
        raise WorkError(f"No initial program could be scored.{reasons}")


def _commit(
    performer: Performer, planner: Planner, population: Population, outcome: Outcome
) -> None:
    state, store = population.state, performer.store
    plan = state.pending[0]
    if outcome.mutator in ("llm", "external"):
        tokens, cost = store.usage(plan.step, plan.step)
        state.tokens += tokens
        state.cost += cost
    planner.tell(outcome)
    island = state.islands[plan.island]
    leader = population.leader(island) if island.members else None
    seeded = plan.kind == "seed" and state.pending[0].kind != "seed"
    due = plan.is_iteration and plan.iteration % performer.config.checkpoint_interval == 0
    standing = (leader.id, leader.mean) if leader else (None, None)
    store.commit(plan, outcome, state, standing, checkpoint=seeded or due)


def _spent(config: SearchConfig, population: Population) -> str | None:
    state, best = population.state, population.best
    if state.pending[0].kind == "seed":
        return None
    if config.target_score is not None and best and best.mean >= config.target_score:
        return "the target score is reached"
    if state.pending[0].iteration > config.max_iterations:
        return "the iterations are done"
    if config.max_tokens and state.tokens >= config.max_tokens:
        return "the tokens are spent"
    if config.max_cost and state.cost >= config.max_cost:
        return "the money is spent"
    patience = config.early_stopping_patience
    if patience and state.milestone and state.iterations - state.milestone[1] >= patience:
        return f"{patience:,} iterations brought no progress"
    return None
