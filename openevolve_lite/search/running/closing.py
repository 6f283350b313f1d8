"""The end of a run: simplify the winner, and score it on seeds that the search never saw."""

import asyncio
import dataclasses
import math
from contextlib import suppress
from statistics import fmean, stdev

from pydantic import BaseModel

from openevolve_lite.errors import CandidateError
from openevolve_lite.search.running import jobs
from openevolve_lite.search.running.performer import Performer
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.steps import Outcome


class Estimate(BaseModel):
    name: str
    # Null if the program failed; `error` then says how.
    mean: float | None = None
    standard_error: float | None = None
    error: str | None = None

    @classmethod
    def of(cls, name: str, scores: list[float]) -> "Estimate":
        spread = stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None
        return cls(name=name, mean=fmean(scores), standard_error=spread)


class Summary(BaseModel):
    """Stored as the fact `summary`. It is out of date once the run has gone past `step`."""

    step: int
    program: int
    code: str
    search_score: float
    metrics: dict[str, object]
    # Zero if there are none, or the evaluator takes no seed.
    fresh_seeds: int = 0
    winner: Estimate | None = None
    seeds: list[Estimate] = []
    baselines: list[Estimate] = []


async def summarise(performer: Performer, best: Program, seeded: bool) -> Summary:
    config, state = performer.config, performer.state
    count = config.evaluator.fresh_seeds if seeded else 0
    rivals = performer.round(max(best.scores)).rivals
    fresh = [
        dataclasses.replace(performer.round(at, "fresh"), rivals=rivals) for at in range(count)
    ]

    async def estimate(name: str, code: str) -> Estimate:
        outcome = await performer.on_worker(jobs.score, Outcome("rescore", code=code), fresh)
        if outcome.error_kind:
            return Estimate(name=name, error=f"{outcome.error_kind}: {outcome.error}")
        return Estimate.of(name, [each.score for each in outcome.evaluations])

    async def baselines() -> list[Estimate]:
        seeds = [each.seed for each in fresh]
        found = await performer.on_worker(jobs.optional, "baselines", seeds, rivals=rivals)
        return [Estimate.of(name, scores) for name, scores in (found or {}).items()]

    async def winner() -> tuple[str, Estimate | None]:
        code = best.code
        if config.search.simplify:
            seeds = [performer.round(each).seed for each in best.scores]
            suffix = performer.evaluator.suffix
            simpler = performer.on_worker(
                jobs.optional, "simplify", code, seeds, suffix=suffix, rivals=rivals
            )
            # The program may fail on what the simplifier tries. It is still the winner.
            with suppress(CandidateError):
                code = await simpler or code
        return code, await estimate("winner", code) if fresh else None

    async def others() -> tuple[list[Estimate], list[Estimate]]:
        if not fresh:
            return [], []
        seeds = (estimate(each["name"], each["code"]) for each in performer.store.fact("seeds"))
        return await asyncio.gather(baselines(), asyncio.gather(*seeds))

    (code, score), (library, seeds) = await asyncio.gather(winner(), others())
    return Summary(
        step=state.committed,
        program=best.id,
        code=code,
        search_score=best.mean,
        metrics=best.latest.metrics,
        fresh_seeds=count,
        winner=score,
        seeds=seeds,
        baselines=library,
    )
