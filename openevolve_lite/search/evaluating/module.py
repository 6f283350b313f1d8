"""An evaluator file as a module: which of its functions count, and what they take."""

import inspect
import sys
import types
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from openevolve_lite.evaluation import Task
from openevolve_lite.search.evaluating import sources
from openevolve_lite.search.evaluating.hooks import HOOKS

STAGES = ("evaluate_stage1", "evaluate_stage2", "evaluate_stage3")
PLAIN = "plain_path"
_OPTIONAL = {"config", "programs", "rivals", "seed", "suffix"}

# By function, the names of its parameters.
Interface = Mapping[str, list[str]]


def load(path: str, source: str) -> types.ModuleType:
    module = sys.modules["evaluator"] = types.ModuleType("evaluator")
    module.__file__ = path
    sys.path.insert(0, str(Path(path).parent))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    # A confined file is loaded for each program, so most are spared the search for a task.
    if "openevolve_lite." in source or any(map(sources.TASK.fullmatch, list(sys.modules))):
        task = sources.read(Path(path), source).task
        vars(module)["__task__"] = task and import_module(task).TASK
    return module


def functions(module: types.ModuleType, hooks_by_name: bool) -> dict[str, Callable[..., Any]]:
    """Those of the file's functions that the search may call."""
    task: Task | None = getattr(module, "__task__", None)
    found = dict(task.hooks if task else {})
    for name in ("evaluate", *STAGES, "replay", *HOOKS):
        if callable(function := getattr(module, name, None)) and (
            name.startswith("evaluate") or _is_hook(module, name, function, hooks_by_name)
        ):
            found[name] = function
    return {name: _with_switch(each, task) for name, each in found.items()} if task else found


def _with_switch(function: Callable[..., Any], task: Task) -> Callable[..., Any]:
    """The function with one more parameter, `plain_path`, which turns off the task's shortcuts."""

    def call(*arguments: object, plain_path: bool = False, **named: object) -> Any:
        with task.plain_path() if plain_path else nullcontext():
            return function(*arguments, **named)

    vars(call)["parameters"] = [*inspect.signature(function).parameters, PLAIN]
    return call


def interface(functions: Mapping[str, Callable[..., Any]]) -> Interface:
    return {
        name: getattr(each, "parameters", None) or list(inspect.signature(each).parameters)
        for name, each in functions.items()
    }


def _is_hook(
    module: types.ModuleType, name: str, function: Callable[..., Any], by_name: bool
) -> bool:
    """A file written for OpenEvolve may have SymPy's `simplify`, or a `describe` of its own."""
    if name in getattr(module, "__all__", ()):
        return True
    if name not in HOOKS or (count := HOOKS[name].arguments) is None:
        return False
    if by_name or getattr(function, "__module__", None) != module.__name__:
        return by_name
    signature = inspect.signature(function)
    named = dict.fromkeys(_OPTIONAL.intersection(list(signature.parameters)[count:]))
    try:
        signature.bind(*[None] * count, **named)
    except TypeError:
        return False
    return True
