"""The numbers and comparisons in a program's evolve-blocks, in any language."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from openevolve_lite.blocks import Source

_COMMENTS = dict.fromkeys((".py", ".sh", ".r", ".rb", ".jl"), "#.*") | {".asm": ";.*"}
_STRINGS = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\''''
_NUMBER = r"(?<![\w.])(?P<number>\d{1,15}(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?)(?![\w.])"
_OPERATOR = r"(?<= )(?P<operator>[<>]=?|[=!]=|and|or|&&|\|\||[-+*])(?= )"


class Token(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def is_whole(self) -> bool:
        return self.text.isdigit()


@functools.lru_cache(maxsize=64)
def tokens(code: str, suffix: str, kind: str) -> tuple[Token, ...]:
    """Each "number" or each "operator" outside strings, comments and frozen text."""
    comment = _COMMENTS.get(suffix.lower(), r"//.*|/\*[\s\S]*?\*/")
    pattern = re.compile("|".join((comment, _STRINGS, _NUMBER, _OPERATOR)))
    source = Source.parse(code)
    found, at = [], 0
    for frozen, block in zip(source.frozen, source.blocks, strict=False):
        at += len(frozen)
        matches = pattern.finditer(code, at, at + len(block))
        found += [Token(*match.span(), match[0]) for match in matches if match[kind]]
        at += len(block)
    return tuple(found)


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
    numbers = tokens(code, suffix, "number")
    return substitute(code, ((number, "") for number in numbers)) if numbers else None
