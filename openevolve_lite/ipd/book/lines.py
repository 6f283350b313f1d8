"""Lines, and the tree that they form: matches run together until the opponents reply unlike."""

import bisect
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_OWN_MOVE = bytes.maketrans(bytes(range(4)), bytes([0, 0, 1, 1]))
# Less than any real gain, and more than any rounding error.
TIE = 1e-11


class Line(NamedTuple):
    """One match."""

    outcomes: bytes
    # What it adds to the score.
    worth: float


# By the number of the sample that it was played against.
Lines = dict[int, Line]


def own_moves(outcomes: bytes) -> bytes:
    return outcomes.translate(_OWN_MOVE)


def total(lines: Lines) -> float:
    return sum(line.worth for line in lines.values())


def below(history: bytes, lines: Lines) -> Lines:
    return {at: line for at, line in lines.items() if line.outcomes.startswith(history)}


def shared_turns(one: bytes, other: bytes) -> int:
    turns = min(len(one), len(other))
    difference = int.from_bytes(one[:turns]) ^ int.from_bytes(other[:turns])
    return turns - (difference.bit_length() + 7) // 8


def moves_from(book: Sequence[bytes], match: bytes) -> bytes:
    """The moves that a sorted book gives in this match, before the match leaves all its lines."""
    place = bisect.bisect(book, match)
    near = book[max(0, place - 1) : place + 1]
    turns, line = max((shared_turns(match, line), line) for line in near)
    return own_moves(line[: min(turns + 1, len(match))])


def first_split(lines: Lines) -> tuple[int, list[Lines]]:
    """After how many turns these lines no longer look alike, and the groups that they then form."""
    first, last = min(lines.values()).outcomes, max(lines.values()).outcomes
    turn = shared_turns(first, last) + 1
    groups: dict[int, Lines] = defaultdict(dict)
    for at, line in lines.items() if turn < len(first) else ():
        groups[line.outcomes[turn - 1]][at] = line
    return turn, list(groups.values())


def best_of_both(old: Lines, new: Lines) -> Lines:
    """Two books for the same samples as one: where they choose unlike moves, the better is kept."""
    chosen, waiting = dict(old), [(old, new)]
    while waiting:
        old, new = waiting.pop()
        if old == new or old.keys() != new.keys():
            continue
        both = [line.outcomes for lines in (old, new) for line in lines.values()]
        turn = shared_turns(min(both), max(both))
        if turn == len(both[0]):
            continue
        if len({each[turn] >> 1 for each in both}) == 1:
            forks = {each[: turn + 1] for each in both}
            waiting += [(below(fork, old), below(fork, new)) for fork in forks]
        elif total(new) > total(old) + TIE:
            chosen |= new
    return chosen


def drawn_history(
    lines: Lines, first: int, room: Mapping[int, float], bias: float, rng: random.Random
) -> bytes:
    """A point at which to try something else, on turn `first` or later.

    It lies on one of the lines, drawn by its `room` for gain. Along a line the group that shares it
    shrinks, and each group's size to the power of `bias` is its weight.
    """
    [at] = rng.choices(list(lines), [room[each] for each in lines])
    line, stretches, weights = lines[at].outcomes, [], []
    partings = sorted(min(shared_turns(line, it), len(line) - 1) for it, _ in lines.values())
    for gone, last in enumerate(partings):
        if last >= first:
            stretches.append((first, last))
            left, length = 1 - first / len(line), math.log(2 + last - first)
            weights.append((len(partings) - gone) ** bias * left**2 * length)
            first = last + 1
    [(first, last)] = rng.choices(stretches, weights)
    # More rides on early turns. But the last ones matter too, because nobody can punish them.
    step = int((last - first + 2) ** rng.random()) - 1
    return line[: last - step if rng.random() < 0.1 else first + step]
