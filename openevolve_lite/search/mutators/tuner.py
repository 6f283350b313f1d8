"""Tunes a program's numbers with CMA-ES, so that a model is paid for structure only."""

from collections.abc import Sequence

from openevolve_lite.search.mutators import tokens
from openevolve_lite.seeding import derive_rng

GENERATION = 6
TRIALS = 4 * GENERATION
DIMENSIONS = 6


def trial_code(
    code: str, suffix: str, seed: int, trial: int, scores: Sequence[float | None]
) -> str:
    """The optimiser's state is not stored: it follows from the seed and the earlier scores."""
    from cmaes import CMA  # It imports SciPy, which takes a second.
    from numpy import zeros

    rng = derive_rng(seed, "tuned numbers")
    # Probabilities and thresholds repay tuning more than indices and counts do.
    numbers = sorted(
        tokens.tokens(code, suffix, "number"),
        key=lambda number: (number.is_whole, number.text in ("0", "1"), rng.random()),
    )[:DIMENSIONS]
    optimiser = CMA(zeros(max(2, len(numbers))), sigma=1, seed=seed, population_size=GENERATION)
    points = [optimiser.ask() for _ in range(GENERATION)]
    for done in range(0, trial - trial % GENERATION, GENERATION):
        losses = [1e30 if score is None else -score for score in scores[done : done + GENERATION]]
        optimiser.tell(list(zip(points, losses, strict=True)))
        points = [optimiser.ask() for _ in range(GENERATION)]
    moves = zip(numbers, points[trial % GENERATION], strict=False)
    return tokens.substitute(code, ((each, tokens.shifted(each, by)) for each, by in moves))
