"""A whole field as one side in lockstep.

An opponent is run only where the candidate leaves every line that the reply tree knows.
"""

import functools
import inspect
import operator
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine.fixture import Fixture
from openevolve_lite.ipd.engine.reply_tree import UNKNOWN, ReplyTree
from openevolve_lite.ipd.players.player import Moves, Play

_tree = functools.cache(ReplyTree)


class FieldSide:
    def __init__(self, fixture: Fixture) -> None:
        self._fixture, self._tree = fixture, _tree()
        self._tree.make_room(fixture.flips.size)
        roots = [self._tree.roots.get(each.root, UNKNOWN) for each in fixture.pairings]
        self._nodes: NDArray[np.integer] = np.array(roots, np.int32)
        # The outcomes so far, as the opponents saw them, by turn and match.
        self._seen, self._turn = np.zeros_like(fixture.flips), 0
        self._endings: dict[int, list[int]] = defaultdict(list)
        for match, length in enumerate(fixture.lengths):
            self._endings[length].append(match)
        # The matches that are still in the tree, and the plays of those that have left it.
        self._followed, self._following = np.ones(len(roots), bool), len(roots)
        self._plays: dict[int, Play] = {}
        self._live = np.zeros(0, np.intp)
        self._tell: list[Callable[[int], int]] = []
        # For each match that left the tree: on which turn, and from which node.
        self._departures: dict[int, tuple[int, int]] = {}

    def first_moves(self) -> Moves:
        return self._moves(self._nodes, b"")

    def next_moves(self, outcomes: Moves) -> Moves:
        self._seen[self._turn] = outcomes
        self._turn += 1
        if self._turn in self._endings:
            self._end(self._endings[self._turn])
        before = self._nodes
        self._nodes = self._tree.edges.take(before + before + (outcomes & 1))
        return self._moves(before, outcomes.take(self._live).tobytes())

    def _moves(self, before: NDArray[np.integer], seen_live: bytes) -> Moves:
        moves = self._tree.replies.take(self._nodes)
        try:
            if self._tell:
                answers = bytes(map(operator.call, self._tell, seen_live))
                moves[self._live] = np.frombuffer(answers, np.uint8)
            if np.count_nonzero(self._nodes) != self._following:
                for match in np.flatnonzero(self._followed & (self._nodes == UNKNOWN)).tolist():
                    self._departures[match] = (self._turn, int(before[match]))
                    moves[match] = self._start(match)
                self._regroup()
        except CandidateError as error:
            raise WorkError(f"The opponent {self._failed()} failed: {error}") from error
        return moves

    def _failed(self) -> str:
        """The name of the opponent whose play has ended before its match."""
        states = {inspect.getgeneratorstate(play): match for match, play in self._plays.items()}
        return self._fixture.pairings[states[inspect.GEN_CLOSED]].opponent.name

    def _start(self, match: int) -> int:
        opponent, luck, _ = self._fixture.pairings[match]
        play = self._plays[match] = opponent.play(self._fixture.rules, luck.seeds[1], 1)
        self._followed[match] = False
        return [next(play), *map(play.send, self._seen[: self._turn, match].tobytes())][-1]

    def _end(self, matches: list[int]) -> None:
        self._followed[matches] = False
        self._nodes[matches] = UNKNOWN
        for match in matches:
            if match in self._plays:
                self._plays.pop(match).close()
        self._regroup()

    def _regroup(self) -> None:
        self._following = int(np.count_nonzero(self._followed))
        self._live = np.array(list(self._plays), np.intp)
        self._tell = [play.send for play in self._plays.values()]

    def remember(self, outcomes: Moves) -> None:
        """Add the new lines to the tree. `outcomes` are the candidate's, by turn and match."""
        # Row t holds the candidate's move that led to turn t.
        leading = np.roll(outcomes >> 1, 1, axis=0)
        intended = np.bitwise_and(outcomes ^ self._fixture.flips, 1, dtype=np.uint8)
        for match, (turn, parent) in self._departures.items():
            opponent, luck, root = self._fixture.pairings[match]
            if opponent.repeatable:
                line = np.s_[turn : luck.turns, match]
                self._tree.add(root, parent, leading[line], intended[line])

    def close(self) -> None:
        for play in self._plays.values():
            play.close()
