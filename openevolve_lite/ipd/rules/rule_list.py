"""Rules as data."""

from typing import NamedTuple

from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.rules.statistics import Flag
from openevolve_lite.ipd.rules.vocabulary import RATES, STATISTICS


class Condition(NamedTuple):
    """A statistic is at least, or at most, a bound. A flag counts as 0 or 1."""

    statistic: str
    at_least: bool
    bound: float

    @property
    def clause(self) -> str:
        statistic = STATISTICS[self.statistic]
        if isinstance(statistic, Flag):
            return statistic.clause.format("defected" if self.at_least else "cooperated")
        bound = f"{self.bound:.0%}" if self.statistic in RATES else f"{self.bound}"
        clause = statistic.clause.format(f"at {'least' if self.at_least else 'most'} {bound}")
        for plural, singular in _SINGULARS.items():
            clause = clause.replace(plural, singular)
        return clause


_SINGULARS = {
    " 1 turns have": " 1 turn has",
    " 1 turns are": " 1 turn is",
    " 1 turns running": " 1 turn",
    " 1 times": " once",
    " 1 defections": " 1 defection",
    "at most 0 of": "none of",
    "at most 0% of": "none of",
    "at most 0 ": "0 ",
}


class Rule(NamedTuple):
    """Make this move if all the conditions hold."""

    conditions: tuple[Condition, ...]
    move: int

    @property
    def sentence(self) -> str:
        verb = "Defect" if self.move == DEFECT else "Cooperate"
        *others, last = [condition.clause for condition in self.conditions]
        return f"{verb} if {', '.join(others)}{', and ' * bool(others)}{last}."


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
