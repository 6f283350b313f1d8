"""`objective: invade` and `resist`: how a strategy fares in a population with each opponent."""

from abc import abstractmethod

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.engine import Matches, Played
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives import fitness, moran
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.objectives.objective import Marks, Objective, Worth
from openevolve_lite.ipd.players.player import Player

_PROCESS = (
    "In this Moran process a member breeds the more, the higher its mean payoff against all other "
    "members, and its child replaces a member at random. So three things count: our payoff against "
    "the opponent, how little the opponent gets against us, and our payoff against a copy of "
    "ourselves, which runs the same code. A case's score is that probability."
)


class InPopulation(Objective):
    """The mean over opponents of a probability in the Moran process."""

    plays_itself = True

    @abstractmethod
    def chance(self, own: Scores, ours: Scores, theirs: Scores, their_own: Scores) -> Scores:
        """The probability, from each side's payoff against its own kind and against the other."""

    @property
    def stride(self) -> float:
        return 1 / self.setup.game.population

    def matches(self, seed: int) -> dict[str, Matches]:
        if not moran.has_fitness(self.setup.game):
            raise UsageError(
                "In a population the payoff is the rate of breeding, so it cannot be negative. "
                "Set game.selection_intensity, such as to 1: the rate is then exp(1 * payoff)."
            )
        return super().matches(seed)

    def own_payoff(self, player: Player, seed: int) -> float:
        return moran.own_payoff(player, self.setup.game.rules, seed)

    def worth(self, matches: Matches) -> Worth:
        their_own = moran.own_payoffs(matches.opponents.players, matches.rules)[matches.places]

        def of(chosen: Ints, counts: Counts, own: float) -> Scores:
            return self.chance(np.array(own), *self._payoffs(counts), their_own[chosen])

        return of

    def mark(self, played: Played, own: float) -> Marks:
        """The probability at the mean payoffs of a pair's repetitions."""
        opponents = played.matches.opponents
        ours, theirs = (played.by_opponent(it).mean(-1) for it in self._payoffs(played.counts))
        their_own = moran.own_payoffs(opponents.players, played.matches.rules)
        chances = self.chance(np.array(own), ours, theirs, their_own)
        return Marks(float(np.average(chances, weights=opponents.weights)), chances)

    def _payoffs(self, counts: Counts) -> tuple[Scores, Scores]:
        payoffs = self.setup.game.payoffs
        return fitness.per_turn(counts, payoffs), fitness.per_turn(counts[:, MIRRORED], payoffs)

    def _fixation(self, *payoffs: Scores) -> Scores:
        game, (among_mutants, mutant, resident, among_residents) = self.setup.game, payoffs
        return moran.fixation(
            among_mutants,
            mutant,
            resident,
            among_residents,
            game.population,
            game.selection_intensity,
        )


class Invade(InPopulation):
    score_name = case_name = "probability of invading"

    def chance(self, own: Scores, ours: Scores, theirs: Scores, their_own: Scores) -> Scores:
        return self._fixation(own, ours, theirs, their_own)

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
        return 1 - self._fixation(their_own, theirs, ours, own)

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
