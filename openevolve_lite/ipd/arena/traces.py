"""A game turn by turn, with long repeats folded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openevolve_lite.ipd.game import MIRRORED, Payoffs

LONGEST_CYCLE = 12
SHORTEST_FOLD = 6


class Turn(NamedTuple):
    """Each pair of values is (player A, player B). The moves are those after noise."""

    number: int
    moves: tuple[int, int]
    flipped: tuple[bool, bool]
    payoffs: tuple[float, float]
    totals: tuple[float, float]


class Transcript(NamedTuple):
    """One game as player A saw it. After a forfeit there are fewer outcomes than flips."""

    # For each turn, the outcome that the players meant, XOR the one that noise made of it.
    flips: bytes
    outcomes: bytes
    forfeits: tuple[str | None, str | None] = (None, None)

    def turns(self, payoffs: Payoffs) -> list[Turn]:
        turns, totals = [], (0.0, 0.0)
        for number, (outcome, flip) in enumerate(zip(self.outcomes, self.flips, strict=False), 1):
            paid = (payoffs.by_outcome[outcome], payoffs.by_outcome[MIRRORED[outcome]])
            totals = (totals[0] + paid[0], totals[1] + paid[1])
            flipped = (bool(flip & 2), bool(flip & 1))
            turns.append(Turn(number, divmod(outcome, 2), flipped, paid, totals))
        return turns


class Fold(NamedTuple):
    """Turns that only repeat the `cycle` turns before them."""

    first: Turn
    last: Turn
    cycle: int


def folded(turns: Sequence[Turn]) -> Iterator[Turn | Fold]:
    """The turns, with each long run of a repeating cycle shown once and then as one `Fold`."""
    shapes = [(one.moves, one.flipped) for one in turns]

    def repeated(start: int, cycle: int) -> int:
        end = start + cycle
        while end < len(shapes) and shapes[end] == shapes[end - cycle]:
            end += 1
        count = end - start - cycle
        return count if count >= max(SHORTEST_FOLD, 2 * cycle) else 0

    start = 0
    while start < len(turns):
        cycle = next((n for n in range(1, LONGEST_CYCLE + 1) if repeated(start, n)), None)
        if cycle is None:
            yield turns[start]
            start += 1
        else:
            end = start + cycle + repeated(start, cycle)
            yield from turns[start : start + cycle]
            yield Fold(turns[start + cycle], turns[end - 1], cycle)
            start = end
