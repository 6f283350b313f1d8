"""The hooks that evaluator.py offers the search. See docs/reference/evaluators.md."""

import sys

from openevolve_lite.ipd.briefing.hooks import describe
from openevolve_lite.ipd.objectives.hooks import baselines, evaluate
from openevolve_lite.ipd.rules.hooks import mutate, simplify

__all__ = ["baselines", "describe", "evaluate", "mutate", "simplify"]

# The search takes from this module every hook that an evaluator file does not name itself.
vars(evaluate)["HOOKS"] = sys.modules[__name__]
