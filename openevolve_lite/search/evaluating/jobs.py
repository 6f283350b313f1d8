"""What runs on a worker. Each job takes the evaluator first, and depends on its arguments alone."""

import dataclasses
from collections.abc import Collection, Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.programs.size import size_of
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.evaluating.module import PLAIN
from openevolve_lite.search.steps import Outcome, Survey, TrialEvaluation
from openevolve_lite.search.trials import Trial


def survey(evaluator: Evaluator, programs: Sequence[str]) -> Survey:
    description = evaluator.call("describe", suffix=evaluator.suffix, programs=programs)
    return Survey(
        seeded=evaluator.takes("seed"),
        suffix=evaluator.suffix,
        description=str(description or ""),
        hooks=evaluator.hooks,
        has_task=evaluator.takes(PLAIN),
        line_price=float(evaluator.call("line_price") or 0),
    )


def score(
    evaluator: Evaluator, outcome: Outcome, trials: Sequence[Trial], metrics: Collection[str] = ()
) -> Outcome:
    """The outcome with its program's size and scores. It fails if `metrics` are missing."""
    code, evaluations = outcome.code or "", []
    outcome = dataclasses.replace(outcome, lines=size_of(code, evaluator.suffix).lines)
    for trial in trials:
        outcome = dataclasses.replace(outcome, attempts=outcome.attempts + 1)
        try:
            fitness, result = evaluator.evaluate(code, trial.seed, trial.rivals)
            results.require(result, metrics)
            results.require_axes(result, evaluator.config.database.feature_dimensions)
        except CandidateError as error:
            return outcome.failed(error.kind, error.message)
        evaluations.append(TrialEvaluation.of(trial.number, fitness, result))
    return dataclasses.replace(outcome, evaluations=tuple(evaluations))
