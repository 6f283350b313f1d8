"""Rules as data."""

import functools
from typing import NamedTuple

from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, Statistic, Vocabulary, with_inputs

MAX_CONDITIONS = 4
MAX_RULES = 100


class Condition(NamedTuple):
    """A statistic is at least, or at most, a bound. A flag counts as 0 or 1."""

    statistic: str
    at_least: bool
    bound: float


class Rule(NamedTuple):
    """Make this move if all the conditions hold."""

    conditions: tuple[Condition, ...]
    move: int


class Tuned(NamedTuple):
    """A value for one of a statistic's numbers, in place of its default."""

    statistic: str
    number: str
    value: float


class RuleList(NamedTuple):
    """After the opening, the first rule that fits decides. If none does, repeat their last move."""

    rules: tuple[Rule, ...] = ()
    opening: int = COOPERATE
    tuned: tuple[Tuned, ...] = ()
    # Statistics that are not ours, such as a model's. They are untrusted code.
    inventions: tuple[Statistic, ...] = ()

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.inventions)

    @property
    def tested(self) -> frozenset[str]:
        """The statistics that its conditions name."""
        return frozenset([each.statistic for rule in self.rules for each in rule.conditions])

    @property
    def needed(self) -> list[Statistic]:
        """All that must be computed for those, in order."""
        return _needed(self.tested, self.inventions)

    def numbers(self, statistic: Statistic) -> dict[str, float]:
        own = {each.number: each.value for each in self.tuned if each.statistic == statistic.name}
        return dict(statistic.numbers) | own

    def with_number(self, statistic: str, number: str, value: float) -> "RuleList":
        others = [each for each in self.tuned if each[:2] != (statistic, number)]
        is_default = dict(self.vocabulary[statistic].numbers)[number] == value
        new = [] if is_default else [Tuned(statistic, number, value)]
        return self._replace(tuned=tuple(sorted([*others, *new])))

    def with_spare_numbers_of(self, other: "RuleList") -> "RuleList":
        """With another list's numbers for the statistics that no rule here needs."""
        needed = {each.name for each in self.needed}
        own = (each for each in self.tuned if each.statistic in needed)
        spare = (each for each in other.tuned if each.statistic not in needed)
        return self._replace(tuned=tuple(sorted([*own, *spare])))

    def spliced(self, start: int, end: int, *rules: Rule) -> "RuleList":
        """With these rules in place of those from `start` to before `end`."""
        return RuleList((*self.rules[:start], *rules, *self.rules[end:]), *self[1:])

    def without(self, statistic: str) -> "RuleList":
        """Without the rules that need a statistic, themselves or through another."""

        def needs_it(rule: Rule) -> bool:
            return any(each.name == statistic for each in self._replace(rules=(rule,)).needed)

        return self._replace(rules=tuple(rule for rule in self.rules if not needs_it(rule)))

    def trimmed(self) -> "RuleList":
        """Without the numbers and inventions that no rule needs."""
        names = {each.name for each in self.needed}
        return self._replace(
            tuned=tuple(each for each in self.tuned if each.statistic in names),
            inventions=tuple(each for each in self.inventions if each.name in names),
        )


TIT_FOR_TAT = RuleList()


def vocabulary_with(inventions: tuple[Statistic, ...]) -> Vocabulary:
    return STATISTICS | {each.name: each for each in inventions} if inventions else STATISTICS


@functools.lru_cache(maxsize=1024)
def _needed(names: frozenset[str], inventions: tuple[Statistic, ...]) -> list[Statistic]:
    return with_inputs(names, vocabulary_with(inventions))
