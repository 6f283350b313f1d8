"""Samples: opponents with their luck fixed, so that the same moves always get the same replies."""

from dataclasses import dataclass
from typing import Self

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.book.scripts import Script
from openevolve_lite.ipd.engine.luck import Luck, draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.seeding import derive_seed

# An opponent whose matches depend on luck counts over this many seeds.
SAMPLES = 8


@dataclass(frozen=True)
class Sample:
    """One opponent under one seed."""

    opponent: Player
    rules: Rules
    seed: int
    luck: Luck

    @classmethod
    def of(cls, opponent: Player, rules: Rules, seed: int) -> Self:
        [luck] = draw_luck(rules, seed, (False, opponent.stochastic), 1)
        return cls(opponent, rules, seed, luck)

    @property
    def first_slip(self) -> int:
        """The first turn on which noise flips our move, or else the number of turns."""
        return next((at for at, flip in enumerate(self.luck.flips) if flip & 2), self.luck.turns)

    def play(self, script: Script) -> bytes:
        """The outcomes of the match, as the script sees them."""
        try:
            return play_match(script, self.opponent, self.rules, self.luck)
        except CandidateError as error:
            raise WorkError(f"The opponent {self.opponent.name} failed: {error}") from error


def samples_of(opponent: Player, rules: Rules, seed: int) -> list[Sample]:
    seeds = (derive_seed(seed, "sample", opponent.name, at) for at in range(SAMPLES))
    return [Sample.of(opponent, rules, each) for each in seeds]


def payoff(outcomes: bytes, rules: Rules) -> float:
    """The mean payoff per turn."""
    reward, sucker, temptation, punishment = rules.payoffs.by_outcome
    count = outcomes.count
    points = reward * count(0) + sucker * count(1) + temptation * count(2) + punishment * count(3)
    return points / len(outcomes)
