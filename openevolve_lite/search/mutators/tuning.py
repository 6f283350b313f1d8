"""The mutator that changes only numbers. `tuner` chooses them."""

from collections.abc import Sequence

from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators import tuner
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.seeding import derive_seed


class TuningMutator(Mutator):
    name = "tuner"

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        workshop = self.workshop
        seed = derive_seed(workshop.config.random_seed, "tune", plan.tuning)
        code = await workshop.on_worker(_sample, workshop.parent(plan).code, seed, plan)
        return [await workshop.score(Outcome(self.name, "CMA-ES", code), plan)]


def _sample(evaluator: Evaluator, code: str, seed: int, plan: Plan) -> str:
    return tuner.trial_code(code, evaluator.suffix, seed, plan.sample, plan.sample_scores)
