"""The parts of a program, each with the program that is left when it is knocked out."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from openevolve_lite.ipd.explaining.findings import PartKind
from openevolve_lite.ipd.players.entry import Entry
from openevolve_lite.ipd.rules.formats import exact_rules, layout_of
from openevolve_lite.ipd.rules.formats.python_file import PythonFile, last_line
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.rules.vocabulary import READINGS

# They run before a match, so their statements only define what the others use.
_SETTING_UP = ("__init__", "reset")


class Knockout(NamedTuple):
    kind: PartKind
    # Counted from 1.
    line: int
    last_line: int
    text: str
    # Rules stay rules where they are all our own, so that they need not be printed and read.
    without: Entry | RuleList


def knockouts(entry: Entry) -> list[Knockout]:
    """In the order of the code. A player whose code we cannot edit has none."""
    if not (suffix := {"python": ".py", "prison": ".asm"}.get(entry.kind)):
        return []
    code = entry.content.decode()
    file = PythonFile.parse(code) if suffix == ".py" else None
    rules, layout = exact_rules(code, suffix), layout_of(code, suffix)
    found: list[tuple[PartKind, int, int, RuleList | str]] = []
    if rules:
        found += _of_rules(rules, code, file)
    elif file:
        found += _of_statements(file)
    found.sort(key=lambda each: each[1])

    def playable(left: RuleList | str) -> Entry | RuleList:
        if isinstance(left, RuleList) and not left.inventions:
            return left
        text = left if isinstance(left, str) else layout and layout.code(left)
        return replace(entry, content=(text or "").encode())

    lines = code.split("\n")
    return [
        Knockout(kind, first, last, " ".join(map(str.strip, lines[first - 1 : last])), playable(it))
        for kind, first, last, it in found
    ]


def _of_rules(
    rules: RuleList, code: str, file: PythonFile | None
) -> Iterator[tuple[PartKind, int, int, RuleList]]:
    """Each rule is dropped, and so are, for each statistic, all the rules that need it."""

    def lines_with(pattern: str) -> list[int]:
        return [at for at, line in enumerate(code.split("\n"), 1) if re.match(pattern, line)]

    spans = [(line, line) for line in lines_with("; Rule: ")]
    if file and file.strategy:
        branches = [each for each in file.strategy.body if isinstance(each, ast.If)]
        spans = [(each.lineno, last_line(each)) for each in branches]
    for at, span in enumerate(spans[len(spans) - len(rules.rules) :]):
        yield "rule", *span, rules.spliced(at, at + 1).trimmed()
    for name in sorted(rules.tested.difference(READINGS)):
        # A statistic's update comes after its first value.
        for line in lines_with(rf"\s+(self\.)?{name} \+?= |; Count {name},")[-1:]:
            yield "statistic", line, line, rules.without(name).trimmed()


def _of_statements(file: PythonFile) -> Iterator[tuple[PartKind, int, int, str]]:
    for statement, part, stand_in in _parts(file.tree, in_function=False):
        first, last = part.lineno, part.end_lineno or part.lineno
        # A node's columns count bytes.
        before = file.lines[first - 1].encode()[: part.col_offset].decode()
        after = file.lines[last - 1].encode()[part.end_col_offset :].decode()
        code = "\n".join([*file.lines[: first - 1], before + stand_in + after, *file.lines[last:]])
        if isinstance(statement, ast.If):
            first, last = statement.lineno, last_line(statement.body[-1])
        yield "statement", first, last, code


def _parts(node: ast.AST, in_function: bool) -> Iterator[tuple[ast.AST, ast.stmt | ast.expr, str]]:
    """Each branch and each update in a function: what is replaced in it, and by what.

    A branch is never taken, and an update never made. A `while` loop stays, since it might not end.
    """
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.While():
                continue
            case ast.FunctionDef(name) if name in _SETTING_UP:
                continue
            case ast.If(test) if in_function:
                yield child, test, "(False)"
            case ast.Return(ast.IfExp(test)) | ast.Return(ast.Tuple([ast.IfExp(test), _])):
                yield child, test, "(False)"
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr(ast.Call()):
                # The only statement of a branch would be that branch over again.
                if in_function and not (isinstance(node, ast.If) and node.body == [child]):
                    yield child, child, "pass"
        yield from _parts(child, in_function or isinstance(child, ast.FunctionDef))
