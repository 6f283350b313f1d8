"""The hooks that evaluator.py offers the search. See docs/reference/evaluators.md."""

import sys

from openevolve_lite.ipd.briefing.hooks import advise, describe
from openevolve_lite.ipd.objectives.hooks import evaluate, replay
from openevolve_lite.ipd.rules.hooks import line_price, mutate, simplify
from openevolve_lite.ipd.validation.hooks import baselines, examine, examine_baselines, standing

__all__ = [
    "advise",
    "baselines",
    "describe",
    "evaluate",
    "examine",
    "examine_baselines",
    "line_price",
    "mutate",
    "replay",
    "simplify",
    "standing",
]

# The search takes from this module every hook that an evaluator file does not name itself.
vars(evaluate)["HOOKS"] = sys.modules[__name__]
