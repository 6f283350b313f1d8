"""The numbers, operators and comments in a program, in any language."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from openevolve_lite.programs.blocks import Source

_COMMENTS = dict.fromkeys((".py", ".sh", ".r", ".rb", ".jl"), "#.*") | {".asm": ";.*"}
_STRING = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
_NUMBER = r"(?<![\w.])(?P<number>\d{1,15}(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?)(?![\w.])"
_OPERATOR = r"(?<= )(?P<operator>[<>]=?|[=!]=|and|or|&&|\|\||[-+*])(?= )"
_BRACKETED = re.compile(r"[\w)\]]\[[^\[\]\n]*\]")
# Python's calls whose whole-number arguments are places or shapes, not quantities.
_TAKE_PLACES = {"pop", "insert", "index", "split", "reshape", "zeros", "ones", "full", "enumerate"}


class Token(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def is_whole(self) -> bool:
        return self.text.isdigit()


def scan(code: str, suffix: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    """Each comment, string, number and operator. `lastgroup` says which it is."""
    comment = _COMMENTS.get(suffix.lower(), r"//.*|/\*[\s\S]*?\*/")
    pattern = re.compile(f"(?P<comment>{comment})|(?P<string>{_STRING})|{_NUMBER}|{_OPERATOR}")
    return pattern.finditer(code, start, len(code) if end is None else end)


def editable(code: str, suffix: str) -> Iterator[re.Match[str]]:
    """What `scan` finds inside the evolve-blocks."""
    source, at = Source.parse(code), 0
    for frozen, block in zip(source.frozen, source.blocks, strict=False):
        at += len(frozen)
        yield from scan(code, suffix, at, at + len(block))
        at += len(block)


@functools.lru_cache(maxsize=64)
def tokens(code: str, suffix: str, kind: Literal["number", "operator"]) -> tuple[Token, ...]:
    """Those in the evolve-blocks. Indices and the like are left out: changing one breaks code."""
    found = [Token(*each.span(), each[0]) for each in editable(code, suffix) if each[kind]]
    if kind == "operator":
        return tuple(found)
    fixed = {at for start, end in _index_spans(code, suffix) for at in range(start, end)}
    return tuple(each for each in found if not (each.is_whole and each.start in fixed))


def substitute(code: str, changes: Iterable[tuple[Token, str]]) -> str:
    for token, text in sorted(changes, reverse=True):
        code = code[: token.start] + text + code[token.end :]
    return code


def shifted(token: Token, steps: float) -> str:
    """The number moved by so many steps, each a quarter of its size. It keeps its type."""
    value = float(token.text)
    if token.is_whole:
        return str(abs(round(value + steps * max(1, value / 4))))
    return repr(abs(float(f"{value + steps * (value / 4 or 0.1):.4g}")))


def shape(code: str, suffix: str) -> str | None:
    """What programs that differ only in their numbers have in common; None if there are none."""
    numbers = [Token(*each.span(), each[0]) for each in editable(code, suffix) if each["number"]]
    return substitute(code, ((number, "") for number in numbers)) if numbers else None


def _index_spans(code: str, suffix: str) -> list[tuple[int, int]]:
    """The stretches of text in which a whole number is an index or the like."""
    try:
        tree = ast.parse(code) if suffix.lower() == ".py" else None
    except (SyntaxError, ValueError, RecursionError):
        tree = None
    if tree is None:
        return [each.span() for each in _BRACKETED.finditer(code)]
    lines = [line.encode() for line in code.split("\n")]
    starts = [0, *(each.end() for each in re.finditer("\n", code))]

    def offset(line: int, column: int) -> int:
        # `ast` counts columns in bytes.
        return starts[line - 1] + len(lines[line - 1][:column].decode())

    return [
        (offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset))
        for node in _index_nodes(list(ast.walk(tree)))
        if node.end_lineno and node.end_col_offset and node.end_lineno <= len(lines)
    ]


def _index_nodes(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    places = [node.slice for node in nodes if isinstance(node, ast.Subscript)]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if getattr(call.func, "attr", getattr(call.func, "id", "")) in _TAKE_PLACES:
            places += call.args
        places += [each.value for each in call.keywords if each.arg in ("axis", "dim")]
    yield from places
    # A slice cannot be out of range, so a name that bounds one, such as a window, may change.
    parts = [
        each for place in places if not isinstance(place, ast.Slice) for each in ast.walk(place)
    ]
    names = {_name(each) for each in parts} - {"", "self"}
    reach = max(_wholes(parts), default=-1) + 1
    assignments = [pair for node in nodes for pair in _assignments(node)]
    lengths = {name for name, value in assignments if _measures(value, set())}
    yield from (value for name, value in assignments if name in names)
    for node in nodes:
        match node:
            # `len(history) >= 3` guards `history[-3]`.
            case ast.Compare(left, _, others) if _measures(node, lengths):
                yield from (
                    each
                    for each in (left, *others)
                    if max(_wholes([each]), default=reach + 1) <= reach
                )
            # The size of a table, the bounds of a loop over one, and a bit's place.
            case ast.BinOp(ast.List() | ast.Tuple(), ast.Mult(), size) if names or reach:
                yield size
            case ast.For(target, values) | ast.comprehension(target, values) if (
                _name(target) in names
            ):
                yield values
            case ast.BinOp(_, ast.LShift() | ast.RShift() | ast.BitAnd() | ast.BitXor(), bits):
                yield bits


def _name(node: ast.AST) -> str:
    return str(getattr(node, "attr", getattr(node, "id", "")))


def _wholes(nodes: Iterable[ast.AST]) -> list[int]:
    values = (each.value for each in nodes if isinstance(each, ast.Constant))
    return [value for value in values if isinstance(value, int)]


def _assignments(node: ast.AST) -> list[tuple[str, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return [(_name(each), value) for each, value in zip(targets, values, strict=False)]
        case ast.Assign(targets, value):
            return [(_name(target), value) for target in targets]
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            return [(_name(target), value)]
    return []


def _measures(node: ast.expr, lengths: set[str]) -> bool:
    """Whether an expression holds a length: a call of `len`, or one of these names."""
    return any(_name(each) in ("len", *lengths) for each in ast.walk(node) if _name(each))
