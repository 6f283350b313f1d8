"""The matches that a seed sets for a candidate."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.engine.luck import draw_luck
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Moves, Player

MAX_MOVES = 50_000_000


class Pairing(NamedTuple):
    opponent: Player
    seed: int
    turns: int
    # Equal for matches in which the opponent answers the same moves in the same way.
    root: Hashable


class Fixture:
    def __init__(self, pairings: list[Pairing], flips: Moves) -> None:
        self.pairings = pairings
        # By turn, then match.
        self.flips = flips
        # The matches that have each length.
        self.endings: dict[int, list[int]] = defaultdict(list)
        for match, pairing in enumerate(pairings):
            self.endings[pairing.turns].append(match)

    def part(self, matches: Sequence[int]) -> "Fixture":
        pairings = [self.pairings[match] for match in matches]
        return Fixture(
            pairings, self.flips[: max(each.turns for each in pairings)].take(matches, 1)
        )


@functools.lru_cache(maxsize=32)
def fixture_of(
    opponents: tuple[Player, ...], rules: Rules, pair_seeds: tuple[int, ...], repetitions: int
) -> Fixture:
    """Opponent by opponent, and within that by repetition."""
    longest = min(rules.turns or np.inf, 10 / (rules.prob_end or 1e-9))
    if longest * len(opponents) * repetitions > MAX_MOVES:
        raise UsageError(
            f"One evaluation may hold {MAX_MOVES:,} turns. Lower the turns or the repetitions."
        )
    # As text, because a string remembers its hash.
    setting = rules.model_dump_json()
    pairings, noise = [], []
    for opponent, pair_seed in zip(opponents, pair_seeds, strict=True):
        # The candidate takes no seed from the pair, so that all candidates meet the same luck.
        for luck in draw_luck(rules, pair_seed, (False, opponent.stochastic), repetitions):
            root = (opponent, setting, luck.seeds[1], luck.flips if rules.noise else None)
            pairings.append(Pairing(opponent, luck.seeds[1], luck.turns, root))
            noise.append(luck.flips)
    turns = max(map(len, noise))
    flips = np.frombuffer(b"".join([each.ljust(turns, b"\0") for each in noise]), np.uint8)
    return Fixture(pairings, np.ascontiguousarray(flips.reshape(-1, turns).T))
