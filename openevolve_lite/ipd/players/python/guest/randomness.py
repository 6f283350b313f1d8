"""Makes every usual source of randomness in this process repeat, and notices when one is used."""

import os
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.random

from openevolve_lite.ipd.axelrod_adapter import objects


class Randomness:
    """Create it once, before any fork."""

    def __init__(self) -> None:
        self.used = False
        self._seeders: list[Callable[[int], None]] = [
            random.seed,
            np.random.seed,
            objects.seed_module,
        ]
        for module, owner in ((random, random.Random), (np.random, np.random.RandomState)):
            for name, function in list(vars(module).items()):
                if isinstance(getattr(function, "__self__", None), owner):
                    setattr(module, name, self._watched(function))
        # Generators that are made or reset without a seed take theirs from one of these.
        os.urandom = random._urandom = random.randbytes  # type: ignore[attr-defined]
        reseed, reseed_module = random.Random.seed, random.seed

        def given(seed: Any) -> Any:
            return random.random() if seed is None else seed

        random.Random.seed = lambda it, a=None, version=2: reseed(it, given(a), version)  # type: ignore[method-assign,assignment]
        random.seed = lambda a=None, version=2: reseed_module(given(a), version)

    def seed(self, seed: int) -> None:
        # A player's own `_random` has `seed`, and NumPy would give the same numbers for it.
        for offset, seeder in enumerate(self._seeders):
            seeder((seed + offset) % 2**32)
        self.used = False

    def note_use(self) -> None:
        self.used = True

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.used = True
            return function(*args, **kwargs)

        return watched
