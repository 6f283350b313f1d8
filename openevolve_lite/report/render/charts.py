"""What a chart shows, and its geometry on a page.

Every chart is a `Chart`, which the macro in templates/parts.html draws. Positions are percentages,
so that a chart fills any width while its text keeps its size.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from openevolve_lite.report.render.run import ArchiveMap, Resident

# Finer than a screen can show.
COLUMNS = 400
# The turns of a match that its strip draws, and those that can be read one by one.
MAX_TURNS = 400
MAX_READ_TURNS = 2000
# The rows of the table of opponents.
MAX_CASES = 750
_RAMP = ((20, 24, 72), (36, 92, 170), (48, 164, 160), (170, 212, 110), (255, 246, 190))


@dataclass(frozen=True)
class Scale:
    """Maps the values on one axis to percentages."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float], padding: float = 0.06) -> "Scale":
        finite = [each for each in values if math.isfinite(each)] or [0]
        low, high = min(finite), max(finite)
        level = math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-100)
        room = max(abs(low), 1) / 20 if level else padding * high - padding * low
        return cls(max(low - room, -1e307), min(high + room, 1e307))

    @classmethod
    def around_intervals(cls, values: Iterable[float], margins: Iterable[float | None]) -> "Scale":
        pairs = zip(values, margins, strict=True)
        return cls.around(value + way * (margin or 0) for value, margin in pairs for way in (-1, 1))

    def across(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low or 1)
        return round(100 * min(max(share, 0), 1), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)

    def ticks(self, most: int = 5, least_step: float = 0) -> list[tuple[float, str]]:
        """Round values with their labels."""
        rough = max((self.high - self.low) / most, least_step)
        if rough <= 0:
            return []
        power = math.floor(math.log10(rough))
        step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= rough)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        places, size = -math.floor(math.log10(step)), max(-self.low, self.high)
        digits = max(1, math.floor(math.log10(size)) + 1 + places)
        spec = f",.{max(0, places)}f" if places <= 6 and size < 1e6 else f".{digits}g"
        return [(at * step, format(at * step, spec)) for at in steps]


class Point(NamedTuple):
    x: float
    y: float
    # The ends of its interval, drawn as a bar, or as a band around steps.
    span: tuple[float, float] | None = None
    # What a reader sees on pointing at it, and where a click leads.
    note: str = ""
    link: str = ""

    @classmethod
    def within(cls, x: float, y: float, margin: float | None, note: str = "") -> "Point":
        return cls(x, y, (y - margin, y + margin) if margin else None, note)


@dataclass(frozen=True)
class Series:
    # For the legend, which leaves out a series without a name.
    name: str
    # Specks are small dots, and a line joins its dots. Steps hold each value until the next point.
    # A level is a dashed line at one height, and a rug is ticks along the bottom.
    mark: Literal["dots", "specks", "star", "line", "steps", "level", "rug"]
    points: Sequence[Point]
    colour: int = 0


@dataclass(frozen=True)
class Chart:
    title: str
    # The names of the axes.
    across: str
    up: str
    series: Sequence[Series]
    caption: str = ""
    # If given, x counts these from 0. Otherwise x is itself a count, such as of lines.
    categories: Sequence[str] = ()

    @cached_property
    def x(self) -> Scale:
        if self.categories:
            return Scale(-0.5, len(self.categories) - 0.5)
        return Scale(0, 1.04 * max(point.x for each in self.series for point in each.points) or 1)

    @cached_property
    def y(self) -> Scale:
        points = (point for each in self.series if each.mark != "rug" for point in each.points)
        return Scale.around(value for point in points for value in point.span or [point.y])

    @property
    def x_ticks(self) -> Sequence[tuple[float, str]]:
        every = math.ceil(len(self.categories) / 9)
        return [*enumerate(self.categories)][::every] if every else self.x.ticks(5, 1)

    def path(self, series: Series) -> str:
        """An SVG path in a square of 100: the series' line, steps, level or rug."""
        places = [(self.x.across(each.x), self.y.down(each.y)) for each in series.points]
        if series.mark == "rug":
            return "".join(f"M{x} 97v3" for x in dict(places))
        if series.mark == "level":
            return f"M0 {places[0][1]}H100"
        corners = _stairs(places) if series.mark == "steps" else places
        return _joined(corners) if series.mark in ("steps", "line") else ""

    def band(self, series: Series) -> str:
        """An SVG path around the spans of steps."""
        spans = [(self.x.across(each.x), each.span) for each in series.points if each.span]
        low, high = (_stairs([(x, self.y.down(span[end])) for x, span in spans]) for end in (0, 1))
        return _joined([*low, *reversed(high)])


