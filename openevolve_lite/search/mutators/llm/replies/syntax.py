"""Python statements with their own text, comments included."""

import ast
import re
import warnings
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from openevolve_lite.search.mutators.llm.replies import lines

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
MAX_DEPTH = 100
_DEFINITION = re.compile(r"^[ \t]*+(class|def) +(\w+) ?[(:]", re.MULTILINE)
_NESTED_SCOPE = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Parsed:
    lines: list[str]
    body: list[ast.stmt]

    def text(self, nodes: Sequence[ast.stmt], indent: str, omit: Container[str] = ()) -> str:
        """The statements at this indentation, each with the comments above it but `omit`."""
        return lines.join([line for node in nodes for line in self._moved(node, indent, omit)])

    def _moved(self, node: ast.stmt, indent: str, omit: Container[str]) -> Iterator[str]:
        start, end = first_line(node), node.end_lineno or node.lineno
        tabs, width = "\t" in indent, lines.width_of(indent)
        if start in self._shared or end in self._shared:
            yield from (indent + line for line in ast.unparse(node).split("\n"))
            return
        above = start
        while above > 1 and above - 1 not in self._in_strings and _is_aside(self.lines[above - 2]):
            above -= 1
        margin = lines.width_of(self.lines[start - 1])
        for number in range(above, end + 1):
            line = self.lines[number - 1]
            if number in self._in_strings:
                yield line
            elif not lines.is_marker(line) and (number >= start or line.strip() not in omit):
                yield lines.at_width(line, width + max(lines.width_of(line) - margin, 0), tabs)

    @cached_property
    def _shared(self) -> set[int]:
        """Lines on which a top-level or class-level statement follows other code."""
        members = [m for node in self.body if isinstance(node, ast.ClassDef) for m in node.body]
        indents = [len(lines.indent_of(line)) for line in self.lines]
        return {n.lineno for n in self.body + members if n.col_offset > indents[n.lineno - 1]}

    @cached_property
    def _in_strings(self) -> set[int]:
        """Lines whose indentation is part of a string's value. Docstrings are free to move."""
        nodes = list(walk(*self.body))
        prose: set[ast.AST] = {node.value for node in nodes if isinstance(node, ast.Expr)}
        prose |= {part for n in nodes if isinstance(n, ast.JoinedStr) for part in walk(*n.values)}
        return {
            number
            for node in nodes
            if isinstance(node, ast.Constant | ast.JoinedStr) and node not in prose
            for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)
        }


def tree(code: str) -> ast.Module:
    """Raises SyntaxError for whatever cannot be parsed, or is too deep to work on."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(code)
    except (RecursionError, MemoryError, ValueError) as error:
        raise SyntaxError("the code is nested too deeply or is not text") from error
    level: list[ast.AST] = [module]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise SyntaxError("the code is nested too deeply")
    return module


def parse(code: str) -> Parsed | None:
    """Code as models write it: at any indentation, or indented below unindented imports."""
    written = ["#" + line if _is_bare_marker(line) else line for line in lines.split(code)]
    indented = next(
        (i for i, line in enumerate(written) if lines.indent_of(line) and not _is_aside(line)), 0
    )
    margin = lines.indent_of(written[indented]) if written else ""
    aligned = [margin + line for line in written[:indented]] + written[indented:]
    for attempt in (written, ["if 1:", *aligned]):
        try:
            body = tree(lines.join(attempt)).body
        except SyntaxError:
            continue
        if attempt is written:
            return Parsed(attempt, body)
        assert isinstance(body[0], ast.If)
        return Parsed(attempt, body[0].body + body[1:])
    return None


def walk(*nodes: ast.AST) -> Iterator[ast.AST]:
    for node in nodes:
        yield from ast.walk(node)


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])


def defined(code: str) -> set[str]:
    """`class Name` and `def name`, found even in code that does not parse."""
    return {f"{kind} {name}" for kind, name in _DEFINITION.findall(code)}


def bound(*nodes: ast.AST) -> set[str]:
    """The names that these statements bind in their own scope."""
    names = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, Function | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, _NESTED_SCOPE):
            pending += ast.iter_child_nodes(node)
    return names


def used(*nodes: ast.AST) -> set[str]:
    return {n.id for n in walk(*nodes) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_method(node: ast.stmt) -> bool:
    return isinstance(node, Function) and (
        any(argument.arg in ("self", "cls") for argument in node.args.args[:1])
        or "staticmethod" in used(*node.decorator_list)
    )


def _is_aside(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _is_bare_marker(line: str) -> bool:
    return "#" not in line and lines.is_marker(line)
