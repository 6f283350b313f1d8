"""The evaluator's hook that scores programs."""

from pathlib import Path

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import is_plain
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Config, Rivals, setup_with_rivals

# The plain path is slower, and that alone must not fail a program.
_PLAIN_PATIENCE = 10


def evaluate(
    program_path: str, seed: int = 0, config: Config = None, rivals: Rivals = None
) -> EvaluationResult:
    """Score a program on one seed, or rate it against `rivals`. Raises CandidateError."""
    entry = read_file(Path(program_path))
    setup = setup_with_rivals(config, rivals, entry.kind)
    seconds = setup.evaluator.timeout * (_PLAIN_PATIENCE if is_plain() else 1)
    return scoring.score(as_player(entry, setup.sandbox, seconds), setup, seed)
