"""An evaluator file as a module: which of its functions count, and what they take."""

import inspect
import sys
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

STAGES = ("evaluate_stage1", "evaluate_stage2", "evaluate_stage3")
# With the number of arguments that each is given by position.
HOOKS = {"describe": 0, "mutate": 1, "simplify": 2, "baselines": 1}
_OPTIONAL = {"config", "programs", "relatives", "rivals", "seed", "suffix"}

# By function, the names of its parameters.
Interface = Mapping[str, list[str]]


def load(path: str, source: str) -> types.ModuleType:
    module = sys.modules["evaluator"] = types.ModuleType("evaluator")
    module.__file__ = path
    sys.path.insert(0, str(Path(path).parent))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def interface(module: types.ModuleType, hooks_by_name: bool) -> Interface:
    return {
        name: list(inspect.signature(function).parameters)
        for name in ("evaluate", *STAGES, *HOOKS)
        if callable(function := getattr(module, name, None))
        and (name not in HOOKS or hooks_by_name or _is_hook(module, name, function))
    }


def _is_hook(module: types.ModuleType, name: str, function: Callable[..., Any]) -> bool:
    """A file written for OpenEvolve may have SymPy's `simplify`, or a `describe` of its own."""
    if name in getattr(module, "__all__", ()):
        return True
    if getattr(function, "__module__", None) != module.__name__:
        return False
    signature = inspect.signature(function)
    named = dict.fromkeys(_OPTIONAL.intersection(list(signature.parameters)[HOOKS[name] :]))
    try:
        signature.bind(*[None] * HOOKS[name], **named)
    except TypeError:
        return False
    return True
