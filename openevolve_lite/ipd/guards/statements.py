"""Which statements of a winner the simplifier may try to cut."""

import ast
import re
from collections.abc import Iterator

MARKER = re.compile(r"EVOLVE.BLOCK.(START|BEGIN|END)", re.IGNORECASE)


def cuttable(code: str, ruled: bool) -> Iterator[tuple[ast.stmt, int, int]]:
    """What may be cut, with its first and last line: the latest first, and outer before inner."""
    lines = code.split("\n")
    marks = [number for number, line in enumerate(lines, 1) if MARKER.search(line)]
    blocks = list(zip(marks[::2], marks[1::2], strict=False)) or [(0, len(lines) + 1)]

    def walk(node: ast.AST, in_function: bool) -> Iterator[tuple[ast.stmt, int, int]]:
        for child in reversed(list(ast.iter_child_nodes(node))):
            if not isinstance(child, ast.stmt):
                continue
            is_function = isinstance(child, ast.FunctionDef)
            if ruled and getattr(child, "name", "") == "strategy":
                continue
            first = min(
                [child.lineno, *(each.lineno for each in getattr(child, "decorator_list", []))]
            )
            while first > 1 and lines[first - 2].strip().startswith("#") and first - 1 not in marks:
                first -= 1
            last = child.end_lineno or first
            # A class's own assignments, such as `classifier`, matter to axelrod if not to us.
            can_idle = is_function or (
                in_function and isinstance(child, ast.If | ast.Assign | ast.AugAssign | ast.For)
            )
            if can_idle and any(start < first and last < end for start, end in blocks):
                yield child, first, last
            yield from walk(child, in_function or is_function)

    return walk(ast.parse(code), in_function=False)


def is_relied_on(code: str, first: int, last: int) -> bool:
    """Whether other code would break without these lines, even code that no match has reached."""
    tree = ast.parse(code)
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
