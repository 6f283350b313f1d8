"""The evaluator's hooks that change programs."""

from collections.abc import Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.rules.finishing import finished
from openevolve_lite.ipd.rules.mutator import LINE_PRICE, child_of
from openevolve_lite.ipd.settings import Config, Rivals, Setup, setup_with_rivals


def mutate(
    brief: Brief, seed: int, suffix: str = ".py", config: Config = None, rivals: Rivals = None
) -> Mutation | None:
    """A child with better rules. None if the parent has no place for rules."""
    return child_of(brief, seed, suffix, setup_with_rivals(config, rivals, _kind(suffix)))


def fit(
    brief: Brief,
    proposal: str,
    seed: int,
    suffix: str = ".py",
    config: Config = None,
    rivals: Rivals = None,
) -> Mutation:
    """A child whose rules are fitted to the statistics that a reply defines.

    Raises CandidateError, with a message for the model, if they do not compile or run.
    """
    setup = setup_with_rivals(config, rivals, _kind(suffix))
    if child := child_of(brief, seed, suffix, setup, proposal):
        return child
    raise CandidateError("statistic", "This program has no place for statistics. Edit its code.")


def simplify(
    code: str,
    seeds: Sequence[int],
    suffix: str = ".py",
    config: Config = None,
    rivals: Rivals = None,
) -> str:
    """The winner made ready to publish. It plays the same moves on these seeds."""
    kind = _kind(suffix)
    return finished(code, suffix, kind, seeds, setup_with_rivals(config, rivals, kind))


def line_price(config: Config = None) -> float:
    """The score that one more line of code must earn."""
    return LINE_PRICE * objective_of(Setup.of(config)).stride


def _kind(suffix: str) -> str:
    return "prison" if suffix == ".asm" else "python"
