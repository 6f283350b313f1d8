"""Rules as data."""

from typing import NamedTuple

from openevolve_lite.ipd.game import COOPERATE


class Condition(NamedTuple):
    """A statistic is at least, or at most, a bound. A flag counts as 0 or 1."""

    statistic: str
    at_least: bool
    bound: float


class Rule(NamedTuple):
    """Make this move if all the conditions hold."""

    conditions: tuple[Condition, ...]
    move: int


class RuleList(NamedTuple):
    """From the second turn on, the first rule that fits decides.

    With an `opening`, the rules stand alone: that is the first move, and where no rule fits they
    repeat the opponent's last move. Without one, the program's own code makes those moves.
    """

    rules: tuple[Rule, ...] = ()
    opening: int | None = None

    @property
    def alone(self) -> bool:
        return self.opening is not None

    @property
    def statistics(self) -> set[str]:
        return {condition.statistic for rule in self.rules for condition in rule.conditions}

    @property
    def size(self) -> int:
        """The number of conditions."""
        return sum(len(rule.conditions) for rule in self.rules)

    def spliced(self, start: int, end: int, *rules: Rule) -> "RuleList":
        """With these rules in place of those from `start` to before `end`."""
        return RuleList((*self.rules[:start], *rules, *self.rules[end:]), self.opening)


TIT_FOR_TAT = RuleList((), COOPERATE)
