"""Tunes all the numbers of the statistics at once, by a plain evolution strategy.

One number seldom gains by itself, since the others and the rules were fitted round it.
"""

import math
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import fmean

import numpy as np

from openevolve_lite.ipd.engine.matches import Floats
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import is_whole

Scorer = Callable[[RuleList], float]

# A generation tries so many pairs of opposite moves. Each scales a number by about e to this power.
_PAIRS, _SPREAD = 6, 0.4


def tuned(rules: RuleList, generations: Iterable[Scorer], rng: random.Random) -> RuleList:
    """The rules with the numbers that did well. Each generation scores on matches of its own."""
    knobs = _Knobs(rules)
    path = [np.zeros(len(knobs))]
    for scorer in generations if knobs.numbers else ():
        moves = np.array([[rng.gauss(0, _SPREAD) for _ in path[0]] for _ in range(_PAIRS)])
        gains = np.zeros(_PAIRS)
        for at, move in enumerate(moves):
            with _faults() as faults:
                gain = scorer(knobs.turned(path[-1] + move)) - scorer(knobs.turned(path[-1] - move))
            gains[at] = 0 if faults else gain
        path.append(path[-1] + (gains[:, None] * moves).sum(0) / (abs(gains).sum() or 1))
    # The path wanders with the luck of its matches, so its later half's mean is the best guess.
    return knobs.turned(np.mean(path[len(path) // 2 :], 0)) if path[-1].any() else rules


class _Knobs:
    """Each float, and for each long statistic one shift of all the bounds on it."""

    def __init__(self, rules: RuleList) -> None:
        self._rules = rules
        numbers = ((it.name, *pair) for it in rules.needed for pair in rules.numbers(it).items())
        # A whole number is a period or a depth, which near ones do not resemble.
        self.numbers = [each for each in numbers if isinstance(each[2], float)]
        conditions = [each for rule in rules.rules for each in rule.conditions]
        # The bounds show on what scale a statistic's values lie.
        self._scales = {
            it.name: 0.05
            + fmean(abs(each.bound) for each in conditions if each.statistic == it.name)
            for it in rules.needed
            if it.numbers and it.is_long and it.name in rules.tested and not is_whole(it)
        }

    def __len__(self) -> int:
        return len(self.numbers) + len(self._scales)

    def turned(self, steps: Floats) -> RuleList:
        rules, (own, others) = self._rules, np.split(steps, [len(self.numbers)])
        for (name, number, old), step in zip(self.numbers, own.tolist(), strict=True):
            rules = rules.with_number(name, number, _scaled(old, math.exp(step)))
        shifts = dict(zip(self._scales, others.tolist(), strict=True))

        def shifted(condition: Condition) -> Condition:
            name, at_least, bound = condition
            if name not in shifts:
                return condition
            return Condition(
                name, at_least, round(bound + self._scales[name] * shifts[name], 2) + 0
            )

        return rules._replace(
            rules=tuple(Rule(tuple(map(shifted, it.conditions)), it.move) for it in rules.rules)
        )


def _scaled(old: float, factor: float) -> float:
    """A number between 0 and 1 has its odds scaled, so that it stays there."""
    if 0 < old < 1:
        return min(max(round(old * factor / (old * factor + 1 - old), 3), 0.001), 0.999)
    return float(f"{old * factor:.3g}")


@contextmanager
def _faults() -> Iterator[set[type]]:
    """Collects what inventions raise, since their author never chose these numbers."""
    faults, usual = set[type](), sys.unraisablehook
    sys.unraisablehook = lambda raised: faults.add(raised.exc_type)
    try:
        yield faults
    finally:
        sys.unraisablehook = usual
