"""The chance in a match, drawn in axelrod's order so that a seed gives axelrod's result."""

import math
from dataclasses import dataclass

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import MAX_TURNS, Rules

SEED_LIMIT = 2**32

# Reseeding a generator costs a twentieth of making one.
_generator = np.random.RandomState()


@dataclass(frozen=True)
class Luck:
    """`flips` has a byte per turn: seat 0's intended outcome XOR the one that noise made of it."""

    seeds: tuple[int, int]
    flips: bytes

    @property
    def turns(self) -> int:
        return len(self.flips)


def pair_seeds(seed: int, pairs: int) -> list[int]:
    """One seed for each pair of a tournament, in the order of its edges."""
    if not 0 <= seed < SEED_LIMIT:
        raise UsageError(f"A seed must be from 0 to {SEED_LIMIT - 1}, not {seed}.")
    _generator.seed(seed)
    return list(map(int, _generator.randint(0, SEED_LIMIT - 1, size=pairs, dtype="uint64")))


def draw_luck(
    rules: Rules, pair_seed: int, stochastic: tuple[bool, bool], repetitions: int
) -> list[Luck]:
    """The luck of each match of a pair. A player that is not stochastic gets seed 0."""
    if rules.noise or rules.prob_end or any(stochastic):
        _generator.seed(pair_seed)
    return [_next_luck(rules, stochastic) for _ in range(repetitions)]


def _next_luck(rules: Rules, stochastic: tuple[bool, bool]) -> Luck:
    turns = rules.turns or MAX_TURNS
    if rules.prob_end:
        draw = _generator.random_sample()
        length = math.log(1 - draw) / math.log(1 - rules.prob_end) if rules.prob_end < 1 else 1
        turns = min(turns, max(1, math.ceil(length)))
    first, second = (
        int(_generator.randint(0, SEED_LIMIT - 1, dtype="uint64")) if seeded else 0
        for seeded in stochastic
    )
    if rules.noise in (0, 1):
        return Luck((first, second), bytes([3 * int(rules.noise)]) * turns)
    flipped = (_generator.random_sample((turns, 2)) < rules.noise).astype(np.uint8)
    return Luck((first, second), (2 * flipped[:, 0] + flipped[:, 1]).tobytes())
