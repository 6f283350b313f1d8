"""Plays many ways on from one point of a match. A kernel's state there is saved, and restored."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine.compiling import compiled
from openevolve_lite.ipd.engine.kernel import ask, mirrored, sit, tell
from openevolve_lite.ipd.engine.loops import ByteGrid, FloatRow, IntGrid, IntRow
from openevolve_lite.ipd.engine.matches import Ints, Matches
from openevolve_lite.ipd.engine.playing import play
from openevolve_lite.ipd.players.player import Moves
from openevolve_lite.ipd.players.scripted import scripted

ByteCube = Annotated[NDArray[np.uint8], 3]


class Branching:
    """Matches of one length, in which the player's moves are given."""

    def __init__(self, matches: Matches) -> None:
        kernels, turns = matches.opponents.kernels(matches.rules), matches.luck.flips.shape[1]
        self._matches, self._terms = matches, np.array(matches.rules.terms, float)
        self._blueprints = kernels.blueprints[matches.places]
        self._sizes = kernels.words(turns)[matches.places]
        self._rooms = np.empty((2, kernels.most_words(turns)), np.int64)

    def play(self, chosen: Ints, opening: bytes, scripts: Moves) -> Moves:
        """The outcomes after the opening, by script, chosen match and turn.

        The player makes the moves of the `opening`, and then those of a row of `scripts`.
        """
        outcomes = np.empty((len(scripts), len(chosen), scripts.shape[1]), np.uint8)
        first = np.frombuffer(opening, np.uint8).copy()
        seeds, sides, _, flips = self._matches.luck
        arguments = (self._blueprints, self._sizes, self._terms, seeds, sides, flips, self._rooms)
        if _branch(chosen, first, scripts, *arguments, outcomes):
            objects = np.flatnonzero(self._blueprints[chosen] == 0)
            matches = self._matches.take(chosen[objects])
            turns = len(opening) + scripts.shape[1]
            matches.luck.turns[:] = turns
            for row, script in zip(outcomes, scripts, strict=True):
                played = play(scripted([*opening, *script]), matches)
                row[objects] = played.outcomes[:, len(opening) : turns]
        return outcomes


@compiled
def _branch(
    chosen: IntRow,
    opening: Annotated[Moves, 1],
    scripts: ByteGrid,
    blueprints: IntRow,
    sizes: IntRow,
    terms: FloatRow,
    seeds: IntGrid,
    sides: IntRow,
    flips: ByteGrid,
    rooms: IntGrid,
    outcomes: ByteCube,
) -> bool:
    """Fill `outcomes`, and say whether an opponent was passed over for having no kernel."""
    room, saved, start, passed_over = rooms.ctypes.data, rooms[1], len(opening), False
    for place, match in enumerate(chosen):
        blueprint, turns = blueprints[match], start + scripts.shape[1]
        if not blueprint:
            passed_over = True
            continue
        seat = sit(room, blueprint, terms, flips.shape[1], seeds[match, 1], 1 - sides[match])
        for turn in range(start):
            tell(seat, mirrored((2 * opening[turn] + ask(seat)) ^ flips[match, turn]))
        words = sizes[match]
        for word in range(words):
            saved[word] = rooms[0, word]
        for script in range(len(scripts)):
            for word in range(words):
                rooms[0, word] = saved[word]
            for turn in range(start, turns):
                outcome = (2 * scripts[script, turn - start] + ask(seat)) ^ flips[match, turn]
                tell(seat, mirrored(outcome))
                outcomes[script, place, turn - start] = outcome
    return passed_over
