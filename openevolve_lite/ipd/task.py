"""The functions that evaluator.py offers the search. See docs/evaluators.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from openevolve_lite.evaluation import Brief, EvaluationResult, Mutation
from openevolve_lite.ipd import description, scoring
from openevolve_lite.ipd.field import field_of
from openevolve_lite.ipd.guards import mutator, simplifier
from openevolve_lite.ipd.match import Lockstep
from openevolve_lite.ipd.round_robin import RoundRobin
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.sources import as_candidate, read_file

# One round robin cannot tell the best few apart, so these many are scored on the fresh seeds.
SHORTLIST = 3

Config = Mapping[str, Any] | None


def evaluate(program_path: str, seed: int = 0, config: Config = None) -> EvaluationResult:
    """Raises CandidateError if the program fails."""
    setup = Setup.of(config)
    candidate = as_candidate(read_file(Path(program_path)), setup.sandbox, setup.evaluator.timeout)
    return scoring.score(candidate, setup, seed)


def describe(config: Config = None) -> str:
    return description.describe(Setup.of(config), self_play=False)


def mutate(brief: Brief, seed: int, config: Config = None) -> Mutation | None:
    return mutator.mutate(brief, Setup.of(config), seed)


def simplify(code: str, seeds: Sequence[int], suffix: str = ".py", config: Config = None) -> str:
    return simplifier.simplify(code, seeds, Setup.of(config)) if suffix == ".py" else code


def baselines(seeds: Sequence[int], config: Config = None) -> dict[str, list[float]]:
    """The field's best player, scored as a candidate on these seeds."""
    setup = Setup.of(config)
    players = field_of(setup).players
    totals = RoundRobin(setup, len(players), setup.game.rules, 0, 1).scores().sum((1, 2))
    scores = {
        players[at].name: [
            scoring.score(Lockstep(players[at]), setup, seed).metrics["combined_score"]
            for seed in seeds
        ]
        for at in (-totals).argsort(kind="stable")[:SHORTLIST]
    }
    best = max(scores, key=lambda name: sum(scores[name]))
    return {best: scores[best]}
