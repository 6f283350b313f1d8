"""Samples: opponents with their luck fixed, so that the same moves always get the same replies."""

from dataclasses import dataclass

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.book.scripts import Script
from openevolve_lite.ipd.engine.luck import Luck, draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Player


@dataclass(frozen=True)
class Sample:
    """One opponent under one seed."""

    opponent: Player
    rules: Rules
    seed: int
    luck: Luck

    @classmethod
    def of(cls, opponent: Player, rules: Rules, seed: int) -> "Sample":
        [luck] = draw_luck(rules, seed, (False, opponent.stochastic), 1)
        return cls(opponent, rules, seed, luck)

    def play(self, script: Script) -> bytes:
        """The outcomes of the match, as the script sees them."""
        try:
            return play_match(script, self.opponent, self.rules, self.luck)
        except CandidateError as error:
            raise WorkError(f"The opponent {self.opponent.name} failed: {error}") from error


def payoff(outcomes: bytes, rules: Rules) -> float:
    """The mean payoff per turn."""
    reward, sucker, temptation, punishment = rules.payoffs.by_outcome
    count = outcomes.count
    points = reward * count(0) + sucker * count(1) + temptation * count(2) + punishment * count(3)
    return points / len(outcomes)
