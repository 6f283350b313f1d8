"""Evolve-blocks: the parts of a program that may change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from openevolve_lite.errors import UsageError

_WORD = re.compile(r"EVOLVE[-_]BLOCK[-_](START|BEGIN|END)\b", re.IGNORECASE)
# Before a marker stands only a comment's opening. Quotes make it a mention, not a marker.
_OPENING = re.compile(r"\s*(?:REM\b|'(?=\s))?[^\w\"'`]*", re.IGNORECASE)
# A text in triple quotes. It is a docstring if it begins the file or the body after a colon.
_LONG_TEXT = re.compile(
    r"(?P<docstring>(?:\A|:[ \t]*+(?=[#\r\n]))(?:\s|#[^\n]*+)*+[ru]?)?"
    r"(?P<quotes>\"\"\"|''').*?(?:(?P=quotes)|(?P<unclosed>\Z))",
    re.DOTALL,
)


class Marker(NamedTuple):
    """A line that opens or closes an evolve-block, by its offsets in the code."""

    opens: bool
    start: int
    end: int


def markers(code: str) -> Iterator[Marker]:
    """The markers in order, without those that a frozen docstring only shows as an example."""
    found, kept, quoted_until = list(_marker_lines(code)), list[Marker](), 0
    for marker in found:
        if marker.start >= quoted_until and not (kept and kept[-1].opens):
            begin = max(quoted_until, kept[-1].end if kept else 0)
            quoted_until = _end_of_docstring(code, begin, marker.start)
        if marker.start >= quoted_until:
            kept.append(marker)
    # A program that is a prompt may well have its only block between triple quotes.
    return iter(kept or (found if len(found) % 2 == 0 else []))


def _end_of_docstring(code: str, begin: int, offset: int) -> int:
    """Where a docstring that opens after `begin` and is open at `offset` ends. Else 0."""
    if code.find('"""', begin, offset) < 0 and code.find("'''", begin, offset) < 0:
        return 0
    for text in _LONG_TEXT.finditer(code, begin, offset):
        if text["docstring"] is not None and text["unclosed"] is not None:
            closing = code.find(text["quotes"], offset)
            return 0 if closing < 0 else closing + 3
    return 0


def _marker_lines(code: str) -> Iterator[Marker]:
    end = 0
    while found := _WORD.search(code, end):
        start = code.rfind("\n", 0, found.start()) + 1
        end = code.find("\n", found.end()) + 1 or len(code)
        before, after = code[start : found.start()], code[found.end() : end]
        alone = _OPENING.fullmatch(before) and not _WORD.search(after)
        trails_code = before.rstrip().endswith(("#", "//")) and not after.strip()
        if alone or trails_code:
            yield Marker(found[1].upper() != "END", start, end)


@dataclass(frozen=True)
class Source:
    """A program as frozen text and blocks in turn. Marker lines are frozen."""

    frozen: tuple[str, ...]
    blocks: tuple[str, ...]

    @classmethod
    def parse(cls, code: str) -> Self:
        cuts = [0]
        for marker in markers(code):
            inside = len(cuts) % 2 == 0
            if marker.opens == inside:
                problem = (
                    "EVOLVE-BLOCK-START comes before the last block's EVOLVE-BLOCK-END"
                    if inside
                    else "EVOLVE-BLOCK-END has no EVOLVE-BLOCK-START before it"
                )
                raise _unbalanced(code, marker.start, problem)
            cuts.append(marker.end if marker.opens else marker.start)
        if len(cuts) == 1:
            return cls(("", ""), (code,))
        if len(cuts) % 2 == 0:
            raise _unbalanced(code, cuts[-1] - 1, "EVOLVE-BLOCK-START has no EVOLVE-BLOCK-END")
        parts = [code[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
        return cls(tuple(parts[::2]), tuple(parts[1::2]))

    def with_blocks(self, new: Sequence[str]) -> str:
        parts = [self.frozen[0]]
        for block, following in zip(new, self.frozen[1:], strict=True):
            runs_into_marker = block and following and not block.endswith("\n")
            parts += [block, "\n" if runs_into_marker else "", following]
        return "".join(parts)

    @cached_property
    def editable_lines(self) -> frozenset[int]:
        """Line numbers, from 1."""
        lines: list[int] = []
        line = 1
        for before, block in zip(self.frozen, self.blocks, strict=False):
            line += before.count("\n")
            count = block.count("\n") + (bool(block) and not block.endswith("\n"))
            lines += range(line, line + count)
            line += count
        return frozenset(lines)


def _unbalanced(code: str, offset: int, problem: str) -> UsageError:
    line = code.count("\n", 0, offset) + 1
    return UsageError(f"On line {line}, {problem}. Markers must come in pairs.")


def keeps_frozen(changed: str, original: str) -> bool:
    """Whether the text outside the blocks is as it was."""
    try:
        return Source.parse(changed).frozen == Source.parse(original).frozen
    except UsageError:
        return False
