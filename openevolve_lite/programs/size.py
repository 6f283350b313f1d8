"""The size of a program, measured so that comments, docstrings and layout cost nothing."""

import ast
import warnings
from typing import NamedTuple

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Size(NamedTuple):
    lines: int
    characters: int


def size_of(code: str, suffix: str = ".py") -> Size:
    """Python counts as `ast.unparse` prints it, less docstrings; other text counts as it stands.

    Blank lines are never counted. Python that does not parse counts as other text.
    """
    text = _unparsed(code) if suffix.lower() == ".py" else code
    return Size(sum(bool(line.strip()) for line in text.splitlines()), len(text))


def _unparsed(code: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A stray backslash in a candidate is not our news.
            tree = ast.parse(code.removeprefix("\ufeff"))
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
                node.body = node.body[1:] or [ast.Pass()]
        return ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return code
