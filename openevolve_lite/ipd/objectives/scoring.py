"""Scores a candidate as the config asks."""

from collections.abc import Mapping, Sequence

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.result import result_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.player import Candidate, Player
from openevolve_lite.ipd.settings import Setup


def score(
    candidate: Candidate, setup: Setup, seed: int, known: Mapping[str, str] | None = None
) -> EvaluationResult:
    """`known` holds, by case, the traces of matches that need not be played."""
    game = setup.game

    def under(rules: Rules, ending: str = "") -> EvaluationResult:
        if not setup.rivals:
            its = {
                name.removesuffix(ending): each
                for name, each in (known or {}).items()
                if name.endswith(ending)
            }
            return score_against(
                candidate, field_of(setup).searched, rules, seed, game.repetitions, its
            )
        # Only ratings need SciPy, which is slow to import.
        from openevolve_lite.ipd.objectives import self_play

        return self_play.score(candidate, setup, rules, seed)

    result = under(game.rules)
    if game.objective != "robust":
        return result
    parts = {"configured": result.metrics["combined_score"]}
    for condition, rules in list(game.conditions.items())[1:]:
        other = under(rules, f" [{condition}]")
        if "Stochastic" in result.artifacts:
            result.artifacts["Stochastic"] |= other.artifacts["Stochastic"]
        parts[condition] = other.metrics["combined_score"]
        result.cases |= {f"{name} [{condition}]": each for name, each in other.cases.items()}
        result.traces |= {f"{name} [{condition}]": each for name, each in other.traces.items()}
        result.artifacts[f"worst_matches [{condition}]"] = other.artifacts["worst_matches"]
    result.metrics |= {f"score_{name.replace(' ', '_')}": each for name, each in parts.items()}
    result.metrics["combined_score"] = sum(parts.values()) / len(parts)
    return result


def score_against(
    candidate: Candidate,
    opponents: Sequence[Player],
    rules: Rules,
    seed: int,
    repetitions: int,
    known: Mapping[str, str] | None = None,
) -> EvaluationResult:
    seeds = pair_seeds(seed, len(opponents))
    names = [opponent.name for opponent in opponents]
    settled = {at: known[name] for at, name in enumerate(names) if known and name in known}
    outcomes, stochastic = play_field(candidate, opponents, rules, seeds, repetitions, settled)
    counts = fitness.count_outcomes(outcomes)
    scores = fitness.per_turn(counts, rules.payoffs)
    result = result_of(outcomes, counts, names, scores, rules.payoffs)
    result.artifacts["Stochastic"] = stochastic
    return result
