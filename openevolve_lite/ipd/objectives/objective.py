"""What an objective is: the matches to play, and what their outcomes are worth.

To add one, subclass `Objective` in a new file of this folder, list it in `registry.py`, and add its
name to `GameSettings.objective`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import Matches, Opponents, Played
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import Setup

# What each of some matches is worth, on the scale of the score. It takes their places in a set of
# matches, their counts of each outcome, and the player's `own_payoff`.
Worth = Callable[[Ints, Counts, float], Scores]

# The name of matches against opponents that are drawn anew for each seed. They are no cases.
GENERATED = "generated"


class Marks(NamedTuple):
    """What one set of matches earns, in all and by opponent. Higher is better."""

    score: float
    cases: Scores


@dataclass(frozen=True)
class Objective(ABC):
    setup: Setup
    # Those who stand in for the field, if any.
    others: Opponents | None = None

    # What the score is, and what the score of a case is, to head a column or an axis.
    score_name: ClassVar[str]
    case_name: ClassVar[str]
    # False if each trial has a scale of its own, so that only scores within a trial compare.
    fixed_scale: ClassVar[bool] = True
    # Whether the score rests on matches with a copy of the candidate too.
    plays_itself: ClassVar[bool] = False
    # How much generated opponents count when the built-in mutator screens its drafts.
    generated_share: ClassVar[float] = 0

    @property
    def opponents(self) -> Opponents:
        return self.others or field_of(self.setup).part(held_out=False)

    @property
    def conditions(self) -> dict[str, Rules]:
        """By name, each set of rules under which the opponents are met."""
        return {"configured": self.setup.game.rules}

    @property
    def stride(self) -> float:
        """A large gain in this score. The price of a line of code is a share of it."""
        points = self.setup.game.payoffs.by_outcome
        return (max(points) - min(points)) / 5 or 1

    def matches(self, seed: int) -> dict[str, Matches]:
        """By name, the sets of matches on this seed. The score is the mean of their marks.

        The first set is the field's, under the configured rules.
        """
        opponents, repetitions = self.opponents, self.setup.game.repetitions
        return {
            name: Matches.of(opponents, rules, seed, repetitions)
            for name, rules in self.conditions.items()
        }

    def own_payoff(self, player: Player, seed: int) -> float:
        """The player's payoff per turn against a copy of itself, if the score rests on that."""
        return 0

    @abstractmethod
    def worth(self, matches: Matches) -> Worth:
        """Values these matches one by one, so that a change in a few can be judged by itself."""

    def mark(self, played: Played, own: float) -> Marks:
        """By default, the weighted mean of the matches' worth."""
        matches = played.matches
        each = self.worth(matches)(np.arange(len(matches)), played.counts, own)
        cases = played.by_opponent(each).mean(-1)
        return Marks(float(np.average(cases, weights=matches.opponents.weights)), cases)

    @abstractmethod
    def goal(self) -> str:
        """The paragraph that tells a model what is scored."""

    @abstractmethod
    def caption(self) -> str:
        """What is scored, as a phrase for a report. It loads no opponent."""

    def against(self, others: Opponents) -> "Objective":
        """The objective that judges a winner on other opponents, such as the unseen ones."""
        return type(self)(self.setup, others)

    def annotate(self, result: EvaluationResult, played: Played) -> None:  # noqa: B027
        """Add this objective's own metrics and artifacts, from the first set of matches."""
