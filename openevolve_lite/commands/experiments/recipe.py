"""A run's recipe: all that shapes its result, apart from its random seed and its fold.

Runs with one recipe are repetitions of each other, and so can be averaged.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from openevolve_lite.config import Config
from openevolve_lite.config.keys import digest, flat
from openevolve_lite.search.initial import InitialProgram

Recipe = dict[str, Any]

# Keys, and beginnings of keys, that tell repetitions apart or bear only on speed and place.
_LEFT_OUT = (
    *("random_seed", "game.holdout_fold", "log_level", "checkpoint_interval", "sandbox."),
    *("evaluator.file", "evaluator.timeout", "evaluator.parallel_evaluations"),
    *("llm.api_", "llm.default_", "llm.timeout", "llm.retr", "llm.prices", "prompt.template_dir"),
)
# Those that say how a program is scored, rather than how it is searched for.
_RULES = ("game.", "evaluator.source", "evaluator.evaluator_args", "search.hall_of_fame", "axelrod")
_LONGEST_SHOWN = 40


@dataclass(frozen=True)
class Code:
    """Programs or an evaluator in a recipe. They are shown by name, and compared by content."""

    name: str = field(compare=False)
    digest: str


def recipe_of(config: Config, programs: Sequence[InitialProgram]) -> Recipe:
    """By dotted key."""
    values = config.model_copy(update={"llm": config.llm.storable()}).model_dump(mode="json")
    idle = ("llm.", "prompt.") if config.mutator == "builtin" else ()
    kept = {key: value for key, value in flat(values) if not key.startswith(_LEFT_OUT + idle)}
    names = ", ".join(each.name for each in programs)
    return kept | {"initial_programs": Code(names, digest([each.code for each in programs]))}


def differences(recipes: Sequence[Recipe]) -> dict[str, list[str]]:
    """By key, each recipe's value, where those that have the key do not all agree."""
    found = {}
    for key in dict.fromkeys(key for recipe in recipes for key in recipe):
        values = [recipe[key] for recipe in recipes if key in recipe]
        if any(value != values[0] for value in values):
            found[key] = [
                _shown(each[key], values) if key in each else "not used" for each in recipes
            ]
    return found


def is_rule(key: str) -> bool:
    """Whether scores that were earned under different values of this key do not compare."""
    return key.startswith(_RULES)


def identity(recipe: Recipe) -> str:
    return digest({key: getattr(value, "digest", value) for key, value in recipe.items()})


def _shown(value: object, among: Sequence[object]) -> str:
    if isinstance(value, Code):
        is_clear = all(each == value or getattr(each, "name", "") != value.name for each in among)
        return value.name if is_clear else f"{value.name} {value.digest}"
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return (
        text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 14]}... {digest(value)}"
    )
