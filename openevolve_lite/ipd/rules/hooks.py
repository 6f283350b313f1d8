"""The evaluator's hooks that change programs."""

from collections.abc import Sequence

from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.ipd import dialects
from openevolve_lite.ipd.objectives.fitness import margins
from openevolve_lite.ipd.settings import Config, Rivals, Setup, setup_with_rivals


def mutate(brief: Brief, seed: int, suffix: str = ".py", config: Config = None) -> Mutation | None:
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        # Games are won by the lead over the rival, so that is what a new rule must raise.
        game = setup.game.model_copy(update={"payoffs": margins(setup.game.payoffs)})
        setup = setup.model_copy(update={"game": game})
    return dialects.mutate(brief, suffix, setup, seed)


def simplify(
    code: str,
    seeds: Sequence[int],
    suffix: str = ".py",
    config: Config = None,
    rivals: Rivals = None,
) -> str:
    setup = setup_with_rivals(config, rivals, "prison" if suffix == ".asm" else "python")
    return dialects.simplify(code, suffix, seeds, setup)
