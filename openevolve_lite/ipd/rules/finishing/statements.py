"""The statements of a Python winner that may be cut if they never change a move."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from openevolve_lite.ipd.rules.formats.python_file import PythonFile, last_line


class Span(NamedTuple):
    """The lines of a statement and of the comments above it, counted from 1."""

    first: int
    last: int

    def cut_from(self, code: str) -> str | None:
        """None if the lines are frozen, or the rest needs them."""
        file = PythonFile.parse(code)
        if not file or is_relied_on(file.tree, *self):
            return None
        above, below = file.lines[self.first - 2], "".join(file.lines[self.last : self.last + 1])
        between_blanks = self.first > 1 and not above.strip() and not below.strip()
        return file.replaced(self.first, self.last + between_blanks, [])


def cuts(file: PythonFile) -> Iterator[Span]:
    """The latest first, and an outer statement before those within it."""

    def within(node: ast.AST, in_function: bool) -> Iterator[Span]:
        for child in reversed(list(ast.iter_child_nodes(node))):
            if not isinstance(child, ast.stmt):
                continue
            is_function = isinstance(child, ast.FunctionDef)
            # A class's own assignments, such as `classifier`, matter to axelrod if not to us.
            can_idle = is_function or (
                in_function and isinstance(child, ast.If | ast.Assign | ast.AugAssign | ast.For)
            )
            span = Span(file.top_of(child), last_line(child))
            if can_idle and file.starts_line(child) and file.is_editable(*span):
                yield span
            yield from within(child, in_function or is_function)

    return within(file.tree, in_function=False)


def is_relied_on(tree: ast.Module, first: int, last: int) -> bool:
    """Whether other code would break without these lines, even code that no match has reached."""
    functions = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and node.lineno < first <= (node.end_lineno or 0)
    ]
    if any(
        first <= each.body[-1].lineno <= last
        and any(isinstance(node, ast.Return) for node in ast.walk(each.body[-1]))
        for each in functions
    ):
        return True
    scope = functions[0] if functions else tree
    updated = {node.target for node in ast.walk(tree) if isinstance(node, ast.AugAssign)}
    defined_earlier, defined_here, read_elsewhere = set[str](), set[str](), set[str]()
    for name, node in _names(tree, scope):
        binds = node not in updated and not isinstance(getattr(node, "ctx", None), ast.Load)
        if first <= node.lineno <= last:
            defined_here.update([name] * binds)
        elif not binds:
            read_elsewhere.add(name)
        elif node.lineno < first:
            defined_earlier.add(name)
    return bool((defined_here - defined_earlier) & read_elsewhere)


def _names(tree: ast.AST, scope: ast.AST) -> Iterator[tuple[str, ast.stmt | ast.expr]]:
    """Attributes and methods anywhere, with a dot in front, and the variables of one scope."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            yield f".{node.attr}", node
        elif isinstance(node, ast.FunctionDef):
            yield f".{node.name}", node
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            yield node.id, node
        elif isinstance(node, ast.FunctionDef):
            yield node.name, node
