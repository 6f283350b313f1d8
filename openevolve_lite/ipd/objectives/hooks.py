"""The evaluator's hooks that score programs."""

from pathlib import Path

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Config, Rivals, setup_with_rivals

# The plainest path is slower, and that alone must not count as a difference.
_REPLAY_PATIENCE = 10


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
    return _score(program_path, seed, config, rivals, plain=False)


def replay(
    program_path: str, seed: int = 0, config: Config = None, rivals: Rivals = None
) -> EvaluationResult:
    """As `evaluate`, with a fresh program for each match and no shortcut on either side."""
    return _score(program_path, seed, config, rivals, plain=True)


def _score(path: str, seed: int, config: Config, rivals: Rivals, plain: bool) -> EvaluationResult:
    entry = read_file(Path(path))
    setup = setup_with_rivals(config, rivals, entry.kind)
    seconds = setup.evaluator.timeout * (_REPLAY_PATIENCE if plain else 1)
    return scoring.score(as_player(entry, setup.sandbox, seconds), setup, seed, plain=plain)
