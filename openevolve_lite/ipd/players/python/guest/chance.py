"""Makes every usual source of randomness draw from the match's seed, and notices when one does.

Importing this changes `random`, `numpy.random` and `os.urandom`, so only the guest may.
"""

import os
import random
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter import objects

# Made before any fork, one for each match of the usual field: seeding costs a tenth of making one.
_spare_twisters = [np.random.RandomState(0) for _ in range(224)]


class Chance:
    """The generators of one match. Each is made when it is first needed, after `on_use`."""

    def __init__(self, seed: int, on_use: Callable[[], object] = lambda: None) -> None:
        self.seed, self.used, self._on_use = seed, False, on_use

    def use(self) -> int:
        """The seed, on which the match may depend from now on."""
        if not self.used:
            self.used = True
            self._on_use()
        return self.seed

    def twister(self, offset: int = 0) -> np.random.RandomState:
        """A new one of NumPy's. Those of one match differ by the offset of their seeds."""
        twister = _spare_twisters.pop() if _spare_twisters else np.random.RandomState(0)
        twister.seed((self.use() + offset) % 2**32)
        return twister

    @cached_property
    def python(self) -> random.Random:
        return random.Random(self.use())

    @cached_property
    def numpy(self) -> np.random.RandomState:
        return self.twister(1)

    @cached_property
    def axelrod(self) -> np.random.RandomState:
        return self.twister(2)


# Of the match whose move is being made.
current = Chance(0)


def _draws(kind: type, generator: str) -> dict[str, Any]:
    """The methods of a kind of generator, as functions that draw from the current match's."""

    def draw(name: str) -> Any:
        def drawn(*args: Any, **kwargs: Any) -> Any:
            return getattr(getattr(current, generator), name)(*args, **kwargs)

        # Like the real one, it must not become a method when a class keeps it.
        return staticmethod(drawn)

    return {name: draw(name) for name in dir(kind) if not name.startswith("_")}


def _install() -> None:
    for module, draws in (
        (random, _draws(random.Random, "python")),
        (np.random, _draws(np.random.RandomState, "numpy")),
    ):
        vars(module).update({name: draws[name] for name in draws.keys() & vars(module)})
    vars(np.random).update(ranf=np.random.random_sample, sample=np.random.random_sample)
    objects.replace_fallback_generator(_draws(np.random.RandomState, "axelrod"))
    # Generators that are made or reset without a seed take theirs from one of these.
    os.urandom = random._urandom = random.randbytes  # type: ignore[attr-defined]
    reseed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        reseed(self, current.python.random() if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]


_install()
