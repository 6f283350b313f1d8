"""`objective: invade` and `resist`: how a strategy fares in a population with each opponent."""

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives import fitness, moran
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.objectives.objective import Marks, Objective
from openevolve_lite.ipd.objectives.schedule import Schedule

_PROCESS = (
    "In this Moran process a member breeds in proportion to its mean payoff against all other "
    "members, and its child replaces a member at random. So three things count: our payoff against "
    "the opponent, how little the opponent gets against us, and our payoff against a copy of "
    "ourselves, which runs the same code. A case's score is that probability."
)


class InPopulation(Objective):
    """The mean over opponents of a probability in the Moran process."""

    @abstractmethod
    def chance(self, own: Scores, ours: Scores, theirs: Scores, their_own: Scores) -> Scores:
        """The probability, from each side's payoff against its own kind and against the other."""

    @property
    def stride(self) -> float:
        return 1 / self.setup.game.population

    def schedule(self, seed: int) -> Schedule:
        if min(self.setup.game.payoffs.by_outcome) < 0:
            raise UsageError(
                "In a population the payoff is the rate of breeding, so it cannot be negative. "
                "Add the same amount to all four of game.payoffs."
            )
        return dataclasses.replace(super().schedule(seed), own_matches=moran.OWN_MATCHES)

    def mark(
        self, schedule: Schedule, counts: Sequence[Counts], own: Counts | None = None
    ) -> Marks:
        assert own is not None
        [lineup], [counted] = schedule.lineups, counts
        payoffs = lineup.rules.payoffs
        chances = self.chance(
            moran.own_payoff(own, payoffs)[..., None],
            fitness.per_turn(counted, payoffs).mean(-1),
            fitness.per_turn(counted[..., MIRRORED], payoffs).mean(-1),
            moran.own_payoffs(lineup.opponents.players, lineup.rules),
        )
        return Marks([np.average(chances, -1, lineup.opponents.weights)], [chances])


class Invade(InPopulation):
    score_name = case_name = "probability of invading"

    def chance(self, own: Scores, ours: Scores, theirs: Scores, their_own: Scores) -> Scores:
        return moran.fixation(own, ours, theirs, their_own, self.setup.game.population)

    def goal(self) -> str:
        size = self.setup.game.population
        return (
            f"The score is the mean, over {len(self.opponents)} opponents, of the probability that "
            f"one copy of us takes over a population of {size} in which all others are that "
            f"opponent; {1 / size:.2g} is neutral. {_PROCESS}"
        )

    def caption(self) -> str:
        size = self.setup.game.population
        return f"mean probability that one copy takes over a population of {size}"


class Resist(InPopulation):
    score_name = case_name = "probability of resisting"

    def chance(self, own: Scores, ours: Scores, theirs: Scores, their_own: Scores) -> Scores:
        return 1 - moran.fixation(their_own, theirs, ours, own, self.setup.game.population)

    def goal(self) -> str:
        size = self.setup.game.population
        return (
            f"The score is the mean, over {len(self.opponents)} opponents, of the probability that "
            f"{size - 1} copies of us hold off one copy of that opponent; {1 - 1 / size:.3g} is "
            f"neutral. {_PROCESS}"
        )

    def caption(self) -> str:
        size = self.setup.game.population
        return f"mean probability that a population of {size} holds off one mutant"
