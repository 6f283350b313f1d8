"""A candidate's matches as the search receives them."""

from collections.abc import Sequence

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.folding import fold
from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.players.player import Moves

WORST_MATCHES = 8


def result_of(
    outcomes: Moves, counts: Counts, names: Sequence[str], scores: Scores, payoffs: Payoffs
) -> EvaluationResult:
    """`scores` are by opponent and repetition."""
    cases = dict(zip(names, scores.mean(1).tolist(), strict=True))
    played = dict(zip(names, traces.encode(outcomes), strict=True))
    worst = sorted(names, key=cases.__getitem__)[:WORST_MATCHES]
    return EvaluationResult(
        metrics={"combined_score": fitness.median_score(scores)},
        artifacts={
            **fitness.summary(outcomes, counts, payoffs),
            "worst_matches": "\n".join(
                f"{name} ({cases[name]:.2f}): {fold(played[name])}" for name in worst
            ),
            "opponent_scores": dict(cases),
        },
        cases=cases,
        traces=played,
        behaviour=np.rint(255 * fitness.shares(counts)).astype(np.uint8).tobytes(),
    )
