"""Makes every usual source of randomness repeat, and notices when one is used."""

import os
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.random

from openevolve_lite.ipd.axelrod_adapter import quick_import


class Randomness:
    """Create it once, before any fork."""

    def __init__(self) -> None:
        self.used = False
        self._generator = quick_import.core()._module_random
        self._seeders: list[Callable[[int], None]] = [
            random.seed,
            np.random.seed,
            self._generator.seed,
        ]
        for module, owner in ((random, random.Random), (np.random, np.random.RandomState)):
            for name, function in list(vars(module).items()):
                if isinstance(getattr(function, "__self__", None), owner):
                    setattr(module, name, self._watched(function))
        # Generators made without a seed take theirs from one of these.
        os.urandom = random._urandom = random.randbytes  # type: ignore[attr-defined]
        seed = random.Random.seed
        random.Random.seed = (  # type: ignore[method-assign]
            lambda self, a=None, version=2: seed(self, random.random() if a is None else a, version)
        )

    def seed(self, seed: int) -> None:
        for offset, seeder in enumerate(self._seeders):
            seeder((seed + offset) % 2**32)
        self.used = False

    def __getattr__(self, name: str) -> Any:
        """Stands in for a player's `_random`."""
        self.used = True
        return getattr(self._generator, name)

    def __deepcopy__(self, _memo: object) -> "Randomness":
        return self

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.used = True
            return function(*args, **kwargs)

        return watched
