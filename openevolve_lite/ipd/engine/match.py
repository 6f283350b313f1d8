"""One match between two players, and any player as a candidate."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.player import ENDED, Moves, Play, Player, Side
from openevolve_lite.seeding import derive_seed


def play_match(first: Player, second: Player, rules: Rules, luck: Luck) -> bytes:
    """The outcome of each turn as `first` saw it."""
    with (
        closing(first.play(rules, luck.seeds[0], 0)) as one,
        closing(second.play(rules, luck.seeds[1], 1)) as two,
    ):
        outcome = (2 * next(one) + next(two)) ^ luck.flips[0]
        outcomes = bytearray([outcome])
        tell_one, tell_two = one.send, two.send
        for flip in luck.flips[1:]:
            outcome = (2 * tell_one(outcome) + tell_two(MIRRORED[outcome])) ^ flip
            outcomes.append(outcome)
    return bytes(outcomes)


@dataclass(frozen=True)
class Lockstep:
    """Makes a `Player` a `Candidate`, by starting all of its matches at once."""

    player: Player
    seat: int = 0

    @property
    def name(self) -> str:
        return self.player.name

    @contextmanager
    def enter(self, rules: Rules, matches: int, seed: int) -> Iterator[Side]:
        with ExitStack() as stack:
            seeds = (derive_seed(seed, at) for at in range(matches))
            plays = (self.player.play(rules, each, self.seat) for each in seeds)
            yield Plays([stack.enter_context(closing(play)) for play in plays])


@dataclass(frozen=True)
class Plays:
    plays: list[Play]

    def first_moves(self) -> Moves:
        return np.array([next(play) for play in self.plays], np.uint8)

    def next_moves(self, outcomes: Moves) -> Moves:
        told = zip(self.plays, outcomes.tolist(), strict=True)
        return np.array([0 if each == ENDED else play.send(each) for play, each in told], np.uint8)
