"""Meta players: each member plays along on a history of its own, and a vote picks the move."""

import itertools
import operator
from collections.abc import Callable, Generator, Sequence

from openevolve_lite.ipd.axelrod_adapter.fast_forms.tables import Form
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.players.player import Play

# Is sent the members' proposals and the opponent's last move, and gives the team's move.
Ballots = Generator[int, tuple[bytes, int], None]
Vote = Callable[[Stream, Sequence[float], int], Ballots]

# By the opponent's move: from a member's proposal to the outcome that it sees.
_SEEN = (bytes.maketrans(b"\0\1", b"\0\2"), bytes.maketrans(b"\0\1", b"\1\3"))


def team(
    vote: Vote,
    members: Sequence[tuple[Callable[[int | None], Play], bool]],
    points: Sequence[float],
) -> Form:
    def play(stream: Stream | None) -> Play:
        seeds = [stream.random_seed_int() if stream else None for _ in members]
        plays = [
            start(seed if stochastic else None)
            for (start, stochastic), seed in zip(members, seeds, strict=True)
        ]
        tell = [member.send for member in plays]
        ballots = vote(stream or Stream(0), points, len(members))
        next(ballots)
        proposals, other = bytes(map(next, plays)), COOPERATE
        while True:
            other = (yield ballots.send((proposals, other))) & 1
            proposals = bytes(map(operator.call, tell, proposals.translate(_SEEN[other])))

    return play


def hunters(stream: Stream, points: Sequence[float], size: int) -> Ballots:
    proposals, other = yield COOPERATE
    for turn in itertools.count():
        proposals, other = yield any(proposals) or (turn > 100 and other)


def majority(stream: Stream, points: Sequence[float], size: int) -> Ballots:
    proposals, _ = yield COOPERATE
    while True:
        proposals, _ = yield 2 * proposals.count(1) > size


def _credited(
    scores: list[float], proposals: bytes, other: int, points: Sequence[float]
) -> list[float]:
    earned = points[other::2]
    return [score + earned[move] for score, move in zip(scores, proposals, strict=True)]


def winner(stream: Stream, points: Sequence[float], size: int) -> Ballots:
    scores = [0.0] * size
    proposals, _ = yield COOPERATE
    while True:
        best = max(scores)
        unanimous = proposals[scores.index(best)] and all(
            move for move, score in zip(proposals, scores, strict=True) if score == best
        )
        following, other = yield unanimous
        scores, proposals = _credited(scores, proposals, other, points), following


def nice_ensemble(stream: Stream, points: Sequence[float], size: int) -> Ballots:
    scores, provoked = [0.0] * size, False
    # Among equals the later member leads; a stable sort keeps this order.
    last_first = range(size - 1, -1, -1)
    proposals, _ = yield COOPERATE
    while True:
        place = stream.randint(0, max(1, int(size * 0.08)))
        move = (
            provoked and proposals[sorted(last_first, key=scores.__getitem__, reverse=True)[place]]
        )
        following, other = yield move
        scores, proposals = _credited(scores, proposals, other, points), following
        provoked = provoked or bool(other)
