"""Lines of code, compared without regard to their white space."""

from collections.abc import Iterator, Sequence

from openevolve_lite.programs.blocks import markers

TAB_WIDTH = 4


def split(text: str) -> list[str]:
    """Unlike `str.splitlines`, this counts lines as compilers do."""
    return text.removesuffix("\n").split("\n") if text else []


def join(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def width_of(line: str) -> int:
    return len(indent_of(line).expandtabs(TAB_WIDTH))


def at_width(line: str, width: int, tabs: bool) -> str:
    if not line.strip():
        return ""
    # Real code never comes near the cap, which keeps a hostile reply from multiplying in size.
    width = min(max(width, 0), 200)
    indent = "\t" * (width // TAB_WIDTH) + " " * (width % TAB_WIDTH) if tabs else " " * width
    return indent + line.lstrip(" \t")


def squeezed(line: str) -> str:
    return " ".join(line.split())


def is_marker(line: str) -> bool:
    return any(markers(line))


def occurrences(wanted: Sequence[str], lines: Sequence[str]) -> Iterator[int]:
    """Each index at which the wanted lines begin, in linear time (Knuth, Morris and Pratt)."""
    sequence = [*wanted, None, *lines]
    border = [0] * len(sequence)
    for index in range(1, len(sequence)):
        length = border[index - 1]
        while length and sequence[index] != sequence[length]:
            length = border[length - 1]
        border[index] = length + (sequence[index] == sequence[length])
        if wanted and border[index] == len(wanted):
            yield index - 2 * len(wanted)
