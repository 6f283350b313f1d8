"""The design of a generated opponent, and the habits that authors add to a basic idea."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.player import Play

# Outcomes as the generated player sees them. `outcome & 1` is the other's move, `>> 1` its own.
BOTH_COOPERATED, DUPED, EXPLOITED, BOTH_DEFECTED = range(4)


class Design(NamedTuple):
    """A strategy with all of its parameters chosen."""

    # Starts a match. The generator is the player's only source of chance.
    play: Callable[[Rules, random.Random], Play]
    stochastic: bool = False


def sometimes(rng: random.Random, share: float, *values: float, otherwise: float = 0) -> float:
    """One of the values for this share of the designs."""
    return rng.choice(values) if rng.random() < share else otherwise


def script(letters: str) -> list[int]:
    return ["CD".index(letter) for letter in letters]


@dataclass(frozen=True)
class Habits:
    """Exceptions to a strategy's own move. The first that applies decides."""

    # It defects on this many last turns, if it knows the length.
    endgame: float
    opening: list[int]
    # It defects for good once the other has defected this often.
    last_straw: float
    # From this turn on, it defects while the other has defected on over `tolerance` of the turns.
    review: float
    tolerance: float
    # After this many mutual defections in a row, it cooperates for `offer` turns.
    deadlock: float
    offer: int
    # It defects on each multiple of this turn, and otherwise with the chance `sneak`.
    probe_interval: float
    sneak: float
    # The chance that it cooperates where it meant to defect.
    mercy: float

    @classmethod
    def draw(cls, rng: random.Random) -> Self:
        opening = rng.choice(["D", "D", "CC", "CCC", "CCCCC", "C" * 10, "DD", "CD", "DCC"])
        return cls(
            endgame=sometimes(rng, 0.2, 1, 1, 2, 2, 3, 5, 10, 20),
            opening=script(opening) if rng.random() < 0.25 else [],
            last_straw=sometimes(rng, 0.15, 2, 3, 4, 5, 8, 10, 15, 25, otherwise=math.inf),
            review=sometimes(rng, 0.25, 5, 8, 10, 15, 20, 30, 50, otherwise=math.inf),
            tolerance=rng.uniform(0.2, 0.65),
            deadlock=sometimes(rng, 0.25, 2, 3, 4, 5, 8, 10, 20, otherwise=math.inf),
            offer=rng.choice([1, 1, 2, 2, 3]),
            probe_interval=sometimes(rng, 0.07, 5, 7, 10, 15, 20, 25, 50, 100, otherwise=math.inf),
            sneak=sometimes(rng, 0.08, 0.01, 0.02, 0.05, 0.1, 0.2),
            mercy=sometimes(rng, 0.2, 0.02, 0.05, 0.1, 0.1, 0.2, 0.3),
        )

    def over(self, basic: Play, rules: Rules, chance: random.Random) -> Play:
        endgame = rules.announced_length - self.endgame
        move, turn, defections, deadlocked, offers = next(basic), 0, 0, 0, 0
        while True:
            if turn >= endgame:
                move = DEFECT
            elif turn < len(self.opening):
                move = self.opening[turn]
            elif defections >= self.last_straw or (
                turn >= self.review and defections > self.tolerance * turn
            ):
                move = DEFECT
            elif offers:
                move, offers = COOPERATE, offers - 1
            elif (turn + 1) % self.probe_interval == 0 or (
                self.sneak and chance.random() < self.sneak
            ):
                move = DEFECT
            elif move and self.mercy and chance.random() < self.mercy:
                move = COOPERATE
            outcome = yield move
            move = basic.send(outcome)
            turn += 1
            defections += outcome & 1
            deadlocked = deadlocked + 1 if outcome == BOTH_DEFECTED else 0
            if deadlocked >= self.deadlock:
                offers = self.offer


def with_habits(make: Callable[[random.Random], Design]) -> Callable[[random.Random], Design]:
    def made(rng: random.Random) -> Design:
        basic, habits = make(rng), Habits.draw(rng)
        return Design(
            lambda rules, chance: habits.over(basic.play(rules, chance), rules, chance),
            basic.stochastic or bool(habits.sneak or habits.mercy),
        )

    return made
