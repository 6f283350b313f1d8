"""Plays a core behind a book without printing the two, so that a compiled core stays compiled."""

from collections.abc import Collection

import numpy as np

from openevolve_lite.ipd.book.lines import moves_from
from openevolve_lite.ipd.engine import FREE, Matches, play
from openevolve_lite.ipd.engine.kernel import Pointer, Seat, kernel
from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup

# The evaluator's time limit was set for one match against each opponent.
_PATIENCE = 16


def player_of(entry: Entry, setup: Setup) -> Player:
    return as_player(entry, setup.sandbox, setup.evaluator.timeout * _PATIENCE)


class _Place:
    # The lines that fit the match so far are those from `first` to before `end`.
    first: int
    end: int


@kernel
def _follow(me: Seat, table: Pointer[int], memory: _Place) -> int:
    """The table has the number of lines, their length, and then the lines in sorted order."""
    count, turns = table[0], table[1]
    if not me.turn:
        memory.end = count
    elif me.turn < turns:
        last = 2 + me.turn - 1
        while memory.first < memory.end and table[last + turns * memory.first] != me.outcome:
            memory.first += 1
        while memory.first < memory.end and table[last + turns * (memory.end - 1)] != me.outcome:
            memory.end -= 1
    fits = memory.first < memory.end and me.turn < turns
    return table[2 + turns * memory.first + me.turn] >> 1 if fits else COOPERATE


def behind(book: Collection[bytes], matches: Matches) -> Matches:
    """These matches, with our moves made by the book for as long as one of its lines fits."""
    if not (ordered := sorted(set(book))):
        return matches
    table = np.append([len(ordered), len(ordered[0])], np.frombuffer(b"".join(ordered), np.uint8))
    followed = play(CompiledPlayer("book", _follow(table)), matches).outcomes
    moves = np.full(followed.shape, FREE, np.uint8)
    for own, outcomes in zip(moves, followed, strict=True):
        steered = moves_from(ordered, outcomes.tobytes())
        own[: len(steered)] = np.frombuffer(steered, np.uint8)
    return matches.steered(moves)
