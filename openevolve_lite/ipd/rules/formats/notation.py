"""Rules and statistics as lines of Python, and rules read back from such lines."""

import ast
import copy
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.rules.formats.sentences import sentence
from openevolve_lite.ipd.rules.inventions import checked, source_of
from openevolve_lite.ipd.rules.rule_list import MAX_CONDITIONS, MAX_RULES, Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import MEMORY_SIZE, STATISTICS, Statistic, Vocabulary

MOVES = ("C", "D")
# A statistic's function gets this before its name, which its value keeps.
UPDATE = "update_"
_WIDTH = 88
_IMPORT = "import math"


@dataclass(frozen=True)
class Notation:
    """Writes down one list of rules."""

    rules: RuleList
    # What stands before a name that lasts from turn to turn, such as "self.".
    holder: str = ""

    def beginnings(self) -> list[str]:
        """The statements that start a match."""
        kept = [self._variable(each.name) for each in self.rules.needed if each.is_kept]
        rows = textwrap.wrap(" ".join(kept), _WIDTH * 7 // 8 - 4)
        zeros = [f"{row.replace(' ', ' = ')} = 0" for row in rows]
        empty = f"[0.0] * {MEMORY_SIZE}"
        return zeros + [
            f"{self.holder}{each.name}_memory = [{empty} for _ in range({len(each.memories)})]"
            for each in self.rules.needed
            if each.memories
        ]

    def functions(self) -> Iterator[list[str]]:
        """The lines of each statistic that is too long to be written in line."""
        for statistic in self.rules.needed:
            if statistic.is_long:
                yield function_lines(statistic, self.rules.numbers(statistic), UPDATE)

    def updates(self) -> list[str]:
        """The statements that give each statistic its value, once the readings have theirs."""
        return [self._update(each) for each in self.rules.needed if each.source]

    def test(self, rule: Rule) -> str:
        return " and ".join(map(self._comparison, rule.conditions))

    def decisions(self, ending: str = "") -> list[str]:
        """Each rule under its sentence. `ending` follows the move that it returns."""
        lines = []
        for rule in self.rules.rules:
            lines += comment(sentence(rule, self.rules.vocabulary))
            lines += [f"if {self.test(rule)}:", f"    return {MOVES[rule.move]}{ending}"]
        return [*lines, "# Otherwise, repeat their last move.", f"return theirs[-1]{ending}"]

    def _variable(self, name: str) -> str:
        return self.holder + name if self.rules.vocabulary[name].is_kept else name

    def _update(self, statistic: Statistic) -> str:
        target = self._variable(statistic.name)
        names = {each: self._variable(each) for each in statistic.inputs}
        if not statistic.expression:
            memories = [f"*{self.holder}{statistic.name}_memory"] * bool(statistic.memories)
            arguments = ", ".join([*names.values(), *memories])
            return f"{target} = {self.holder}{UPDATE}{statistic.name}({arguments})"
        numbers = {name: repr(value) for name, value in self.rules.numbers(statistic).items()}
        match value := statistic.written(names | numbers):
            case ast.BinOp(ast.Name(name), ast.Add(), rest) if name == target:
                return f"{target} += {_plain(rest)}"
        return f"{target} = {_plain(value)}"

    def _comparison(self, condition: Condition) -> str:
        variable = self._variable(condition.statistic)
        if self.rules.vocabulary[condition.statistic].kind == "bool":
            return variable if condition.at_least else f"not {variable}"
        return f"{variable} {'>=' if condition.at_least else '<='} {condition.bound}"


def _plain(expression: ast.expr) -> str:
    """Without the brackets that `ast.unparse` puts round a `not` after `and`."""
    if isinstance(expression, ast.BoolOp) and isinstance(expression.op, ast.And):
        simple = ast.Name | ast.UnaryOp | ast.Compare
        if all(isinstance(each, simple) for each in expression.values):
            return " and ".join(map(ast.unparse, expression.values))
    if isinstance(expression, ast.IfExp) and isinstance(expression.test, ast.BoolOp):
        body, test, other = expression.body, expression.test, expression.orelse
        if not isinstance(body, ast.IfExp):
            return f"{ast.unparse(body)} if {_plain(test)} else {ast.unparse(other)}"
    return ast.unparse(expression)


def function_lines(
    statistic: Statistic, numbers: Mapping[str, float], prefix: str = ""
) -> list[str]:
    """A statistic's function with these numbers as its defaults. Its comments are kept."""
    function = statistic.function
    parameters = [
        *statistic.inputs,
        *(f"{each}: list" for each in statistic.memories),
        *(f"{name}={value!r}" for name, value in numbers.items()),
    ]
    head = f"def {prefix}{statistic.name}({', '.join(parameters)}) -> {statistic.kind}:"
    if len(head) > _WIDTH:
        inside = indented(textwrap.wrap(", ".join(parameters), _WIDTH - 4))
        head = "\n".join([f"def {prefix}{statistic.name}(", *inside, f") -> {statistic.kind}:"])
    lines, first = statistic.source.splitlines(), function.body[0]
    top = first.lineno - 1
    while lines[top - 1].lstrip().startswith("#"):
        top -= 1
    body = textwrap.dedent("\n".join(lines[top:])).splitlines()
    if statistic.name in STATISTICS and "\n" in (ast.get_docstring(function) or ""):
        # Only its summary is kept. Its clauses are in the rules' sentences.
        summary = (ast.get_docstring(function) or "").partition("\n")[0]
        body[: (first.end_lineno or 0) - top] = [f'"""{summary}"""']
    if any(isinstance(it, ast.Name) and it.id == "math" for it in ast.walk(function)):
        has_docstring = ast.get_docstring(function) is not None
        body.insert((first.end_lineno or 0) - top if has_docstring else 0, _IMPORT)
    return [*head.split("\n"), *indented(body)]


def comment(text: str, sign: str = "#") -> list[str]:
    return [f"{sign} {line}" for line in textwrap.wrap(text, _WIDTH - 2)]


def indented(lines: Iterable[str], indent: str = "    ") -> list[str]:
    return [indent + line if line else "" for line in lines]


def rules_in(strategy: ast.FunctionDef, others: Sequence[ast.stmt], code: str) -> RuleList | None:
    """The rules in a function, with the statistics that it or the statements beside it define.

    This is lenient. A caller trusts the result only if printing it gives the same code again.
    """
    tests = [each for each in strategy.body if isinstance(each, ast.If)]
    if not tests or ast.unparse(tests[0].test) != "not ours" or _move_of(tests[0]) is None:
        return None
    rules = RuleList(opening=_move_of(tests[0]) or 0)
    for function in others:
        if isinstance(function, ast.FunctionDef) and function.name.startswith(UPDATE):
            with suppress(CandidateError):
                rules = _with_function(rules, function, code)
    for statement in ast.walk(strategy):
        rules = _with_numbers(rules, statement)
    found = filter(None, (rule_of(each, rules.vocabulary) for each in tests[1:]))
    return rules._replace(rules=tuple(found)[:MAX_RULES]).trimmed()


def _with_function(rules: RuleList, function: ast.FunctionDef, code: str) -> RuleList:
    """One of our statistics, if only its numbers differ, and else an invention."""
    name = function.name.removeprefix(UPDATE)
    source = source_of(function, code).replace(function.name, name, 1)
    if name not in STATISTICS:
        return rules._replace(inventions=(*rules.inventions, checked(source, rules.vocabulary)))
    defaults = map(_number, function.args.defaults)
    for (number, usual), value in zip(STATISTICS[name].numbers, defaults, strict=False):
        rules = rules.with_number(name, number, usual if value is None else type(usual)(value))
    return rules


def _with_numbers(rules: RuleList, statement: ast.AST) -> RuleList:
    """Take the numbers from a statistic that is written in line."""
    match statement:
        case ast.AugAssign(ast.Name(name) | ast.Attribute(attr=name) as target, sign, rest):
            value: ast.expr = ast.BinOp(copy.copy(target), sign, rest)
        case ast.Assign([ast.Name(name) | ast.Attribute(attr=name)], value):
            pass
        case _:
            return rules
    statistic = STATISTICS.get(name)
    if statistic and statistic.numbers and statistic.expression:
        for usual, given in _side_by_side(statistic.expression, value):
            if isinstance(usual, ast.Name) and usual.id in dict(statistic.numbers):
                number = _number(given)
                rules = rules if number is None else rules.with_number(name, usual.id, number)
    return rules


def _side_by_side(one: ast.AST, other: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    yield one, other
    for pair in zip(ast.iter_child_nodes(one), ast.iter_child_nodes(other), strict=False):
        yield from _side_by_side(*pair)


def rule_of(statement: ast.If, vocabulary: Vocabulary) -> Rule | None:
    move, conditions = _move_of(statement), conditions_in(statement.test, vocabulary)
    return Rule(conditions, move) if conditions and move is not None else None


def _move_of(statement: ast.If) -> int | None:
    match statement.body:
        case [ast.Return(ast.Name(name) | ast.Tuple([ast.Name(name), _]))] if name in MOVES:
            return MOVES.index(name)
    return None


def conditions_in(test: ast.expr, vocabulary: Vocabulary) -> tuple[Condition, ...]:
    """Empty unless every part of the test is a condition."""
    is_joined = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
    parts = test.values if is_joined and isinstance(test, ast.BoolOp) else [test]
    conditions = tuple(filter(None, (_condition(each, vocabulary) for each in parts)))
    return conditions if len(conditions) == len(parts) <= MAX_CONDITIONS else ()


def _condition(test: ast.expr, vocabulary: Vocabulary) -> Condition | None:
    is_flag = True
    match test:
        case ast.Name(name) | ast.Attribute(attr=name):
            condition = Condition(name, True, 1)
        case ast.UnaryOp(ast.Not(), ast.Name(name) | ast.Attribute(attr=name)):
            condition = Condition(name, False, 0)
        case ast.Compare(ast.Name(name) | ast.Attribute(attr=name), [sign], [right]):
            is_flag, bound = False, _number(right)
            if bound is None or not isinstance(sign, ast.GtE | ast.Gt | ast.LtE | ast.Lt):
                return None
            condition = Condition(name, isinstance(sign, ast.GtE | ast.Gt), bound)
        case _:
            return None
    statistic = vocabulary.get(name)
    fits = statistic and statistic.clauses and is_flag == (statistic.kind == "bool")
    return condition if fits else None


def _number(node: ast.AST) -> float | None:
    match node:
        case ast.Constant(int(value) | float(value)) if abs(value) < 1e12:
            return value
        case ast.UnaryOp(ast.USub(), operand) if (positive := _number(operand)) is not None:
            return -positive
    return None
