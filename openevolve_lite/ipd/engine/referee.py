"""Plays one candidate against a field, all matches in lockstep.

An opponent is only run where the candidate leaves every line that the reply tree knows.
"""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.engine.fixture import Fixture, fixture_of
from openevolve_lite.ipd.engine.match import Lockstep
from openevolve_lite.ipd.engine.reply_tree import UNKNOWN, ReplyTree
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.player import ENDED, Candidate, Moves, Play, Player
from openevolve_lite.seeding import derive_seed

# In lockstep, an executable needs a process for each match.
MOST_PLAYS = 250
_MIRROR = bytes.maketrans(bytes(range(4)), bytes(MIRRORED))
_tree = functools.cache(ReplyTree)


class Played(NamedTuple):
    # The candidate's, by opponent, repetition and turn; ENDED past a match's end.
    outcomes: Moves
    # False only if the candidate is known to have drawn no random number.
    stochastic: bool


def play_field(
    candidate: Candidate,
    opponents: Sequence[Player],
    rules: Rules,
    pair_seeds: Sequence[int],
    repetitions: int,
    known: Mapping[int, str] | None = None,
) -> Played:
    """`known` gives, by an opponent's place, the traces of matches that need not be played."""
    fixture = fixture_of(tuple(opponents), rules, tuple(pair_seeds), repetitions)
    turns, known = len(fixture.flips), known or {}
    outcomes = np.full((len(opponents), repetitions, turns), ENDED, np.uint8)
    if known:
        lines = "\n".join(known.values()).split("\n")
        outcomes[list(known)] = traces.decode(lines, turns).reshape(-1, repetitions, turns)
    open_matches = [at for at in range(len(fixture.pairings)) if at // repetitions not in known]
    batch = MOST_PLAYS if isinstance(candidate, Lockstep) else len(fixture.pairings)
    stochastic = False
    for start in range(0, len(open_matches), batch):
        matches = open_matches[start : start + batch]
        seed = derive_seed("candidate", pair_seeds[0], start)
        part = _play(candidate, fixture.part(matches), rules, seed)
        outcomes.reshape(-1, turns)[matches, : len(part.outcomes)] = part.outcomes.T
        stochastic |= part.stochastic
    return Played(outcomes, stochastic)


def _play(candidate: Candidate, fixture: Fixture, rules: Rules, seed: int) -> Played:
    """These outcomes are by turn, then match."""
    outcomes = np.zeros_like(fixture.flips)
    ended = np.zeros(len(fixture.pairings), bool)
    uneven, noisy = len(fixture.endings) > 1, bool(rules.noise)
    with (
        candidate.enter(rules, len(ended), seed) as side,
        closing(_Opponents(fixture, rules, outcomes)) as field,
    ):
        moves = side.first_moves()
        for turn, row in enumerate(outcomes):
            np.add(moves + moves, field.moves(turn), out=row)
            if noisy:
                row ^= fixture.flips[turn]
            told = row
            if uneven:
                ended[fixture.endings.get(turn + 1, [])] = True
                told = np.where(ended, np.uint8(ENDED), row)
            if turn + 1 < len(outcomes):
                moves = side.next_moves(told)
        field.remember()
    if uneven:
        lengths = [each.turns for each in fixture.pairings]
        outcomes[np.arange(len(outcomes))[:, None] >= lengths] = ENDED
    return Played(outcomes, not getattr(side, "deterministic", False))


class _Opponents:
    """The field's side of the matches."""

    def __init__(self, fixture: Fixture, rules: Rules, outcomes: Moves) -> None:
        self._fixture, self._rules, self._outcomes = fixture, rules, outcomes
        self._tree = _tree()
        self._tree.make_room(outcomes.size)
        roots = [self._tree.roots.get(each.root, UNKNOWN) for each in fixture.pairings]
        self._nodes: NDArray[np.integer] = np.array(roots, np.int32)
        self._followed = np.ones(len(roots), bool)
        self._following = len(roots)
        self._plays: dict[int, Play] = {}
        self._live = np.zeros(0, np.intp)
        self._tell: list[Callable[[int], int]] = []
        # For each match that left the tree: on which turn, and from which node.
        self._departures: dict[int, tuple[int, int]] = {}

    def moves(self, turn: int) -> Moves:
        before = self._nodes
        if turn:
            last = self._outcomes[turn - 1]
            if turn in self._fixture.endings:
                self._end(self._fixture.endings[turn])
            self._nodes = self._tree.edges.take(before + before + (last >> 1))
        moves = self._tree.replies.take(self._nodes)
        try:
            if self._tell:
                seen = last.take(self._live).tobytes().translate(_MIRROR)
                answers = bytes(map(operator.call, self._tell, seen))
                moves[self._live] = np.frombuffer(answers, np.uint8)
            if np.count_nonzero(self._nodes) != self._following:
                for match in np.flatnonzero(self._followed & (self._nodes == UNKNOWN)).tolist():
                    self._departures[match] = (turn, int(before[match]))
                    moves[match] = self._start(match, turn)
                self._regroup()
        except CandidateError as error:
            raise WorkError(f"An opponent in the field failed: {error}") from error
        return moves

    def _start(self, match: int, turn: int) -> int:
        pairing = self._fixture.pairings[match]
        play = self._plays[match] = pairing.opponent.play(self._rules, pairing.seed, 1)
        self._followed[match] = False
        past = self._outcomes[:turn, match].tobytes().translate(_MIRROR)
        return [next(play), *map(play.send, past)][-1]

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

    def remember(self) -> None:
        fixture = self._fixture
        # Row t holds the candidate's move that led to turn t.
        leading = np.roll(self._outcomes >> 1, 1, axis=0)
        intended = np.bitwise_and(self._outcomes ^ fixture.flips, 1, dtype=np.uint8)
        for match, (turn, parent) in self._departures.items():
            pairing = fixture.pairings[match]
            if pairing.opponent.repeatable:
                line = np.s_[turn : pairing.turns, match]
                self._tree.add(pairing.root, parent, leading[line], intended[line])

    def close(self) -> None:
        for play in self._plays.values():
            play.close()
