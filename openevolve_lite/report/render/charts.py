"""The geometry of the charts.

Positions are percentages, so that a chart fills any width while its text keeps its size.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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


def staircase(points: Sequence[tuple[int, float]], x: Scale, y: Scale, end: float) -> str:
    """An SVG path that holds each value until the next, with the last one of each column."""
    columns = {round(x.across(at) * COLUMNS / 100): value for at, value in points}
    path = f"M{x.across(points[0][0])} {y.down(points[0][1])}"
    for height, level in itertools.groupby(columns, lambda column: y.down(columns[column])):
        path += f"H{100 * next(level) / COLUMNS:g}V{height}"
    return f"{path}H{x.across(end)}"


def defections(trace: str, letters: str) -> str:
    """An SVG path along y = 0 over the turns that have one of these letters."""
    runs = re.finditer(f"[{letters}]+", trace[:MAX_TURNS])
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
