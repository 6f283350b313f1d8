"""The archive: a program that is not the best earns its place by acting differently."""

from collections.abc import Sequence

import numpy as np

from openevolve_lite.search.evaluating.results import is_number
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import DatabaseSettings


def features(program: Program, others: Sequence[Program], names: Sequence[str]) -> list[float]:
    """A metric or artifact of that name, or one of OpenEvolve's three built-in axes."""
    known = program.latest.artifacts | program.latest.metrics

    def value(name: str) -> float:
        if is_number(known.get(name)):
            return float(known[name])
        if name == "diversity":
            lines = set(program.code.splitlines())
            return sum(len(lines.symmetric_difference(each.code.splitlines())) for each in others)
        # A result without the axis fails, but earlier releases stored some.
        return {"score": program.mean, "complexity": len(program.code)}.get(name, 0)

    return [value(name) for name in names]


def archive(ranked: Sequence[Program], settings: DatabaseSettings) -> list[Program]:
    """The best program in each cell of a grid over behaviour, best first."""
    names, bins = settings.feature_dimensions, settings.feature_bins
    if not names or not ranked:
        return list(ranked)
    if isinstance(bins, dict):
        bins = tuple(bins.get(name, 10) for name in names)
    points = np.array([features(program, ranked, names) for program in ranked], float)
    span = np.ptp(points, axis=0)
    scaled = (points - points.min(0)) / np.where(span, span, 1)
    sizes = np.resize(bins, len(names))
    cells: dict[bytes, Program] = {}
    for cell, program in zip(
        np.minimum(scaled * sizes, sizes - 1).astype(int), ranked, strict=True
    ):
        cells.setdefault(cell.tobytes(), program)
    return list(cells.values())
