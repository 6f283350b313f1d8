"""Rules and statistics as lines of Python, and rules read back from such lines."""

import ast
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from openevolve_lite.ipd.rules.formats.sentences import sentence
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.statistics import Flag
from openevolve_lite.ipd.rules.vocabulary import RATES, STATISTICS, with_inputs

MOVES = ("C", "D")
_COMMENT_WIDTH = 86


@dataclass(frozen=True)
class Notation:
    """One way of writing rules down."""

    # What stands before a value that is kept from turn to turn, such as "self.". If this is None,
    # nothing is kept, and each statistic is counted afresh from the histories.
    holder: str | None = None

    def kept(self, rules: RuleList) -> list[str]:
        """The variables that must start a match at 0."""
        if self.holder is None:
            return []
        needed = with_inputs(rules.statistics, running=True)
        return [self.holder + each.name for each in needed if each.update()]

    def definitions(self, rules: RuleList) -> list[str]:
        """The statements that give this turn's value to each statistic of the rules."""
        lines = []
        for statistic in with_inputs(rules.statistics, running=self.holder is not None):
            if self.holder is not None and (update := statistic.update()):
                lines.append(update.format(self.holder))
            else:
                inputs = {name: self._variable(name) for name in statistic.needs(False)}
                lines.append(f"{statistic.name} = {statistic.recount().format_map(inputs)}")
        return lines

    def test(self, rule: Rule) -> str:
        return " and ".join(map(self._comparison, rule.conditions))

    def decisions(self, rules: RuleList, ending: str = "") -> list[str]:
        """Each rule under its sentence. `ending` follows the move that it returns."""
        lines = []
        for rule in rules.rules:
            lines += comment(sentence(rule))
            lines += [f"if {self.test(rule)}:", f"    return {MOVES[rule.move]}{ending}"]
        if rules.alone:
            lines += ["# Otherwise, repeat their last move.", f"return theirs[-1]{ending}"]
        return lines

    def _variable(self, name: str) -> str:
        return self.holder + name if self.holder and STATISTICS[name].update() else name

    def _comparison(self, condition: Condition) -> str:
        variable = self._variable(condition.statistic)
        if isinstance(STATISTICS[condition.statistic], Flag):
            return variable if condition.at_least else f"not {variable}"
        return f"{variable} {'>=' if condition.at_least else '<='} {condition.bound}"


def comment(text: str, sign: str = "#") -> list[str]:
    return [f"{sign} {line}" for line in textwrap.wrap(text, _COMMENT_WIDTH)]


def indented(lines: Iterable[str], indent: str = "    ") -> list[str]:
    return [indent + line if line else "" for line in lines]


def rules_in(statements: Iterable[ast.stmt]) -> tuple[Rule, ...]:
    """Those `if` statements that look like rules.

    This is lenient. A caller trusts the result only if printing it gives the same code again.
    """
    rules = []
    for statement in statements:
        if isinstance(statement, ast.If) and (move := move_of(statement)) is not None:
            conditions = conditions_in(statement.test)
            rules += [Rule(conditions, move)] if conditions else []
    return tuple(rules)


def move_of(statement: ast.If) -> int | None:
    match statement.body:
        case [ast.Return(ast.Name(name) | ast.Tuple([ast.Name(name), _]))] if name in MOVES:
            return MOVES.index(name)
    return None


def conditions_in(test: ast.expr) -> tuple[Condition, ...]:
    """Empty unless every part of the test is a condition."""
    parts = test.values if isinstance(test, ast.BoolOp) else [test]
    conditions = tuple(filter(None, map(_condition, parts)))
    return conditions if len(conditions) == len(parts) else ()


def _condition(test: ast.expr) -> Condition | None:
    match test:
        case ast.Name(name) if isinstance(STATISTICS.get(name), Flag):
            return Condition(name, True, 1)
        case ast.UnaryOp(ast.Not(), ast.Name(name)) if isinstance(STATISTICS.get(name), Flag):
            return Condition(name, False, 0)
        case ast.Compare(ast.Name(name) | ast.Attribute(attr=name), [sign], [right]):
            bound = _number(right)
            if name in STATISTICS and (
                isinstance(bound, int) or (name in RATES and bound is not None)
            ):
                return Condition(name, isinstance(sign, ast.GtE), bound)
    return None


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int(value) | float(value)) if abs(value) < 1e9:
            return value
        case ast.UnaryOp(ast.USub(), operand) if (positive := _number(operand)) is not None:
            return -positive
    return None
