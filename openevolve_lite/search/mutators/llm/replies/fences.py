"""Which part of a reply is the new code."""

import re
from textwrap import dedent
from typing import NamedTuple

from openevolve_lite.programs.blocks import Source, markers
from openevolve_lite.search.mutators.llm.replies import lines, syntax

MAX_FENCES = 20
_FENCE = re.compile(r"([ \t]*)(`{3,}+|~{3,}+)[ \t]*+([^`]*)")
_FENCE_AFTER_PROSE = re.compile(r"[^`]*+(`{3,}+)(\w+)\s*")
_PYTHON_LABELS = ("", "py", "py3", "python", "python3")
_OTHER_LABELS = ("bash", "console", "diff", "json", "output", "sh", "shell", "text", "txt")
_PROSE_LABELS = ("", "markdown", "md", "plaintext", "prompt", "text", "txt")
PROSE_SUFFIXES = (".markdown", ".md", ".prompt", ".rst", ".text", ".txt")
_FUNCTION = re.compile(r"^def \w", re.MULTILINE)
_PART_OF_PROGRAM = re.compile(
    r"^(class \w|\s*+def \w++\(\s*self\b|def strategy\b|\s*+<{4})", re.MULTILINE
)


class Fence(NamedTuple):
    label: str
    code: str


def choose(answer: str, parent: Source, suffix: str, bare: bool = False) -> str | None:
    """With `bare`, the prompt may have asked for the new program alone, without a fence."""
    fences = [fence for fence in _fences(answer, suffix) if fence.code.strip()]
    whole = lines.join(lines.split(answer.strip("\n")))
    if suffix in PROSE_SUFFIXES and bare and not any(_wraps(each, answer) for each in fences):
        return whole
    if not fences:
        may_be_whole = bare and (suffix != ".py" or syntax.parse(answer))
        return _unfenced(answer, suffix) or (whole if may_be_whole else None)
    codes = [fence.code for fence in fences if _may_be_code(fence, suffix)][-MAX_FENCES:]
    # A reply that shows the program before and after means the one that differs.
    old = "".join(parent.with_blocks(parent.blocks).split())
    codes = [code for code in codes if "".join(code.split()) not in old] or codes
    if not codes:
        return None
    if suffix == ".py":
        return _python(codes, parent)
    marked = [code for code in codes if any(markers(code))]
    return marked[-1] if marked else max(reversed(codes), key=len)


def statistics_in(answer: str) -> str:
    """The reply's code if that is only plain functions, with no class or method. Else nothing."""
    fences = _fences(answer, ".py") or [Fence("", answer)]
    code = "\n".join(dedent(each.code) for each in fences if _may_be_code(each, ".py"))
    return code if _FUNCTION.search(code) and not _PART_OF_PROGRAM.search(code) else ""


def _wraps(fence: Fence, answer: str) -> bool:
    """Whether a fence holds the new text, and is not an example within it."""
    label = fence.label.strip().lower()
    return label in _PROSE_LABELS and (bool(label) or 2 * len(fence.code) > len(answer))


def _fences(answer: str, suffix: str) -> list[Fence]:
    """Models put a fence inside another without making the outer one longer, so depth counts."""
    fences = []
    opening, label, depth, quotes = "", "", 0, 0
    body: list[str] = []
    every = lines.split(answer)
    marks = [_FENCE.fullmatch(line) for line in every]
    # For each line, how many bare fence lines follow it before the next one with a label.
    bare_after = [0] * len(every)
    for at in reversed(range(1, len(every))):
        mark = marks[at]
        bare_after[at - 1] = 0 if mark and mark[3] else bare_after[at] + bool(mark)
    for line, fence, following in zip(every, marks, bare_after, strict=True):
        if not opening:
            if fence:
                opening, label, body = fence[2], fence[3], []
            elif late := _FENCE_AFTER_PROSE.fullmatch(line):
                opening, label, body = late[1], late[2], []
            depth = quotes = 0
        elif fence and fence[2].startswith(opening):
            in_text = suffix in PROSE_SUFFIXES and label and following >= 2
            in_string = suffix == ".py" and quotes % 2 and following >= 1
            if fence[3] or (not depth and (in_text or in_string)):
                depth += 1
            elif depth:
                depth -= 1
            else:
                fences.append(Fence(label, lines.join(body)))
                opening = ""
            body.append(line)
        else:
            body.append(line)
            quotes += line.count('"""')
    return [*fences, Fence(label, lines.join(body))] if opening else fences


def _may_be_code(fence: Fence, suffix: str) -> bool:
    label = re.split(r"\W", fence.label.lower(), maxsplit=1)[0]
    if label != "diff" and any(markers(fence.code)):
        return True
    if suffix == ".py":
        return label in _PYTHON_LABELS or fence.label.endswith(".py")
    if suffix in PROSE_SUFFIXES and label in _PROSE_LABELS:
        return True
    own = ("bash", "sh", "shell") if suffix == ".sh" else (suffix[1:],)
    return label in own or label not in _OTHER_LABELS


def _python(codes: list[str], parent: Source) -> str:
    """The last of the fullest versions, with what it needs from the other fences."""
    known = syntax.defined(parent.with_blocks(parent.blocks))

    def fullness(code: str) -> tuple[bool, int]:
        defined = syntax.defined(code)
        is_whole = any(markers(code)) or any(name.startswith("class ") for name in defined & known)
        return is_whole, 0 if is_whole or defined & known else -1 if defined else -2

    best = max(map(fullness, codes))
    finalists = [code for code in codes if fullness(code) == best]
    chosen = finalists[-1] if best[1] == 0 else max(reversed(finalists), key=len)
    whole = syntax.parse(chosen)
    if whole is None:
        return chosen
    have = syntax.bound(*whole.body) | {name.split()[1] for name in syntax.defined(chosen)}
    words = set(re.findall(r"\w+", chosen))
    if not best[0]:
        words |= {name.split()[1] for name in known}
    extras: list[str] = []
    for code in reversed(codes):
        part = syntax.parse(code)
        names = syntax.bound(*part.body) if part else set()
        if part and names & words and not names & have and all(map(syntax.bound, part.body)):
            extras.insert(0, part.text(part.body, ""))
            have |= names
            words |= set(re.findall(r"\w+", code))
    if not extras:
        return chosen
    margin = lines.indent_of(whole.lines[whole.body[0].lineno - 1]) if whole.body else ""
    return lines.join([line and margin + line for line in lines.split("\n".join(extras))]) + (
        "\n" + chosen
    )


def _unfenced(answer: str, suffix: str) -> str | None:
    """Code without a fence counts if it is the whole reply, or stands between markers."""
    if suffix == ".py" and syntax.defined(answer) and syntax.parse(answer):
        return lines.join(lines.split(answer))
    marks = list(markers(answer))
    return answer[marks[0].start : marks[-1].end] if marks[1:] else None
