"""The functions that evaluator.py offers the search. See docs/reference/evaluators.md."""

from openevolve_lite.ipd.briefing.hooks import describe
from openevolve_lite.ipd.objectives.hooks import baselines, evaluate
from openevolve_lite.ipd.rules.hooks import mutate, simplify

__all__ = ["baselines", "describe", "evaluate", "mutate", "simplify"]