def _stairs(places: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The corners of a staircase. Of the places in one column of the screen, the last counts."""
    columns = {round(x * COLUMNS / 100) * 100 / COLUMNS: y for x, y in places}
    corners = list(places[:1])
    for x, y in columns.items():
        if y != corners[-1][1]:
            corners += [(x, corners[-1][1]), (x, y)]
    return [*corners, *places[-1:]]


def _joined(corners: Iterable[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in corners)


def first_turns(trace: str) -> str:
    """As much of a trace's first match as can be read. Empty if it is no match."""
    found = re.match(f"(?i)([RSTP]'?){{1,{MAX_READ_TURNS}}}(?=[RSTP\n]|$)", trace)
    return found[0] if found else ""


def unmarked(trace: str) -> str:
    """A letter a turn, without the marks of noise."""
    return trace.upper().replace("'", "")


def defections(trace: str, letters: str) -> str:
    """An SVG path along y = 0 over the turns that have one of these letters."""
    runs = re.finditer(f"[{letters}]+", trace)
    return "".join(f"M{run.start()} 0H{run.end()}" for run in runs)


def run_lengths(values: Iterable[int]) -> str:
    """Each value with the number of times that it repeats, as in `7x3 9x1`."""
    return " ".join(f"{value}x{len(list(run))}" for value, run in itertools.groupby(values))


def heat(grid: Sequence[Sequence[float]], scale: Scale) -> dict[str, str]:
    """By colour, an SVG path over the cells that have it. The grid's first row is the lowest."""
    paths: dict[str, str] = defaultdict(str)
    for row, values in enumerate(reversed(grid)):
        for column, value in enumerate(values):
            paths[colour(round(scale.across(value) / 2) / 50)] += f"M{column} {row}h1v1h-1z"
    return paths


def colour(share: float) -> str:
    """From dark blue at 0 to pale yellow at 1, ever lighter, so that it also reads in grey."""
    place = share * (len(_RAMP) - 1)
    below = min(int(place), len(_RAMP) - 2)
    pairs = zip(_RAMP[below], _RAMP[below + 1], strict=True)
    return "#" + bytes(round(low + (high - low) * (place - below)) for low, high in pairs).hex()


@dataclass(frozen=True)
class Grid:
    """The archive's programs, sorted into cells."""

    x: Scale
    y: Scale
    # By column and row, the best program there.
    cells: dict[tuple[int, int], Resident]

    @classmethod
    def of(cls, archive: ArchiveMap, winner: int) -> "Grid":
        residents, (columns, rows) = archive.residents, archive.bins
        x = Scale.around((each.x for each in residents), 0)
        y = Scale.around((each.y for each in residents), 0)
        cells = {}
        for each in sorted(residents, key=lambda each: (each.step == winner, each.score)):
            column = min(int(x.across(each.x) * columns / 100), columns - 1)
            row = min(int(y.down(each.y) * rows / 100), rows - 1)
            cells[column, row] = each
        return cls(x, y, cells)

    def depth(self, score: float) -> float:
        """From 0.15 to 1, by rank: one hopeless program would make all the others look alike."""
        better = sum(each.score > score for each in self.cells.values())
        return round(1 - 0.85 * better / max(len(self.cells) - 1, 1), 2)
