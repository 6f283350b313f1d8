"""What each entry of a round robin earned against each other, in a form that a page can draw."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.standings import PairResults, Place, Ruling

# The map has this many shades, from the worst payoff to the best.
SHADES = 9
# So many leaders also get their points against each other in figures.
LEADERS = 32


@dataclass(frozen=True)
class PairPoints:
    """Rows and columns are the ranked entries, in the order of the standings."""

    # A digit for each pair's shade, or a space where the pair has no result.
    shades: list[str]
    # In the unit of the standings: points a turn, or total points.
    leaders: list[list[float | None]]

    def paths(self) -> dict[str, str]:
        """For each shade, an SVG path through its cells. Neighbours share a stroke."""
        strokes = defaultdict(list)
        for row, shades in enumerate(self.shades):
            for run in re.finditer(r"(\d)\1*", shades):
                strokes[run[1]].append(f"M{run.start()} {row}h{len(run[0])}")
        return {shade: "".join(each) for shade, each in strokes.items()}


def pair_points(
    places: Sequence[Place], ruling: Ruling, results: PairResults, conditions: Conditions
) -> PairPoints:
    position = {place.name: at for at, place in enumerate(places) if place.rank}
    size, shown = len(position), min(len(position), LEADERS)
    shades = [[" "] * size for _ in range(size)]
    leaders: list[list[float | None]] = [[None] * shown for _ in range(shown)]
    payoffs = conditions.rules.payoffs.by_outcome
    worst, spread = min(payoffs), max(payoffs) - min(payoffs) or 1
    for a, b in ruling.counted:
        cells = (position[a], position[b]), (position[b], position[a])
        for (row, column), showing in zip(cells, results[a, b], strict=True):
            shade = int(SHADES * (showing.per_turn - worst) / spread)
            shades[row][column] = str(max(0, min(SHADES - 1, shade)))
            if row < shown and column < shown:
                points = showing.points if conditions.rank_by_total else showing.per_turn
                leaders[row][column] = points
    return PairPoints(["".join(row) for row in shades], leaders)
