"""Scripts: the simple ways of playing that the book tries against opponents."""

import itertools
import random
from dataclasses import dataclass

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.player import Play

C, D = bytes([COOPERATE]), bytes([DEFECT])

# The most defections at the end of a match that a new script takes over from an old one.
_LONGEST_FINISH = 3
# Most cycles have a period that divides this, so repeating so many moves carries them on.
_COMMON_PERIOD = 60
_OWN_MOVE = bytes.maketrans(bytes(range(4)), C + C + D + D)


@dataclass(frozen=True)
class Script:
    """A player that makes fixed moves, and then replies from a table."""

    moves: bytes
    # Its move after each pair of outcomes, at 4 * the earlier one + the later one.
    replies: bytes = C * 16

    name = "script"
    stochastic = False
    repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        outcome = 0
        for move in self.moves:
            outcome = yield move
        recent = outcome
        while True:
            recent = 4 * (recent & 3) + (yield self.replies[recent])


def own_moves(outcomes: bytes) -> bytes:
    return outcomes.translate(_OWN_MOVE)


def memory_one(table: int) -> bytes:
    """Replies that defect after outcome n if bit n of the table is set."""
    return bytes(table >> outcome & 1 for outcome in range(4)) * 4


def continued(current: bytes, turn: int, burst: bytes, cycle: bytes) -> Script:
    """The current moves up to `turn`, then the burst, then the cycle over and over."""
    return _finished(current, current[:turn] + burst, cycle * (len(current) // len(cycle) + 1))


def spliced(current: bytes, turn: int, burst: bytes, resume: int) -> Script:
    """The current moves up to `turn`, then the burst, then the current moves from `resume` on."""
    body = current[: len(current) - len(_finish(current))] or C
    ending = body[-_COMMON_PERIOD:]
    rest = body[resume:] + ending * (len(current) // len(ending) + 1)
    return _finished(current, current[:turn] + burst, rest)


def _finish(moves: bytes) -> bytes:
    return D * min(len(moves) - len(moves.rstrip(D)), _LONGEST_FINISH)


def _finished(current: bytes, start: bytes, rest: bytes) -> Script:
    """As long as the current match, and with its last defections, which suit most lines."""
    finish = _finish(current)
    middle = rest[: max(0, len(current) - len(start) - len(finish))]
    return Script((start + middle + finish)[: len(current)])


def plain_scripts(current: bytes, turn: int, best: bytes) -> list[Script]:
    """What is worth trying from `turn` on in any match: peace, war and the known best response."""
    tails = (C, D, best[turn:] or C)
    return list(dict.fromkeys(continued(current, turn, b"", tail) for tail in tails))


def drawn_script(current: bytes, turn: int, best: bytes, rng: random.Random) -> Script:
    """A random change to the current moves, from `turn` on.

    `best` holds the moves of the opponent's best response from the start of a match. A part of it
    often works from a later turn as well.
    """
    burst, kind = drawn_burst(current[turn], rng), rng.random()
    if kind < 0.3:
        return spliced(current, turn, *drawn_splice(current, turn, rng))
    if kind < 0.45:
        start = rng.choice((max(0, best.find(D)), rng.randrange(min(len(best), 40)), turn))
        return continued(current, turn, burst * rng.randint(0, 1), best[start:] or C)
    if kind < 0.55 and turn:
        return continued(current, turn, b"", current[turn - rng.randint(1, min(turn, 24)) : turn])
    if kind < 0.65:
        table = memory_one(rng.randrange(16)) if rng.random() < 0.6 else rng.choices(C + D, k=16)
        return Script((current[:turn] + burst)[: len(current)], bytes(table))
    return continued(current, turn, burst, C if rng.random() < 0.4 else _cycle(rng))


def drawn_burst(instead_of: int, rng: random.Random) -> bytes:
    """A few moves, of which the first is not the given one."""
    return ((C if instead_of else D) + _runs(rng))[: rng.choice((1, 1, 1, 2, 2, 3, 4, 6, 9))]


def drawn_splice(current: bytes, turn: int, rng: random.Random) -> tuple[bytes, int]:
    """For `spliced`: moves that replace some, are put in, or bring the next change forward."""
    burst, kind = drawn_burst(current[turn], rng), rng.random()
    change = current.find(burst[:1], turn)
    if kind < 0.4 and change > turn:
        return b"", change
    if kind < 0.7:
        return burst + current[turn : turn + 1] * rng.choice((0, 0, 1, 3, 6)), turn
    return burst, turn + len(burst)


def drawn_turn(first: int, last: int, rng: random.Random) -> int:
    """A turn from `first` to `last`. Early ones are the likeliest, since more rides on them."""
    return first + int((last - first + 2) ** rng.random()) - 1


def _runs(rng: random.Random) -> bytes:
    moves = itertools.cycle(rng.sample((C, D), 2))
    return b"".join(next(moves) * rng.choice((1, 1, 1, 2, 2, 3, 5)) for _ in range(6))


def _cycle(rng: random.Random) -> bytes:
    if rng.random() < 0.3:
        return bytes(rng.choices(C + D, k=rng.randint(1, 8)))
    runs = [D * rng.choice((1, 1, 1, 2, 2, 3, 4, 6)), C * int(24 ** rng.random() ** 1.5)]
    return b"".join(runs[:: rng.choice((1, -1))])
