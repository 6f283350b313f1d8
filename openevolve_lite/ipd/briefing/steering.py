"""A player with a few of its moves replaced."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.engine.sides import side_of
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Confined, Moves, Play, Player, Side


@dataclass(frozen=True)
class Steered:
    """Makes `moves` from `turn` on. The player hears what really happened, and then carries on.

    It offers all that a `Confined` player does, so that its matches share one sandbox.
    """

    player: Player
    turn: int
    moves: bytes

    name = "steered"
    stochastic = repeatable = drew_chance = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        forced = self._forced()
        with closing(self.player.play(rules, seed, seat)) as play:
            move = next(play)
            for turn in itertools.count():
                move = play.send((yield forced.get(turn, move)))

    @contextmanager
    def side(self, rules: Rules, seeds: Sequence[int]) -> Iterator[Side]:
        with side_of(self.player, rules, seeds, [0] * len(seeds)) as side:
            yield _SteeredSide(side, self._forced())

    def on_one_clock(self) -> "Steered":
        if isinstance(self.player, Confined):
            return dataclasses.replace(self, player=self.player.on_one_clock())
        return self

    def history_limit(self, rules: Rules) -> int | None:
        return self.player.history_limit(rules) if isinstance(self.player, Confined) else None

    def _forced(self) -> dict[int, int]:
        return dict(enumerate(self.moves, self.turn))


class _SteeredSide:
    def __init__(self, side: Side, forced: dict[int, int]) -> None:
        self._side, self._forced, self._turns = side, forced, itertools.count()

    def first_moves(self) -> Moves:
        return self._steered(self._side.first_moves())

    def next_moves(self, outcomes: Moves) -> Moves:
        return self._steered(self._side.next_moves(outcomes))

    def _steered(self, moves: Moves) -> Moves:
        forced = self._forced.get(next(self._turns))
        return moves if forced is None else np.full_like(moves, forced)
