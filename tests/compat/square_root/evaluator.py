import runpy

from openevolve.evaluation_result import EvaluationResult


def evaluate(program_path):
    miss = runpy.run_path(program_path)["root"]() ** 2 - 2
    return EvaluationResult(
        metrics={"combined_score": 1 / (1 + abs(miss))},
        artifacts={"hint": "too high" if miss > 0 else "too low"},
    )
