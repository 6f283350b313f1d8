"""The hooks that evaluator.py offers the search. See docs/reference/evaluators.md."""

from openevolve_lite.evaluation import Task
from openevolve_lite.ipd.briefing.hooks import advise, describe, invite, outline
from openevolve_lite.ipd.engine import plain_path
from openevolve_lite.ipd.objectives.hooks import evaluate
from openevolve_lite.ipd.rules.hooks import fit, line_price, mutate, simplify
from openevolve_lite.ipd.validation.hooks import baselines, examine, examine_baselines, standing

__all__ = ["TASK", "baselines", "describe", "evaluate", "examine", "mutate", "simplify"]

_HOOKS = (invite, outline, advise, examine, examine_baselines, fit, line_price, standing)
TASK = Task({hook.__name__: hook for hook in _HOOKS}, plain_path)
