"""A rule as a sentence, for the comment above it."""

import itertools
import re

from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.rules.rule_list import Condition, Rule
from openevolve_lite.ipd.rules.vocabulary import BLANK, Statistic, Vocabulary

# Patterns that read badly with a bound of 0, 1 or 100%, each with its replacement, in order.
_IDIOMS = {
    r"at most 0 times more than": "no more often than",
    r"at least 0 times more than": "at least as often as",
    r"raises (.*) by at most 0%": r"does not raise \1",
    r"raises (.*) by at least 0%": r"does not lower \1",
    r"gains at most 0(\.0)? points": "gains nothing",
    r"gains at least 0(\.0)? points": "loses nothing",
    r"at most 0(\.0)? points a turn more": "no more",
    r"at least 0(\.0)? points a turn more": "no less",
    r"at most 0 turns have been played since the first defection.*": "nobody has defected yet",
    r"at least 1 turns have been played since the first defection.*": "someone has defected before",
    r"(.*) turns have been played since the first.*": r"the first defection was \1 turns ago",
    r"someone has defected for at most 0 turns running": "both just cooperated",
    r"someone has defected for at least 1 turns running": "someone just defected",
    r"both have (\w+) for at most 0 turns running": r"we have not both just \1",
    r"have defected for at most 0 turns running": "just cooperated",
    r"have cooperated for at most 0 turns running": "just defected",
    r"(\w+) have (\w+) for at least 1 turns running": r"\1 just \2",
    r"have (.*) at most 0 times": r"have never \1",
    r"at most 1 turns are left": "this is the last turn",
    r"at most 0%? of": "none of",
    r"at most 0 ": "no ",
    r"at least 100% of": "all of",
    r"(?<!to) 1 turns have": " 1 turn has",
    r"(?<!to) 1 turns are": " 1 turn is",
    r"(?<!to) 1 turns running": " 1 turn",
    r"(?<!to) 1 times": " once",
    r"(?<!to) 2 times": " twice",
    r"(?<!to) 1 (defection|turn|point)s": r" 1 \1",
}


def sentence(rule: Rule, vocabulary: Vocabulary) -> str:
    verb = "Defect" if rule.move == DEFECT else "Cooperate"
    groups = itertools.groupby(rule.conditions, key=lambda condition: condition.statistic)
    *others, last = [it for name, group in groups for it in _clauses(vocabulary[name], *group)]
    return f"{verb} if {', '.join(others)}{', and ' * bool(others)}{last}."


def _clauses(statistic: Statistic, *conditions: Condition) -> list[str]:
    """Of conditions on one statistic. A lower and an upper bound make one clause."""
    usual, *opposite = map(_within_sentence, statistic.clauses)
    if statistic.kind == "bool":
        # A reading has a clause for either value, and an invention only one for when it is true.
        usual = statistic.name if BLANK.search(usual) else usual
        clauses = usual, f"it is not so that {usual}" if statistic.source else opposite[0]
        return [clauses[not each.at_least] for each in conditions]
    if not BLANK.search(usual):
        usual, opposite = f"{statistic.name} is {{}}", []

    def number(bound: float) -> str:
        return f"{bound:z.0%}" if statistic.is_share else f"{bound:zg}"

    def clause(at_least: bool, bound: float) -> str:
        text = usual
        if bound < 0 and opposite and BLANK.search(opposite[0]):
            text, at_least, bound = opposite[0], not at_least, -bound
        return _filled(text, f"at {'least' if at_least else 'most'} {number(bound)}")

    match conditions:
        case (_, True, low), (_, False, high) if 0 < low <= high:
            extent = "exactly" if low == high else f"{number(low)} to"
            return [_filled(usual, f"{extent} {number(high)}")]
    return [clause(at_least, bound) for _, at_least, bound in conditions]


def _within_sentence(clause: str) -> str:
    """Models often write a clause as whole sentences. The first of them serves."""
    first = clause.partition(". ")[0].removesuffix(".")
    return first[0].lower() + first[1:] if re.match(r"[A-Z][a-z]|A ", first) else first


def _filled(clause: str, bound: str) -> str:
    clause = BLANK.sub(bound, clause)
    for pattern, idiom in _IDIOMS.items():
        clause = re.sub(pattern, idiom, clause)
    return clause
