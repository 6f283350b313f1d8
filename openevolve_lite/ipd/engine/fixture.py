"""A fixture: the matches that a seed sets for any candidate against a field."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.engine.luck import Luck, draw_luck
from openevolve_lite.ipd.engine.sides import stacked
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Moves, Player
from openevolve_lite.seeding import derive_seed

MAX_MOVES = 50_000_000


class Pairing(NamedTuple):
    """One match of a fixture. The candidate is the first player."""

    opponent: Player
    luck: Luck
    # Equal for matches in which the opponent answers the same moves in the same way.
    root: Hashable


@dataclass(frozen=True, eq=False)
class Fixture:
    rules: Rules
    # Opponent by opponent, and within that by repetition.
    pairings: list[Pairing]

    @functools.cached_property
    def flips(self) -> Moves:
        """By turn, then match."""
        return np.ascontiguousarray(stacked([each.luck.flips for each in self.pairings], 0).T)

    @functools.cached_property
    def lengths(self) -> list[int]:
        return [each.luck.turns for each in self.pairings]


@functools.lru_cache(maxsize=64)
def fixture_of(
    opponents: tuple[Player, ...], rules: Rules, pair_seeds: tuple[int, ...], repetitions: int
) -> Fixture:
    longest = min(rules.turns or np.inf, 10 / (rules.prob_end or 1e-9))
    if longest * len(opponents) * repetitions > MAX_MOVES:
        raise UsageError(
            f"One evaluation may hold {MAX_MOVES:,} turns. Lower the turns or the repetitions."
        )
    # As text, because a string remembers its hash.
    setting = rules.model_dump_json()
    pairings = []
    for opponent, pair_seed in zip(opponents, pair_seeds, strict=True):
        # The candidate's seed is not drawn from the pair's, so all candidates meet the same luck.
        lucks = draw_luck(rules, pair_seed, (False, opponent.stochastic), repetitions)
        for at, luck in enumerate(lucks):
            seeds = (derive_seed("candidate", pair_seed, at), luck.seeds[1])
            root = (opponent, setting, seeds[1], luck.flips if rules.noise else None)
            pairings.append(Pairing(opponent, Luck(seeds, luck.flips), root))
    return Fixture(rules, pairings)
