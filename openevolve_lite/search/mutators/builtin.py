"""The mutator that needs no model.

It asks the evaluator's `mutate` hook, which knows the task. Where there is no hook, or that offers
nothing, it uses operators that fit any program.
"""

from collections.abc import Sequence
from dataclasses import replace

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.programs.blocks import keeps_frozen
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators import generic
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.seeding import derive_seed


class BuiltinMutator(Mutator):
    name = "builtin"

    @classmethod
    def remark(cls, config: SearchConfig) -> str:
        how = config.llm.how_to_enable or "Pass --mutator llm to use the LLM."
        return f"Using the built-in mutator, not an LLM. {how}"

    async def children(self, plan: Plan) -> Sequence[Outcome]:
        workshop = self.workshop
        brief, rivals = workshop.brief(plan), workshop.trials(plan)[-1].rivals
        seed = derive_seed(workshop.config.random_seed, "mutate", plan.number)
        try:
            made = await workshop.on_worker(_mutate, brief, seed, rivals)
        except CandidateError as error:
            return [Outcome(self.name).failed(error.kind, error.message)]
        if made.code == brief.parent.code:
            # It screened drafts and found none better, which is no failure.
            return [Outcome(self.name, made.operator, drafts=made.drafts)]
        if not made.drafts:
            # Most blind changes lose. One that wins its first trial is raced on the others.
            plan = replace(plan, trials=(plan.trials[seed % len(plan.trials)],))
        child = Outcome(self.name, made.operator, made.code, drafts=made.drafts)
        return [await workshop.score(child, plan)]


def _mutate(evaluator: Evaluator, brief: Brief, seed: int, rivals: dict[str, str]) -> Mutation:
    parent, suffix = brief.parent.code, evaluator.suffix
    offered: Mutation | None = evaluator.call(
        "mutate", brief, seed=seed, suffix=suffix, rivals=rivals
    )
    if (
        offered
        and (offered.drafts or offered.code != parent)
        and keeps_frozen(offered.code, parent)
    ):
        return offered
    return generic.mutate(brief, suffix, evaluator.config.max_code_length, seed)
