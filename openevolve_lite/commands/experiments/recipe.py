"""A run's recipe: all that shapes its result, apart from its random seed and its fold.

Runs with one recipe are repetitions of each other, and so can be averaged.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from openevolve_lite.config import Config

Recipe = dict[str, Any]

# Keys, and beginnings of keys, that tell repetitions apart or bear only on speed and place.
_LEFT_OUT = (
    *("random_seed", "game.holdout_fold", "log_level", "checkpoint_interval", "sandbox."),
    *("evaluator.file", "evaluator.timeout", "evaluator.parallel_evaluations"),
    *("llm.api_", "llm.timeout", "llm.retr", "llm.prices", "prompt.template_dir"),
)
# Those that say how a program is scored, rather than how it is searched for.
_RULES = ("game.", "evaluator.source", "evaluator.evaluator_args", "search.hall_of_fame", "axelrod")
_LONGEST_SHOWN = 40


def recipe_of(config: Config, programs: Sequence[str]) -> Recipe:
    """By dotted key. `programs` holds the code of the initial programs."""
    values = config.model_copy(update={"llm": config.llm.storable()}).model_dump(mode="json")
    idle = ("llm.", "prompt.") if config.mutator == "builtin" else ()
    kept = {key: value for key, value in _flat(values) if not key.startswith(_LEFT_OUT + idle)}
    return kept | {"initial_programs": digest(programs)}


def differences(recipes: Sequence[Recipe]) -> dict[str, list[str]]:
    """By key, each recipe's value, where those that have the key do not all agree."""
    found = {}
    for key in dict.fromkeys(key for recipe in recipes for key in recipe):
        values = [recipe[key] for recipe in recipes if key in recipe]
        if any(value != values[0] for value in values):
            found[key] = [_shown(each[key]) if key in each else "not used" for each in recipes]
    return found


def is_rule(key: str) -> bool:
    """Whether scores that were earned under different values of this key do not compare."""
    return key.startswith(_RULES)


def digest(value: object) -> str:
    """A short stand-in for a long value."""
    return "#" + hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return (
        text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 14]}... {digest(value)}"
    )


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and not prefix:
            yield from _flat(value, f"{key}.")
        else:
            yield prefix + key, value
