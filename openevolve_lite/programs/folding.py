"""Long traces made short enough for a prompt."""

import re

_REPEAT = re.compile(r"(.{1,8}?)\1{3,}")


def fold(trace: str, width: int = 120) -> str:
    """The trace's first line, with `RTRTRTRT` as `(RT)x4`, and its middle cut to fit."""

    def repeat(found: re.Match[str]) -> str:
        short = f" ({found[1]})x{len(found[0]) // len(found[1])} "
        return short if len(short) <= len(found[0]) else found[0]

    text = " ".join(_REPEAT.sub(repeat, trace.partition("\n")[0]).split())
    if len(text) <= width:
        return text
    # Half of a folded repeat would read as something else.
    head = re.sub(r"\([^ ]*$", "", text[: width - 25])
    tail = re.sub(r"^([^ ]*\))?x?\d+", "", text[-20:])
    return f"{head.strip()} ... {tail.strip()}"
