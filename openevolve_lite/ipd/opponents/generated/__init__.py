"""Opponents made up from a seed: the kinds of strategy that people and models tend to write.

There are three separate streams of them. `unseen` judges winners, and nothing that steers a search
may use it. `drawn` is for `objective: general`, and `practice` for the advice in a prompt.
"""

import functools
import random
from collections.abc import Callable
from dataclasses import dataclass

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.opponents.generated import (
    exploiters,
    learners,
    machines,
    mixtures,
    reciprocators,
    variants,
)
from openevolve_lite.ipd.opponents.generated.habits import Design, with_habits
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.settings import UNSEEN_SIZE
from openevolve_lite.seeding import derive_rng

# Raise this with any change to the opponents that a seed gives, as cached results depend on them.
VERSION = 2

DRAWN_SIZE = 200
PRACTICE_SIZE = 100

# By name: how to make one, and how many there are in every hundred opponents.
FAMILIES: dict[str, tuple[Callable[[random.Random], Design], int]] = {
    "reciprocator": (with_habits(reciprocators.mirror), 16),
    "punisher": (with_habits(reciprocators.punisher), 10),
    "grudger": (reciprocators.grudger, 6),
    "bookkeeper": (with_habits(reciprocators.bookkeeper), 12),
    "detective": (with_habits(exploiters.detective), 13),
    "opportunist": (with_habits(exploiters.opportunist), 5),
    "aggressor": (with_habits(exploiters.aggressor), 7),
    "predictor": (with_habits(learners.predictor), 3),
    "estimator": (with_habits(learners.estimator), 3),
    "switcher": (learners.switcher, 3),
    "finite-state": (machines.finite_state, 4),
    "memory-two": (with_habits(machines.memory_two), 5),
    "oblivious": (machines.oblivious, 3),
    "mixture": (mixtures.mixture, 5),
    "library variant": (variants.variant, 5),
}


@dataclass(frozen=True, eq=False)
class GeneratedPlayer:
    name: str
    design: Design

    repeatable = True

    @property
    def stochastic(self) -> bool:
        return self.design.stochastic

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        return self.design.play(rules, random.Random(seed))


@functools.cache
def unseen() -> Opponents:
    """The one sample that is kept from every search."""
    return _sample("unseen", 0, UNSEEN_SIZE)


@functools.cache
def practice() -> Opponents:
    """A small fixed sample whose score a prompt may show."""
    return _sample("practice", 0, PRACTICE_SIZE)


@functools.lru_cache(maxsize=16)
def drawn(seed: int) -> Opponents:
    """Another sample for each seed. Cached, since the reply tree knows a player by identity."""
    return _sample("drawn", seed, DRAWN_SIZE)


def _sample(stream: str, seed: int, size: int) -> Opponents:
    """Every sample has the same share of each family, which keeps scores steady between them."""
    return Opponents.equal(
        [
            GeneratedPlayer(f"{family} {number}", make(derive_rng(stream, seed, family, number)))
            for family, (make, share) in FAMILIES.items()
            for number in range(1, size * share // 100 + 1)
        ]
    )
