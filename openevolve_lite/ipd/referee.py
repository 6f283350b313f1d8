"""Plays one candidate against a field, all matches in lockstep.

An opponent is only run where the candidate leaves every line that the reply tree knows.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.luck import draw_luck
from openevolve_lite.ipd.player import ENDED, Candidate, Moves, Play, Player
from openevolve_lite.ipd.reply_tree import UNKNOWN, ReplyTree
from openevolve_lite.seeding import derive_seed

MAX_MOVES = 50_000_000
_MIRROR = bytes.maketrans(bytes(range(4)), bytes(MIRRORED))
_tree = functools.cache(ReplyTree)


@dataclass(frozen=True)
class _Fixture:
    """The matches that a seed sets, opponent by opponent and within that by repetition."""

    opponents: list[Player]
    seeds: list[int]
    lengths: list[int]
    flips: Moves  # by turn, then match
    roots: list[Hashable]
    endings: dict[int, list[int]]


@functools.lru_cache(maxsize=32)
def _fixture(
    opponents: tuple[Player, ...], rules: Rules, pair_seeds: tuple[int, ...], repetitions: int
) -> _Fixture:
    typical = min(rules.turns or np.inf, 10 / (rules.prob_end or 1e-9))
    if typical * len(opponents) * repetitions > MAX_MOVES:
        raise UsageError(
            f"One evaluation may hold {MAX_MOVES:,} turns. Lower the turns or the repetitions."
        )
    players, lucks, roots = [], [], []
    for opponent, pair_seed in zip(opponents, pair_seeds, strict=True):
        # The candidate takes no seed from the pair, so that all candidates meet the same luck.
        for luck in draw_luck(rules, pair_seed, (False, opponent.stochastic), repetitions):
            players.append(opponent)
            lucks.append(luck)
            roots.append((opponent, rules, luck.seeds[1], luck.flips if rules.noise else None))
    flips = np.zeros((max(luck.turns for luck in lucks), len(lucks)), np.uint8)
    endings = defaultdict(list)
    for match, luck in enumerate(lucks):
        flips[: luck.turns, match] = np.frombuffer(luck.flips, np.uint8)
        endings[luck.turns].append(match)
    seeds, lengths = [luck.seeds[1] for luck in lucks], [luck.turns for luck in lucks]
    return _Fixture(players, seeds, lengths, flips, list(map(_Root, roots)), dict(endings))


class _Root(tuple[Hashable, ...]):
    """A key that is hashed once, because hashing rules is slow."""

    @functools.cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


class _Opponents:
    """The field's side of the matches."""

    def __init__(self, fixture: _Fixture, rules: Rules, outcomes: Moves) -> None:
        self._fixture, self._rules, self._outcomes = fixture, rules, outcomes
        self._tree = _tree()
        self._tree.make_room(sum(fixture.lengths))
        roots = [self._tree.roots.get(root, UNKNOWN) for root in fixture.roots]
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
        opponent = self._fixture.opponents[match]
        play = self._plays[match] = opponent.play(self._rules, self._fixture.seeds[match], 1)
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
        intended = (self._outcomes ^ fixture.flips) & 1
        for match, (turn, parent) in self._departures.items():
            if fixture.opponents[match].repeatable:
                line = np.s_[turn : fixture.lengths[match], match]
                self._tree.add(fixture.roots[match], parent, leading[line], intended[line])

    def close(self) -> None:
        for play in self._plays.values():
            play.close()


def play_field(
    candidate: Candidate,
    opponents: Sequence[Player],
    rules: Rules,
    pair_seeds: Sequence[int],
    repetitions: int,
) -> Moves:
    """The candidate's outcomes by opponent, repetition and turn; ENDED past a match's end."""
    fixture = _fixture(tuple(opponents), rules, tuple(pair_seeds), repetitions)
    outcomes = np.zeros_like(fixture.flips)
    ended = np.zeros(len(fixture.lengths), bool)
    uneven = len(fixture.endings) > 1
    with (
        candidate.enter(rules, len(ended), derive_seed("candidate", pair_seeds[0])) as side,
        closing(_Opponents(fixture, rules, outcomes)) as field,
    ):
        moves = side.first_moves()
        for turn, row in enumerate(outcomes):
            np.add(moves + moves, field.moves(turn), out=row)
            if rules.noise:
                row ^= fixture.flips[turn]
            told = row
            if uneven:
                ended[fixture.endings.get(turn + 1, [])] = True
                told = np.where(ended, np.uint8(ENDED), row)
            if turn + 1 < len(outcomes):
                moves = side.next_moves(told)
        field.remember()
    if uneven:
        outcomes[np.arange(len(outcomes))[:, None] >= fixture.lengths] = ENDED
    return np.ascontiguousarray(outcomes.T).reshape(len(opponents), repetitions, -1)
