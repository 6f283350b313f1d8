"""Opponents made up from a seed: the kinds of strategy that people and models tend to write.

There are three separate streams of them. `unseen` judges winners, and nothing that steers a search
may use it. `drawn` is for the search, and `practice` for the advice in a prompt.
"""

import functools

from openevolve_lite.ipd.engine import Opponents
from openevolve_lite.ipd.settings import UNSEEN_SIZE
from openevolve_lite.seeding import derive_rng

# Raise this with any change to the opponents that a seed gives, as stored scores depend on them.
VERSION = 4

DRAWN_SIZE = 200
PRACTICE_SIZE = 100


@functools.cache
def unseen() -> Opponents:
    """The one sample that is kept from every search."""
    return _sample("unseen", 0, UNSEEN_SIZE)


def practice() -> Opponents:
    """A small fixed sample whose score a prompt may show."""
    return _sample("practice", 0, PRACTICE_SIZE)


def drawn(seed: int, size: int = DRAWN_SIZE) -> Opponents:
    """Another sample for each seed."""
    return _sample("drawn", seed, size)


@functools.lru_cache(maxsize=4)
def _sample(stream: str, seed: int, size: int) -> Opponents:
    # Importing the families loads Numba, which a command that plays no game should not wait for.
    from openevolve_lite.ipd.opponents.generated.families import sample

    return Opponents.equal(sample(derive_rng(stream, seed), size))
