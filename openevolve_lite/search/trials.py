"""Trials: the evaluator's seeds on which programs are compared, and which are in use when."""

from dataclasses import dataclass

from openevolve_lite.search.settings import EvaluatorSettings, SearchConfig
from openevolve_lite.seeding import derive_seed

OPENING_PACE = 2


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


def open_trials(settings: EvaluatorSettings, iteration: int, gradually: bool = True) -> range:
    """Selecting on one seed fits its luck, so the oldest trial keeps giving way to a new one.

    `gradually` starts with a single trial, while gains are large, and adds the others one by one.
    """
    if not settings.seed_interval:
        return range(settings.seeds)
    opening, later = settings.seeds - 1, iteration
    if gradually:
        opening = min(opening, OPENING_PACE * iteration // settings.seed_interval)
        later -= opening * settings.seed_interval // OPENING_PACE
    newest = opening + later // settings.seed_interval
    return range(max(0, newest - settings.seeds + 1), newest + 1)
