"""SEARCH/REPLACE edits."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import NamedTuple

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.mutators import tokens
from openevolve_lite.search.mutators.llm.replies import lines
from openevolve_lite.search.mutators.llm.replies.fences import PROSE_SUFFIXES
from openevolve_lite.search.mutators.llm.replies.lines import squeezed, width_of

MAX_EDITS = 50
OPENING = re.compile(r"\s*(?:```\w*\s*)?<{4,9} ?SEARCH\W*", re.IGNORECASE)
_DIVIDER = re.compile(r"\s*={5,9}\s*")
CLOSING = re.compile(r"\s*>{4,9}(?: ?REPLACE\W*|\s*)", re.IGNORECASE)


class SearchReplace(NamedTuple):
    search: list[str]
    replace: list[str]


def read(answer: str) -> list[SearchReplace]:
    edits: list[SearchReplace] = []
    parts: list[list[str]] = []
    for line in lines.split(answer):
        if OPENING.fullmatch(line):
            if parts:
                raise _malformed()
            parts = [[]]
        elif not parts:
            continue
        elif _DIVIDER.fullmatch(line):
            parts.append([])
        elif CLOSING.fullmatch(line):
            if len(parts) < 2 or any(parts[2:]):
                raise _malformed()
            edit = SearchReplace(_unfenced(parts[0]), _unfenced(parts[1]))
            # Models often show an edit and then repeat it in a summary.
            if edit not in edits:
                edits.append(edit)
            if len(edits) > MAX_EDITS:
                raise CandidateError("bad_edit", f"Make at most {MAX_EDITS} edits in one reply.")
            parts = []
        else:
            parts[-1].append(line)
    if parts:
        raise _malformed()
    return edits


def apply(parent: Source, edits: list[SearchReplace], suffix: str) -> Source:
    source = parent
    for edit in edits:
        old = lines.split(source.with_blocks(source.blocks))
        new = lines.join(_edited(old, edit, sorted(source.editable_lines), suffix))
        try:
            source = Source.parse(new)
        except UsageError as error:
            raise _frozen() from error
        # Context lines outside the block may come back with other white space, and are ignored.
        if _frozen_lines(source) != _frozen_lines(parent):
            raise _frozen()
        source = Source(parent.frozen, source.blocks)
    return source


def _edited(code: list[str], edit: SearchReplace, editable: list[int], suffix: str) -> list[str]:
    search = [line for line in edit.search if line.strip()]
    if not search:
        raise CandidateError("search_missing", "SEARCH is empty. Quote the lines to replace.")

    def in_block(span: tuple[int, int]) -> bool:
        return bisect_left(editable, span[0] + 1) < bisect_right(editable, span[1])

    def uncommented(line: str) -> str:
        comments = (each.start() for each in tokens.scan(line, suffix) if each["comment"])
        return squeezed(line if lines.is_marker(line) else line[: next(comments, None)])

    form: Callable[[str], str] = squeezed
    matches = [_spans(search, code, str.rstrip), _spans(search, code, form)]
    # Models add comments to the lines that they quote, and drop or reword those that are there.
    if not matches[1] and suffix not in PROSE_SUFFIXES:
        form = uncommented
        matches[1] = _spans(search, code, form)
    inside = [[span for span in spans if in_block(span)] for spans in matches]
    # Without indentation, a SEARCH says nothing of which level it means.
    exact = inside[0] if width_of(search[0]) or len(search) > 1 else []
    spans = exact or inside[1] or matches[1]
    if not spans:
        return _edited_within_line(code, search, edit.replace)
    if len(spans) > 1:
        raise _ambiguous(search, len(spans)) if inside[1] else _frozen()
    start, end = spans[0]
    search, found = ([line for line in each if form(line)] for each in (search, code[start:end]))
    tabs = any(line.startswith("\t") for line in code)
    replace = _refitted(_trimmed_like(edit), search, found, tabs)
    return [*code[:start], *replace, *code[end:]]


def _spans(search: list[str], code: list[str], form: Callable[[str], str]) -> list[tuple[int, int]]:
    """Where the lines occur, if compared in this form. Lines that it leaves empty do not count."""
    wanted = [text for text in map(form, search) if text]
    filled = [(at, text) for at, text in enumerate(map(form, code)) if text]
    starts = lines.occurrences(wanted, [text for _, text in filled])
    return [(filled[at][0], filled[at + len(wanted) - 1][0] + 1) for at in starts]


def _edited_within_line(code: list[str], search: list[str], replace: list[str]) -> list[str]:
    text, wanted = lines.join(code), search[0].strip()
    count = text.count(wanted) if len(search) == 1 and len(replace) <= 1 else 0
    if count > 1:
        raise _ambiguous(search, count)
    before, _, after = text.partition(wanted)
    cuts_a_word = any(
        re.fullmatch(r"[\w.]{2}", edge)
        for edge in (before[-1:] + wanted[0], wanted[-1] + after[:1])
    )
    if not count or cuts_a_word:
        present = set(map(squeezed, code))
        absent = next((line for line in search if squeezed(line) not in present), None)
        detail = (
            f"The program has no line `{absent.strip()[:200]}`."
            if absent
            else f"The lines from `{wanted[:200]}` on are not in this order, or some are left out."
        )
        raise CandidateError("search_missing", f"{detail} Copy SEARCH from the current program.")
    return lines.split(before + "".join(replace).strip() + after)


def _trimmed_like(edit: SearchReplace) -> list[str]:
    """Blank lines around SEARCH are not matched, so their twins around REPLACE must go too."""
    replace = edit.replace
    for step in (1, -1):
        pairs = enumerate(zip(edit.search[::step], replace[::step], strict=False))
        blank = next((i for i, (old, new) in pairs if old.strip() or new.strip()), 0)
        replace = replace[::step][blank:][::step]
    return replace


def _refitted(replace: list[str], search: list[str], found: list[str], tabs: bool) -> list[str]:
    """Indent the new lines as the program indents the lines that SEARCH quoted."""
    if [*map(lines.indent_of, search)] == [*map(lines.indent_of, found)] and tabs == any(
        line.startswith("\t") for line in replace
    ):
        return replace
    widths = [(width_of(a), width_of(b)) for a, b in zip(search, found, strict=True)]
    quoted, actual = widths[0]
    new = [width_of(line) for line in replace]
    if len(widths) > 1 and all(a == b for a, b in widths[1:]):
        # Only the first line lost its indentation.
        new[:1] = [actual if width == quoted else width for width in new[:1]]
    elif quoted or next((width_of(line) for line in replace if line.strip()), 0) != actual:
        steps = ((b - actual) / (a - quoted) for a, b in widths if a != quoted)
        scale = next((step for step in steps if step > 0), 1)
        new = [actual + round((width - quoted) * scale) for width in new]
    return [lines.at_width(line, width, tabs) for line, width in zip(replace, new, strict=True)]


def _unfenced(part: list[str]) -> list[str]:
    fenced = len(part) > 1 and part[0].lstrip().startswith("```") and part[-1].strip() == "```"
    return part[1:-1] if fenced else part


def _frozen_lines(source: Source) -> list[list[str]]:
    return [
        [squeezed(line) for line in lines.split(part) if line.strip()] for part in source.frozen
    ]


def _frozen() -> CandidateError:
    return CandidateError(
        "frozen_edit",
        "An edit changes an EVOLVE-BLOCK marker or text outside the markers. Change only the "
        "lines between them; imports and helpers go there too.",
    )


def _ambiguous(search: list[str], count: int) -> CandidateError:
    return CandidateError(
        "search_ambiguous",
        f"The SEARCH text that starts `{search[0].strip()[:200]}` occurs {count} times. "
        "Add neighbouring lines until it is unique.",
    )


def _malformed() -> CandidateError:
    return CandidateError(
        "bad_edit",
        "An edit is incomplete. Each needs `<<<<<<< SEARCH`, the old lines, `=======`, the new "
        "lines and `>>>>>>> REPLACE`, in this order.",
    )
