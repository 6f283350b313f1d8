"""The evaluator's hooks that score programs."""

from collections.abc import Sequence
from pathlib import Path

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Config, Rivals, Setup, setup_with_rivals
from openevolve_lite.ipd.validation.round_robin import RoundRobin

# One round robin cannot tell the best few apart, so these many are scored on the fresh seeds.
SHORTLIST = 3


def evaluate(
    program_path: str,
    seed: int = 0,
    config: Config = None,
    relatives: object = (),
    rivals: Rivals = None,
) -> EvaluationResult:
    """Score a program on one seed. Raises CandidateError if it fails.

    With `rivals`, the score is a rating against them. `relatives` has no effect: it is there for
    the evaluator files that pass it on.
    """
    entry = read_file(Path(program_path))
    setup = setup_with_rivals(config, rivals, entry.kind)
    candidate = as_player(entry, setup.sandbox, setup.evaluator.timeout)
    return scoring.score(candidate, setup, seed)


def baselines(seeds: Sequence[int], config: Config = None) -> dict[str, list[float]]:
    """The field's best player, scored as a candidate on these seeds. Self-play has no field."""
    setup = Setup.of(config)
    if setup.search.hall_of_fame:
        return {}
    players = field_of(setup).players
    totals = RoundRobin(setup, len(players), setup.game.rules, 0, 1).scores().sum((1, 2))
    scores = {
        players[at].name: [
            scoring.score(players[at], setup, seed).metrics["combined_score"] for seed in seeds
        ]
        for at in (-totals).argsort(kind="stable")[:SHORTLIST]
    }
    best = max(scores, key=lambda name: sum(scores[name]))
    return {best: scores[best]}
