"""Trials: the evaluator's seeds on which programs are compared."""

from dataclasses import dataclass

from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.seeding import derive_seed


@dataclass(frozen=True)
class Trial:
    number: int
    seed: int
    # In self-play, the code of the programs to play against, by name.
    rivals: dict[str, str]


def trial_seed(config: SearchConfig, trial: int) -> int:
    # Stored runs have their scores on these seeds, so the purpose keeps its old name.
    return derive_seed(config.random_seed, "round", trial)


def fresh_seeds(config: SearchConfig) -> list[int]:
    """The seeds of the closing scores, which the search never sees."""
    count = config.evaluator.fresh_seeds
    return [derive_seed(config.random_seed, "fresh", at) for at in range(count)]
