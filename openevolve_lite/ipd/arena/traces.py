"""A game round by round, with long repeats folded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

LONGEST_CYCLE = 12
SHORTEST_FOLD = 6


class Round(NamedTuple):
    """Each pair of values is (player A, player B). The moves are those after noise."""

    number: int
    moves: tuple[int, int]
    flipped: tuple[bool, bool]
    payoffs: tuple[float, float]
    totals: tuple[float, float]


class Fold(NamedTuple):
    """Rounds that only repeat the `cycle` rounds before them."""

    first: Round
    last: Round
    cycle: int


def folded(rounds: Sequence[Round]) -> Iterator[Round | Fold]:
    shapes = [(one.moves, one.flipped) for one in rounds]

    def repeated(start: int, cycle: int) -> int:
        end = start + cycle
        while end < len(shapes) and shapes[end] == shapes[end - cycle]:
            end += 1
        count = end - start - cycle
        return count if count >= max(SHORTEST_FOLD, 2 * cycle) else 0

    start = 0
    while start < len(rounds):
        cycle = next((n for n in range(1, LONGEST_CYCLE + 1) if repeated(start, n)), None)
        if cycle is None:
            yield rounds[start]
            start += 1
        else:
            end = start + cycle + repeated(start, cycle)
            yield from rounds[start : start + cycle]
            yield Fold(rounds[start + cycle], rounds[end - 1], cycle)
            start = end
