"""OpenEvolve's cascade: cheap stages first, and the costly ones for programs that pass."""

from collections.abc import Iterator, Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.evaluating import results


def run(stages: Iterator[EvaluationResult], thresholds: Sequence[float]) -> EvaluationResult:
    """A stage is only drawn from `stages` once the results so far have reached its threshold."""
    result = next(stages)
    for threshold in thresholds:
        if not _reaches(result, threshold) or not (later := next(stages, None)):
            break
        result = _merged(result, later)
    return result


def _reaches(result: EvaluationResult, threshold: float) -> bool:
    try:
        return results.fitness(result, features=["error"]) >= threshold
    except CandidateError:
        return False


def _merged(earlier: EvaluationResult, later: EvaluationResult) -> EvaluationResult:
    metrics = earlier.metrics | later.metrics
    # As in OpenEvolve, where it would otherwise enter the mean.
    if results.is_number(metrics.get("error")):
        del metrics["error"]
    return EvaluationResult(
        metrics,
        earlier.artifacts | later.artifacts,
        earlier.cases | later.cases,
        earlier.traces | later.traces,
        later.behaviour or earlier.behaviour,
    )
