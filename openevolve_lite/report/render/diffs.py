"""What changed between a parent and its child."""

import difflib
from dataclasses import dataclass

CONTEXT = 3
# Matching lines takes time that grows with the product of their numbers.
MAX_COMPARISONS = 4_000_000


@dataclass(frozen=True)
class Diff:
    text: str
    added: int
    removed: int


def diff(before: str, after: str) -> Diff:
    old, new = (code.removesuffix("\n").split("\n") for code in (before, after))
    start = max(0, _common(old, new) - CONTEXT)
    old, new = old[start:], new[start:]
    end = max(0, _common(old[::-1], new[::-1]) - CONTEXT)
    old, new = old[: len(old) - end], new[: len(new) - end]
    lines = []
    if len(old) * len(new) > MAX_COMPARISONS:
        lines = [f"@@ line {start + 1}", *_marked("-", old), *_marked("+", new)]
    else:
        for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
            lines.append(f"@@ line {start + hunk[0][3] + 1}")
            for kind, old_from, old_to, new_from, new_to in hunk:
                lines += _marked(" " if kind == "equal" else "-", old[old_from:old_to])
                lines += [] if kind == "equal" else _marked("+", new[new_from:new_to])
    marks = [line[0] for line in lines]
    return Diff("\n".join(lines), marks.count("+"), marks.count("-"))


def _common(old: list[str], new: list[str]) -> int:
    differing = (at for at, (one, two) in enumerate(zip(old, new, strict=False)) if one != two)
    return next(differing, min(len(old), len(new)))


def _marked(mark: str, lines: list[str]) -> list[str]:
    return [mark + line for line in lines]
