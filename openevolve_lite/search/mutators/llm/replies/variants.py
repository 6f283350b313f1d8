"""The variants that one reply offers.

Each begins with a line such as `IDEA: forgive sooner`, and changes the parent. One that begins with
`ALSO:` changes the program of the last `IDEA`, so that a long rewrite need not be repeated.
"""

import re
from typing import NamedTuple

from openevolve_lite.search.mutators.llm.replies import edits, lines

MAX_VARIANTS = 6
IDEA_CHARACTERS = 160
_HEADING = re.compile(r"[\s#*_>\d.-]{0,8}(IDEA|Idea|ALSO)\b[\s\d*_]{0,8}:[\s*_]{0,8}(.*)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_CODE_BEGINS = re.compile(r"^\s*+<{4,9} ?SEARCH|```|~~~", re.IGNORECASE | re.MULTILINE)


class ReplyVariant(NamedTuple):
    # What the model says that it tries.
    idea: str
    # Its part of the reply.
    text: str
    # The place of the variant whose program it changes, or None for the parent.
    base: int | None = None


def read_variants(answer: str) -> list[ReplyVariant]:
    """At least one: a reply without headings is a single variant."""
    parts: list[tuple[str, str, list[str]]] = [("", "", [])]
    fenced = in_edit = False
    for line in lines.split(answer):
        fenced ^= bool(_FENCE.match(line))
        in_edit = bool(edits.OPENING.fullmatch(line)) or (
            in_edit and not edits.CLOSING.fullmatch(line)
        )
        if not (fenced or in_edit) and (heading := _HEADING.match(line)):
            parts.append((heading[1], heading[2], []))
        else:
            parts[-1][2].append(line)
    variants: list[ReplyVariant] = []
    base = None
    # What stands before the first heading is a draft, unless that heading builds on it.
    is_built_on = bool(parts[1:]) and parts[1][0] == "ALSO"
    for word, idea, body in parts if is_built_on else parts[1:]:
        if _CODE_BEGINS.search(text := lines.join(body)):
            builds_on = base if word == "ALSO" else None
            base = len(variants) if builds_on is None else base
            variants.append(ReplyVariant(_said(f"{idea}\n{text}"), text, builds_on))
    if variants:
        return variants[:MAX_VARIANTS]
    # Words that come with no code, such as an apology, are no idea.
    idea = _said(parts[1][1] if parts[1:] else answer) if _CODE_BEGINS.search(answer) else ""
    return [ReplyVariant(idea, answer)]


def _said(text: str) -> str:
    """The first paragraph before any code, cut short."""
    prose = _CODE_BEGINS.split(text[:5000], maxsplit=1)[0].strip().partition("\n\n")[0]
    said = " ".join(prose.split()).strip("*_ ")
    return said if len(said) <= IDEA_CHARACTERS else f"{said[: IDEA_CHARACTERS - 3]}..."
