"""Turns whatever an evaluator returns into a score and strict JSON."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.evaluation import EvaluationResult

MAX_ARTIFACT_CHARACTERS = 20_000
MAX_NESTING = 8


def normalise(returned: object) -> EvaluationResult:
    if isinstance(returned, Mapping):
        returned = EvaluationResult(dict(returned))
    metrics = getattr(returned, "metrics", None)
    if not isinstance(metrics, Mapping):
        raise WorkError(
            "The evaluator must return a dict of metrics or an EvaluationResult, "
            f"not {type(returned).__name__}."
        )
    cases = _plain(getattr(returned, "cases", {}))
    return EvaluationResult(
        metrics=_plain(metrics),
        artifacts=_plain(getattr(returned, "artifacts", None) or {}),
        cases={name: score for name, score in cases.items() if is_number(score)},
        traces=dict(getattr(returned, "traces", {})),
        behaviour=bytes(getattr(returned, "behaviour", b"")),
    )


def fitness(metrics: Mapping[str, Any], features: Collection[str]) -> float:
    """`combined_score`, else the mean of the numbers that are not axes of the archive."""
    if "combined_score" in metrics:
        values = [metrics["combined_score"]]
    else:
        values = [
            value
            for name, value in metrics.items()
            if name not in features and (is_number(value) or value is None)
        ]
    if not values or not all(map(is_number, values)):
        reported = f": {str(metrics['error'])[:500]}" if metrics.get("error") else ""
        raise CandidateError("bad_score", f"the evaluator gave no finite score{reported}")
    return float(sum(value / len(values) for value in values))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _plain(value: Any, depth: int = 0) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Real):
        return _plain(float(value))
    if isinstance(value, Mapping) and depth < MAX_NESTING:
        return {str(name): _plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple) and depth < MAX_NESTING:
        return [_plain(item, depth + 1) for item in value[:MAX_ARTIFACT_CHARACTERS]]
    data = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return data.decode(errors="replace")[:MAX_ARTIFACT_CHARACTERS]
