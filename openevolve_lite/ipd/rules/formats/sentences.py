"""A rule as a sentence, for the comment above it."""

import itertools
import re

from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.rules.rule_list import Condition, Rule
from openevolve_lite.ipd.rules.statistics import Flag
from openevolve_lite.ipd.rules.vocabulary import OPPOSITES, RATES, STATISTICS

# Patterns that read badly with a bound of 0, 1 or 100%, each with its replacement, in order.
_IDIOMS = {
    r"at most 0 times more than": "no more often than",
    r"at least 0 times more than": "at least as often as",
    r"raises (.*) by at most 0%": r"does not raise \1",
    r"raises (.*) by at least 0%": r"does not lower \1",
    r"(\w+) have (\w+) for at most 0 turns running": r"\1 have not just \2",
    r"(\w+) have (\w+) for at least 1 turns running": r"\1 just \2",
    r"both have not just": "we have not both just",
    r"have (.*) at most 0 times": r"have never \1",
    r"at most 0%? of": "none of",
    r"at most 0 ": "no ",
    r"at least 100% of": "all of",
    r"(?<!to) 1 turns have": " 1 turn has",
    r"(?<!to) 1 turns are": " 1 turn is",
    r"(?<!to) 1 turns running": " 1 turn",
    r"(?<!to) 1 times": " once",
    r"(?<!to) 1 defections": " 1 defection",
}


def sentence(rule: Rule) -> str:
    verb = "Defect" if rule.move == DEFECT else "Cooperate"
    groups = itertools.groupby(rule.conditions, key=lambda condition: condition.statistic)
    *others, last = [clause for _, group in groups for clause in _clauses(*group)]
    return f"{verb} if {', '.join(others)}{', and ' * bool(others)}{last}."


def _clauses(*conditions: Condition) -> list[str]:
    """Of conditions on one statistic. A lower and an upper bound make one clause."""
    name = conditions[0].statistic
    statistic = STATISTICS[name]
    if isinstance(statistic, Flag):
        verbs = ("defected" if each.at_least else "cooperated" for each in conditions)
        return list(map(statistic.clause.format, verbs))
    match conditions:
        case (_, True, low), (_, False, high) if 0 < low <= high:
            extent = "exactly" if low == high else f"{_number(name, low)} to"
            return [_idiomatic(statistic.clause.format(f"{extent} {_number(name, high)}"))]
    return [_clause(*each) for each in conditions]


def _clause(name: str, at_least: bool, bound: float) -> str:
    clause = STATISTICS[name].clause
    if bound < 0 and name in OPPOSITES:
        clause, at_least, bound = OPPOSITES[name], not at_least, -bound
    return _idiomatic(clause.format(f"at {'least' if at_least else 'most'} {_number(name, bound)}"))


def _number(name: str, bound: float) -> str:
    return f"{bound:z.0%}" if name in RATES else str(bound)


def _idiomatic(clause: str) -> str:
    for pattern, idiom in _IDIOMS.items():
        clause = re.sub(pattern, idiom, clause)
    return clause
