"""A rewrite in any language, cut to the blocks by its markers or by the frozen text it repeats."""

import re

from openevolve_lite.errors import CandidateError
from openevolve_lite.programs.blocks import Source, markers
from openevolve_lite.search.mutators.llm.replies import lines
from openevolve_lite.search.mutators.llm.replies.lines import squeezed

_IMPORT = re.compile(r"import [\w., ]+$|from \S+ import [\w., ]+$|#include\b|use [\w:{}, *]+;")
_ELISION = re.compile(
    r"\s*+(?:#|//|--|/\*)\W*+(?:"
    r"(?:the )?(?:rest|remainder) of (?:the )?(?:\w+ )?(?:code|class|method|function|file|logic)"
    r"(?:\W*+$|.{0,30}\b(?:same|unchanged|before|here)\b)"
    r"|(?:existing|previous|other|remaining) (?:code|methods|functions|logic)"
    r"(?:\W*+$| (?:remains?|stays?|unchanged|here|as before)))",
    re.IGNORECASE,
)


def refuse_elision(parent: Source, code: str) -> None:
    """A comment that stands in for code would give a child that runs and is not what was meant."""
    old = set(map(squeezed, lines.split(parent.with_blocks(parent.blocks))))
    marks = list(markers(code))
    if len(marks) > 1:
        code = code[marks[0].end : marks[-1].start]
    for line in lines.split(code):
        if _ELISION.match(line) and squeezed(line) not in old:
            raise CandidateError(
                "incomplete",
                f"The rewrite leaves code out at `{line.strip()[:200]}`. Write it in full, or "
                "use SEARCH/REPLACE edits.",
            )


def rewrite(parent: Source, code: str) -> Source:
    if not any(parent.frozen):
        return Source(parent.frozen, (lines.join(_unmarked(lines.split(code))),))
    cutter = _Cutter(parent)
    pieces = cutter.pieces(lines.split(code))
    return Source(parent.frozen, tuple(map(cutter.fitted, pieces, parent.blocks)))


def frozen_edit(line: str) -> CandidateError:
    return CandidateError(
        "frozen_edit",
        f"The rewrite changes what is outside the EVOLVE-BLOCK markers, at `{line.strip()[:200]}`. "
        "Keep that text as it is, and put everything new between the markers.",
    )


class _Cutter:
    def __init__(self, parent: Source) -> None:
        opening = re.match(r"\s*([^\w\s]{0,2})", lines.split(parent.frozen[0])[-1])
        self._comment = (opening and opening[1]) or "#"
        self._frozen = [self._code(lines.split(part)) for part in parent.frozen]
        self._repeatable = {line for part in self._frozen for line in part}
        self._editable = set(self._code(lines.split("".join(parent.blocks))))

    def pieces(self, reply: list[str]) -> list[list[str]]:
        """The lines of each block."""
        marks = [(i, mark.opens) for i, line in enumerate(reply) for mark in markers(line)]
        count = len(self._frozen) - 1
        if [opens for _, opens in marks] == [True, False] * count:
            spans = [(a + 1, b) for (a, _), (b, _) in zip(marks[::2], marks[1::2], strict=True)]
        elif count > 1:
            raise CandidateError(
                "ambiguous_block",
                f"The program has {count} evolve-blocks. Rewrite all of them, each between its "
                "markers, or use SEARCH/REPLACE edits.",
            )
        else:
            opened = marks[0][0] + 1 if marks and marks[0][1] else None
            start = opened or self._after(self._frozen[0], reply, framed=False)
            tail = self._after(self._frozen[-1][::-1], reply[start:][::-1], framed=start > 0)
            end = marks[-1][0] if marks and not marks[-1][1] else len(reply) - tail
            spans = [(start, max(start, end))]
        cuts = [0, *(cut for span in spans for cut in span), len(reply)]
        pieces = [_unmarked(reply[start:end]) for start, end in spans]
        imports = []
        for start, end in zip(cuts[::2], cuts[1::2], strict=True):
            for line in self._code(reply[start:end]):
                if line not in self._repeatable and line != "...":
                    if count > 1 or not _IMPORT.match(line):
                        raise frozen_edit(line)
                    imports.append(line)
        margin = self._margin(pieces[0])
        pieces[0][:0] = [margin + line for line in imports]
        return pieces

    def fitted(self, piece: list[str], old: str) -> str:
        """The piece at the old block's indentation."""
        have, want = self._margin(piece), self._margin(lines.split(old))
        if have == want or not old.strip():
            return lines.join(piece)
        shift = lines.width_of(want) - lines.width_of(have)
        tabs = "\n\t" in f"\n{old}"
        return lines.join([lines.at_width(x, lines.width_of(x) + shift, tabs) for x in piece])

    def _after(self, frozen: list[str], reply: list[str], framed: bool) -> int:
        """How many of the reply's first lines lead up to the block, as the frozen lines do.

        A lone brace could be the block's own, so it counts only in a reply that is `framed`:
        known to go beyond the block at its other end.
        """
        filled = [index for index, line in enumerate(reply) if self._code([line])]
        code = self._code(reply)
        place = {line: index for index, line in reversed(list(enumerate(code)))}
        telling = [
            i for i, x in enumerate(frozen) if re.search(r"\w", x) and x not in self._editable
        ]
        anchor = next((i for i in reversed(telling) if frozen[i] in place), None)
        if anchor is None:
            whole = framed and frozen and code[: len(frozen)] == frozen
            return filled[len(frozen) - 1] + 1 if whole else 0
        at = place[frozen[anchor]]
        if anchor != telling[-1] and not _IMPORT.match(frozen[anchor]):
            raise frozen_edit(frozen[telling[-1]])
        for line in frozen[anchor + 1 :]:
            at += code[at + 1 : at + 2] == [line]
        return filled[at] + 1

    def _code(self, text: list[str]) -> list[str]:
        kept = map(squeezed, _unmarked(text))
        return [line for line in kept if line and not line.startswith(self._comment)]

    def _margin(self, text: list[str]) -> str:
        return next((lines.indent_of(line) for line in text if self._code([line])), "")


def _unmarked(text: list[str]) -> list[str]:
    return [line for line in text if not lines.is_marker(line)]
