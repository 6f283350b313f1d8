"""The mutator that changes only numbers. `tuner` chooses them."""

import asyncio
from collections.abc import Sequence

from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators import tuner
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.seeding import derive_seed


class TuningMutator(Mutator):
    name = "tuner"

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        workshop, parent = self.workshop, self.workshop.parent(plan)
        seed = derive_seed(workshop.config.random_seed, "tune", parent.id, *plan.trials)
        codes = await workshop.on_worker(_generation, parent.code, seed, plan.sample_scores)
        samples = (Outcome(self.name, "CMA-ES", code) for code in codes)
        return await asyncio.gather(*(workshop.score(each, plan) for each in samples))


def _generation(
    evaluator: Evaluator, code: str, seed: int, scores: Sequence[float | None]
) -> list[str]:
    return tuner.generation(code, evaluator.suffix, seed, scores)
