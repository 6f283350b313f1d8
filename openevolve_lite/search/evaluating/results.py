"""Turns whatever an evaluator returns into a score and strict JSON."""

import math
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.evaluation import EvaluationResult

MAX_ARTIFACT_CHARACTERS = 20_000
MAX_NESTING = 8
# The artifact that names the setting which would allow what the sandbox refused.
DENIAL = "sandbox_denial"
SCORE = "combined_score"
# OpenEvolve's axes of the archive, which need no metric.
BUILT_IN_AXES = ("complexity", "diversity", "score")
_ERROR_NAME = re.compile("error|exception|failure|stderr", re.IGNORECASE)


def normalise(returned: object) -> EvaluationResult:
    if isinstance(returned, Mapping):
        returned = EvaluationResult(dict(returned))
    metrics = getattr(returned, "metrics", None)
    if not isinstance(metrics, Mapping):
        raise WorkError(
            "The evaluator must return a dict of metrics or an EvaluationResult, "
            f"not {type(returned).__name__}."
        )
    cases, traces = plain(dict(getattr(returned, "cases", {}))), getattr(returned, "traces", {})
    return EvaluationResult(
        metrics=plain(metrics),
        artifacts=plain(dict(getattr(returned, "artifacts", None) or {})),
        cases={name: score for name, score in cases.items() if is_number(score)},
        traces={plain(str(name)): _text(trace) for name, trace in traces.items()},
        behaviour=bytes(getattr(returned, "behaviour", b"")),
    )


def fitness(result: EvaluationResult, features: Collection[str]) -> float:
    """`combined_score`, else the mean of the numbers that are not axes of the archive."""
    metrics = result.metrics
    if SCORE in metrics:
        values = [metrics[SCORE]]
    else:
        # None may have been NaN, but under `error` it says that all went well.
        numbers = {
            name: value
            for name, value in metrics.items()
            if is_number(value) or (value is None and name != "error")
        }
        values = [numbers[name] for name in numbers if name not in features] or [*numbers.values()]
    if not values or not all(map(is_number, values)):
        reported = f": {str(metrics['error'])[:500]}" if metrics.get("error") else ""
        denial = f"\n{result.artifacts[DENIAL]}" if DENIAL in result.artifacts else ""
        raise CandidateError("bad_score", f"the evaluator gave no finite score{reported}{denial}")
    return float(sum(value / len(values) for value in values))


def scored_metrics(found: Sequence[EvaluationResult]) -> frozenset[str]:
    """The metrics on which the scores of these results rest."""
    if any(SCORE in each.metrics for each in found):
        return frozenset([SCORE])
    numbers = [{name for name in each.metrics if is_number(each.metrics[name])} for each in found]
    return frozenset(set.intersection(*numbers) - {"error"} if numbers else ())


def require(result: EvaluationResult, metrics: Collection[str]) -> None:
    """Fail a result that lacks the usual metrics, since its mean would be on another scale.

    Many evaluators catch a crash and return only `{"error": 1.0}`. A cascade that stops early
    leaves out some metrics too, but reports no error.
    """
    missing = sorted(set(metrics) - set(result.metrics))
    if missing and (len(missing) == len(metrics) or "error" in result.metrics):
        said = complaint(result) or _listed(result)
        lack = f"the evaluator gave no {missing[0]}, as it did for the initial programs"
        raise CandidateError("bad_score", f"{lack}. {said}")


def require_axes(result: EvaluationResult, axes: Collection[str]) -> None:
    """Fail a result that has no number for one of the archive's axes."""
    for axis in axes:
        if axis not in BUILT_IN_AXES and not is_number(
            (result.artifacts | result.metrics).get(axis)
        ):
            lack = (
                f"database.feature_dimensions names {axis}, but the evaluator gave no such number"
            )
            raise CandidateError("bad_score", f"{lack}. {complaint(result) or _listed(result)}")


def _listed(result: EvaluationResult) -> str:
    return f"It gave {', '.join(result.metrics)}."


def complaint(result: EvaluationResult) -> str:
    """The text of an error that the evaluator caught and reported, if there is one."""
    texts = (
        value.strip()[:500]
        for name, value in (result.artifacts | result.metrics).items()
        if isinstance(value, str) and _ERROR_NAME.search(name)
    )
    return "\n".join(dict.fromkeys(filter(None, texts)))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def plain(value: Any, depth: int = 0) -> Any:
    """The value as strict JSON can hold it, and of a bounded size."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, int):
        return value if abs(value or 0) <= sys.float_info.max else None
    if isinstance(value, Real):
        return plain(float(value))
    if isinstance(value, Mapping) and depth < MAX_NESTING:
        return {plain(str(name)): plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple) and depth < MAX_NESTING:
        return [plain(item, depth + 1) for item in value[:MAX_ARTIFACT_CHARACTERS]]
    return _text(value)[:MAX_ARTIFACT_CHARACTERS]


def _text(value: object) -> str:
    data = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return data.decode(errors="replace")
