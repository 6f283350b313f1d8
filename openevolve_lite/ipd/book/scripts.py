"""Scripts: runs of moves to try from some turn on. Each is a short burst, and then a tail."""

from typing import Annotated

import numpy as np

from openevolve_lite.ipd.engine.compiling import compiled, inlined
from openevolve_lite.ipd.engine.loops import ByteGrid
from openevolve_lite.ipd.engine.matches import Floats
from openevolve_lite.ipd.players.player import Moves

# How many random numbers make one script.
DRAWS = 8


@inlined
def _small(draw: float, limit: int) -> int:
    """A whole number from 0 to below the limit, most often a low one."""
    return int(draw * draw * draw * limit)


@compiled
def spell(sources: ByteGrid, turn: int, draws: Annotated[Floats, 2], scripts: ByteGrid) -> None:
    """Fill each script from its row of `draws`.

    `sources` are the moves of whole matches that went well against these opponents. What worked on
    one turn often works on another, so most tails are parts of those. The first is the current one.
    """
    turns = sources.shape[1]
    for row in range(len(scripts)):
        script, draw = scripts[row], draws[row]
        burst, bits, kind = _small(draw[0], 11), int(draw[1] * 2**40), draw[2]
        source = sources[int(draw[3] * len(sources))]
        for at in range(min(burst, len(script))):
            script[at] = bits >> 20 + at // (1 + (bits >> 39)) & 1
        # The tail repeats `period` moves from `start` on: of the source, or else made up here.
        defections = cooperations = 0
        if kind < 0.3:  # It goes on as before, perhaps a few turns early or late.
            start = turn + burst + _small(draw[4], 12) * (1 if draw[5] < 0.5 else -1)
            period = turns
        elif kind < 0.42:  # It starts again.
            start, period = int(draw[4] * draw[4] * 50), turns
        elif kind < 0.6:
            start, period = int(draw[4] * turns), 1 + int(draw[5] * draw[5] * 24)
        elif kind < 0.78:
            start, period = 0, 1 + int(draw[4] * 8)
        else:
            defections, cooperations = _small(draw[4], 7) + 1, _small(draw[5], 24) + 1
            start, period = 0, defections + cooperations
        start, phase = max(0, min(start, turns - 1)), 0
        # A source's last moves suit only the end, so a tail that gets there goes back.
        end = max(start + 1, turns - 3)
        for at in range(burst, len(script)):
            if kind < 0.6:
                script[at] = source[start + phase]
            elif kind < 0.78:
                script[at] = bits >> phase & 1
            else:
                script[at] = phase < defections if bits & 1 else phase >= cooperations
            phase = phase + 1 if phase + 1 < period else 0
            if kind < 0.6 and start + phase >= end:
                phase = max(0, phase - 60)
        for back in range(1, min(1 + _small(draw[6], 4), len(script) - burst) + 1):
            script[len(script) - back] = sources[0, turns - back] | (draw[7] < 0.2)


@compiled
def add_up(
    outcomes: Annotated[Moves, 3], points: Annotated[Floats, 2], sums: Annotated[Floats, 2]
) -> None:
    """`sums[script, sample]` becomes the total of `points[turn, outcome]` over its turns."""
    for script in range(outcomes.shape[0]):
        for sample in range(outcomes.shape[1]):
            total = 0.0
            for turn in range(outcomes.shape[2]):
                total += points[turn, outcomes[script, sample, turn]]
            sums[script, sample] = total


def worth_of(outcomes: Moves, points: Floats) -> Floats:
    sums = np.empty(outcomes.shape[:2])
    add_up(outcomes, points, sums)
    return sums
