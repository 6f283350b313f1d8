"""Puts a converted file together."""

import inspect
import json
import math
import re
import textwrap
from dataclasses import dataclass
from string import Template

import numpy as np

from openevolve_lite.ipd.converting import parts
from openevolve_lite.ipd.converting.nesting import nested
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.python.classes import player_name
from openevolve_lite.ipd.players.python.moves import is_contest_defection
from openevolve_lite.ipd.rules.formats.labels import classifier_lines


@dataclass(frozen=True)
class Convertible:
    name: str
    code: str
    # One of `parts.MATCHES`.
    form: str
    stochastic: bool


def printed(original: Convertible, target: str, rules: Rules, seed: int | None = None) -> str:
    """With a `seed`, the file draws the numbers that the original does in a match with that."""
    is_class, is_script = original.form == "axelrod", target == "bastille"
    if is_class and target == "axelrod":
        return original.code
    inner = nested(original.code, stand_in=target != "axelrod")
    has_stand_in = is_class or "= _axl" in inner.body
    before = [_terms(rules)] * is_class + [parts.STAND_IN] * has_stand_in
    after = [parts.MATCHES[original.form]]
    if seed is not None:
        after += [parts.SEEDED_PLAYER] * has_stand_in + [parts.SEEDED_PROCESS] * is_script
        after += [parts.SEEDED_NUMPY] * (is_script and "numpy" in original.code)
    after.append(parts.FORMATS[target])
    ours = "".join(before + after)
    imports = inner.top + [
        f"import {module} as {name}"
        for name, module in parts.IMPORTS.items()
        if re.search(rf"\b{name}\b", ours)
    ]
    strategy = (
        'def _load():\n    """The strategy as it was written. Each match runs this afresh."""\n'
        f"{inner.body}\n    return {player_name(original.code) or 'strategy'}\n"
    )
    values = {
        "name": json.dumps(original.name),
        "classifier": textwrap.indent(
            "\n".join(classifier_lines(original.stochastic, [])), " " * 4
        ),
        "is_defection": inspect.getsource(is_contest_defection),
        "seed": seed,
        "state": _twister_state(seed or 0),
    }
    filled = [Template(part).substitute(values) for part in after]
    head = "#!/usr/bin/env python3\n" * is_script
    head += f"# {original.name!a} in the {target} format, written by openevolve-lite.\n"
    head += "".join(f"{line}\n" for line in imports)
    return "\n\n".join([head, *before, strategy, *filled])


def _terms(rules: Rules) -> str:
    length = rules.turns if math.isfinite(rules.announced_length) else 'float("inf")'
    payoffs = tuple(int(each) if each == int(each) else each for each in rules.payoffs.by_outcome)
    return (
        "# What the strategy is told of the game, since this format tells it nothing.\n"
        f"LENGTH = {length}\n"
        f"NOISE = {rules.noise}\n"
        f"PAYOFFS = {payoffs}  # reward, sucker, temptation, punishment\n"
    )


def _twister_state(seed: int) -> tuple[int, ...]:
    """That of a player's own generator, in the form of Python's, which is the same twister."""
    _, words, place, *_ = np.random.RandomState(seed).get_state()
    return (*map(int, words), int(place))
