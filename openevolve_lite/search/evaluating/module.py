"""An evaluator file as a module: which of its functions count, and what they take."""

import inspect
import sys
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

STAGES = ("evaluate_stage1", "evaluate_stage2", "evaluate_stage3")
# With the number of arguments that each is given by position.
_OWN_HOOKS = {"describe": 0, "mutate": 1, "simplify": 2, "baselines": 1}
# These count only if the file lists them in `__all__`, or if they stand in the module that its
# `evaluate` carries as `HOOKS`. So a file that borrows `evaluate` gets them without naming them.
_LENT_HOOKS = ("replay", "examine", "examine_baselines", "standing", "advise", "line_price")
HOOKS = (*_OWN_HOOKS, *_LENT_HOOKS)
_OPTIONAL = {"config", "programs", "rivals", "seed", "suffix"}

# By function, the names of its parameters.
Interface = Mapping[str, list[str]]


def load(path: str, source: str) -> types.ModuleType:
    module = sys.modules["evaluator"] = types.ModuleType("evaluator")
    module.__file__ = path
    sys.path.insert(0, str(Path(path).parent))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def functions(module: types.ModuleType, hooks_by_name: bool) -> dict[str, Callable[..., Any]]:
    """Those of the file's functions that the search may call."""
    found = {
        name: function
        for name in ("evaluate", *STAGES, *_OWN_HOOKS)
        if callable(function := getattr(module, name, None))
        and (name not in HOOKS or hooks_by_name or _is_hook(module, name, function))
    }
    lender = getattr(found.get("evaluate"), "HOOKS", None)
    for name in _LENT_HOOKS:
        home = module if name in getattr(module, "__all__", ()) else lender
        if callable(function := getattr(home, name, None)):
            found[name] = function
    return found


def interface(functions: Mapping[str, Callable[..., Any]]) -> Interface:
    return {name: list(inspect.signature(each).parameters) for name, each in functions.items()}


def _is_hook(module: types.ModuleType, name: str, function: Callable[..., Any]) -> bool:
    """A file written for OpenEvolve may have SymPy's `simplify`, or a `describe` of its own."""
    if name in getattr(module, "__all__", ()):
        return True
    if getattr(function, "__module__", None) != module.__name__:
        return False
    signature = inspect.signature(function)
    named = dict.fromkeys(_OPTIONAL.intersection(list(signature.parameters)[_OWN_HOOKS[name] :]))
    try:
        signature.bind(*[None] * _OWN_HOOKS[name], **named)
    except TypeError:
        return False
    return True


def scores(name: str) -> bool:
    """Whether the function returns metrics, as `evaluate` does."""
    return name == "replay" or name not in HOOKS
