"""A library player's random numbers: axelrod's sequence, at a tenth of the cost per draw."""

import functools
import random
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter.objects import C, D

_seeder = np.random.RandomState()


@functools.lru_cache(maxsize=1024)
def _state(seed: int) -> tuple[int, tuple[int, ...], None]:
    """NumPy's state after seeding, in Python's form. A search meets the same seeds many times."""
    _seeder.seed(seed)
    state: Any = _seeder.get_state()
    return 3, (*state[1].tolist(), state[2]), None


class Stream:
    """The draws of `axelrod.RandomGenerator(seed)` that strategies make during a match.

    NumPy's legacy generator and Python's are the same Mersenne Twister, and make a float from it
    in the same way. They differ in seeding and in how they make bounded integers.
    """

    def __init__(self, seed: int) -> None:
        # Skips the seeding that the constructor would do.
        twister = random.Random.__new__(random.Random)
        twister.setstate(_state(seed))
        self.random = twister.random
        self._bits = twister.getrandbits

    def random_choice(self, p: float = 0.5) -> Any:
        """C with probability `p`. Certainty uses up no draw."""
        return C if p == 1 or (p != 0 and self.random() < p) else D

    def randint(self, low: int, high: int) -> int:
        largest = high - low - 1
        mask = (1 << largest.bit_length()) - 1
        while largest and (drawn := self._bits(32) & mask) > largest:
            pass
        return low + drawn if largest else low

    def random_seed_int(self) -> int:
        return self.randint(0, 2**32 - 1)

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def choice(self, options: Sequence[Any]) -> Any:
        return options[self.randint(0, len(options))]

    def weighted_index(self, weights: Sequence[float]) -> int:
        totals = list(accumulate(weights))
        return bisect_right([total / totals[-1] for total in totals], self.random())
