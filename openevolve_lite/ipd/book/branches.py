"""Branches: the matches that begin alike, which one part of the book must serve together."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from openevolve_lite.ipd.book.scripts import drawn_turn

# The outcomes of a match against each of some samples, by the sample's number.
Matches = dict[int, bytes]


@dataclass(frozen=True)
class Branch:
    """The part of a book that follows one history. With an empty history it is the whole book."""

    history: bytes
    # Against the deterministic opponents that get here. Each such match is a line of the book.
    certain: Matches
    # Against the samples of random opponents that get here, played by the book and then the core.
    lucky: Matches
    # Lines that only random opponents follow.
    guesses: frozenset[bytes] = frozenset()

    @property
    def lines(self) -> frozenset[bytes]:
        return self.guesses.union(self.certain.values())

    @property
    def matches(self) -> Matches:
        return self.certain | self.lucky

    def below(self, history: bytes) -> "Branch":
        return Branch(
            history,
            starting_with(history, self.certain),
            starting_with(history, self.lucky),
            frozenset(line for line in self.guesses if _goes_beyond(history, line)),
        )

    def with_branch(self, part: "Branch") -> "Branch":
        """With `part` in the place of what followed its history."""
        kept = (line for line in self.guesses if not _goes_beyond(part.history, line))
        return Branch(
            self.history,
            self.certain | part.certain,
            self.lucky | part.lucky,
            part.guesses.union(kept),
        )


def starting_with(history: bytes, matches: Matches) -> Matches:
    return {at: match for at, match in matches.items() if _goes_beyond(history, match)}


def _goes_beyond(history: bytes, line: bytes) -> bool:
    return len(line) > len(history) and line.startswith(history)


def shared_turns(one: bytes, other: bytes) -> int:
    """For how many turns two matches went alike."""
    turns = min(len(one), len(other))
    difference = int.from_bytes(one[:turns]) ^ int.from_bytes(other[:turns])
    return turns - (difference.bit_length() + 7) // 8


def first_split(matches: Matches) -> tuple[int, list[Matches]]:
    """The turn after which these matches no longer look alike, and the groups that they form."""
    turn = shared_turns(min(matches.values()), max(matches.values())) + 1
    groups: dict[bytes, Matches] = defaultdict(dict)
    for at, match in matches.items():
        if len(match) > turn:
            groups[match[:turn]][at] = match
    return turn, list(groups.values())


def drawn_history(
    matches: Matches, first: int, room: Mapping[int, float], bias: float, rng: random.Random
) -> bytes:
    """A point at which to try something else, on turn `first` or later.

    It lies on one of the matches, drawn by its `room` for gain. Along a match the group that shares
    it shrinks, and each group's size to the power of `bias` is its weight.
    """
    [at] = rng.choices(list(matches), [room[each] for each in matches])
    match = matches[at]
    partings = sorted(min(shared_turns(match, each), len(match) - 1) for each in matches.values())
    stretches, weights = [], []
    for gone, last in enumerate(partings):
        if last >= first:
            stretches.append((first, last))
            left, length = 1 - first / len(match), math.log(2 + last - first)
            weights.append((len(partings) - gone) ** bias * left**2 * length)
            first = last + 1
    [(first, last)] = rng.choices(stretches, weights) if stretches else [(len(match) - 1,) * 2]
    # The last turns of a match matter too, because nobody can punish them.
    turn = drawn_turn(first, last, rng)
    return match[: last - turn + first if rng.random() < 0.06 else turn]


def common_lines(matches: Iterable[bytes], first: int, least: int) -> frozenset[bytes]:
    """The longest beginnings, past turn `first`, whose last move `least` of the matches get to."""
    ordered = sorted(matches)
    lines = {
        one[: shared + 1]
        for one, other in zip(ordered, ordered[least - 1 :], strict=False)
        if (shared := shared_turns(one, other)) >= first
    }
    return frozenset(line for line in lines if not any(_goes_beyond(line, each) for each in lines))


def is_consistent(matches: Matches) -> bool:
    """Whether one book could play them all: where two part, it is by the opponent's move."""
    for one, other in itertools.pairwise(sorted(set(matches.values()))):
        turn = shared_turns(one, other)
        if one[turn] >> 1 != other[turn] >> 1:
            return False
    return True
