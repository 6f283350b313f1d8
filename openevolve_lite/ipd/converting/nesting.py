"""A strategy's file as the body of a function.

Each call then gives a fresh module, as each match has here, and its names clash with none of the
converted file's. The text is edited in place, so that its comments stay.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.converting.parts import STAND_IN_MODULES, STAND_IN_NAMES

_Import = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Nested:
    # The imports that Python allows only at the top of a file.
    top: list[str]
    body: str


def nested(code: str, stand_in: bool) -> Nested:
    """With `stand_in`, imports of axelrod give the stand-in. UsageError if that is too little."""
    tree, top = ast.parse(code), []
    edits: dict[ast.stmt, str] = {
        node: "" for node in tree.body if isinstance(node, ast.Global) or _is_main_block(node)
    }
    nodes = [each for node in tree.body if node not in edits for each in ast.walk(node)]
    shared: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Global):
            edits[node] = f"nonlocal {', '.join(node.names)}"
            shared.update(node.names)
        elif stand_in and isinstance(node, _Import) and _imports_axelrod(node):
            edits[node] = "; ".join(_from_stand_in(node, nodes))
        elif isinstance(node, ast.ImportFrom) and _belongs_at_the_top(node):
            edits[node] = ""
            top.append(ast.unparse(node))
    declared = "".join(f"{name}: object\n" for name in sorted(shared))
    return Nested(top, _indented(_edited(code, edits).strip("\n") + "\n" + declared))


def _belongs_at_the_top(node: ast.ImportFrom) -> bool:
    return node.module == "__future__" or node.names[0].name == "*"


def _is_main_block(node: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in tests


def _imports_axelrod(node: _Import) -> bool:
    modules = [getattr(node, "module", None) or alias.name for alias in node.names]
    return any(module.partition(".")[0] == "axelrod" for module in modules)


def _from_stand_in(node: _Import, program: list[ast.AST]) -> Iterator[str]:
    """Statements that bind the names that this import does."""
    used = {each.id for each in program if isinstance(each, ast.Name)}
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            for name in STAND_IN_NAMES if alias.name == "*" else [alias.name]:
                if (alias.asname or name) in used:
                    yield f"{alias.asname or name} = _axl.{_offered(name)}"
        elif alias.name.partition(".")[0] == "axelrod":
            name = alias.asname or "axelrod"
            for each in program:
                if isinstance(each, ast.Attribute) and getattr(each.value, "id", "") == name:
                    _offered(each.attr)
            yield f"{name} = _axl"
        else:
            yield f"import {ast.unparse(alias)}"


def _offered(name: str) -> str:
    if name not in (*STAND_IN_NAMES, *STAND_IN_MODULES):
        raise UsageError(
            f"It uses axelrod's {name}, and a converted file has only {', '.join(STAND_IN_NAMES)}. "
            "Write that part out in the strategy's own file."
        )
    return name


def _edited(code: str, edits: dict[ast.stmt, str]) -> str:
    # The tree counts columns in bytes.
    lines = code.encode().splitlines(keepends=True)
    for node in sorted(edits, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or 0) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        text = edits[node] or "pass"
        is_alone = text == "pass" and not before and not after.strip()
        lines[first : last + 1] = [] if is_alone else [before + text.encode() + after]
    return b"".join(lines).decode()


def _indented(code: str) -> str:
    """Lines within a string stay as they are, unless it is a docstring."""
    nodes = list(ast.walk(ast.parse(code)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    within = {
        line
        for node in nodes
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings
        for line in range(node.lineno, node.end_lineno or 0)
    }
    lines = re.findall(r".*\n", code)
    return "".join(
        line if at in within or not line.strip() else f"    {line}" for at, line in enumerate(lines)
    )
