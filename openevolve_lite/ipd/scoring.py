"""Scores a candidate as the config asks."""

from collections.abc import Sequence

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.folding import fold
from openevolve_lite.ipd import fitness, traces
from openevolve_lite.ipd.field import field_of
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.luck import pair_seeds
from openevolve_lite.ipd.player import Candidate, Player
from openevolve_lite.ipd.referee import play_field
from openevolve_lite.ipd.settings import Setup

WORST_MATCHES = 8


def score(candidate: Candidate, setup: Setup, seed: int) -> EvaluationResult:
    game, opponents = setup.game, field_of(setup).searched
    result = score_against(candidate, opponents, game.rules, seed, game.repetitions)
    if game.objective != "robust":
        return result
    parts = {"configured": result.metrics["combined_score"]}
    for condition, rules in list(game.conditions.items())[1:]:
        other = score_against(candidate, opponents, rules, seed, game.repetitions)
        parts[condition] = other.metrics["combined_score"]
        result.cases |= {f"{name} [{condition}]": each for name, each in other.cases.items()}
        result.traces |= {f"{name} [{condition}]": each for name, each in other.traces.items()}
        result.artifacts[f"worst_matches [{condition}]"] = other.artifacts["worst_matches"]
    result.metrics |= {f"score_{name.replace(' ', '_')}": each for name, each in parts.items()}
    result.metrics["combined_score"] = sum(parts.values()) / len(parts)
    return result


def score_against(
    candidate: Candidate, opponents: Sequence[Player], rules: Rules, seed: int, repetitions: int
) -> EvaluationResult:
    seeds = pair_seeds(seed, len(opponents))
    outcomes = play_field(candidate, opponents, rules, seeds, repetitions)
    counts = fitness.count_outcomes(outcomes)
    scores = fitness.per_turn(counts, rules.payoffs)
    names = [opponent.name for opponent in opponents]
    cases = dict(zip(names, scores.mean(1).tolist(), strict=True))
    played = dict(zip(names, traces.encode(outcomes), strict=True))
    worst = sorted(names, key=cases.__getitem__)[:WORST_MATCHES]
    return EvaluationResult(
        metrics={"combined_score": fitness.median_score(scores)},
        artifacts={
            **fitness.summary(outcomes, counts, rules.payoffs),
            "worst_matches": "\n".join(
                f"{name} ({cases[name]:.2f}): {fold(played[name])}" for name in worst
            ),
            "opponent_scores": dict(cases),
        },
        cases=cases,
        traces=played,
        behaviour=np.rint(255 * fitness.shares(counts)).astype(np.uint8).tobytes(),
    )
