"""Lines of a program with what a reader needs beside them, such as their comments."""

import itertools
import re
from collections.abc import Sequence

from openevolve_lite.ipd.explaining.findings import Part

MAX_CHARACTERS = 500
_COMMENT = re.compile(r"\s*[#;](?!\s*EVOLVE-BLOCK)")
_BRANCH = re.compile(r"\s*(if|elif|else|case)\b")
_HELPER = re.compile(r"\s*def (?!strategy\b)")


def reason(lines: list[str], number: int) -> str:
    """Line `number`, counted from 1, under the condition that it hangs on and their comments."""
    last = min(number, len(lines)) - 1
    first = next(
        (
            at
            for at in reversed(range(last))
            if _depth(lines[at]) < _depth(lines[last]) and lines[at].strip(" \t):")
        ),
        last,
    )
    # A function that does nothing but return is explained by its name.
    if not _BRANCH.match(lines[first]) and not (first == last - 1 and _HELPER.match(lines[first])):
        first = last
    shown = [*_comments_above(lines, first), *range(first, last + 1)]
    if last - first > 8:
        shown = [*_comments_above(lines, first), first, *_comments_above(lines, last), last]
    margin = min(_depth(lines[at]) for at in shown if lines[at].strip())
    text = "\n".join(lines[at][margin:] for at in shown)
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}..."


def passages(code: str, parts: Sequence[Part]) -> list[tuple[str, list[Part]]]:
    """The whole code, cut so that each part starts a passage, under its comment."""
    lines = code.removesuffix("\n").split("\n")
    starts: dict[int, list[Part]] = {0: []}
    for part in parts:
        starts.setdefault(_comments_above(lines, part.line - 1).start, []).append(part)
    spans = itertools.pairwise([*starts, len(lines)])
    return [("\n".join(lines[first:end]) + "\n", starts[first]) for first, end in spans]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _comments_above(lines: list[str], place: int) -> range:
    start = place
    while start and _COMMENT.match(lines[start - 1]):
        start -= 1
    return range(start, place)
