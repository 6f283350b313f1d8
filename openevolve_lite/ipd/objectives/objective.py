"""What an objective is: the matches to play, and what their outcomes are worth.

To add one, subclass `Objective` in a new file of this folder and list it in `registry.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.objectives.schedule import OpponentLineup, Schedule
from openevolve_lite.ipd.opponents.field import Opponents, field_of
from openevolve_lite.ipd.settings import Setup


class Marks(NamedTuple):
    """What some matches are worth. Higher is better."""

    # One for each lineup.
    parts: list[Scores]
    # For each lineup, by opponent.
    cases: list[Scores]

    @property
    def score(self) -> Scores:
        return np.asarray(sum(self.parts) / len(self.parts))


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
        payoffs = self.setup.game.payoffs
        return abs(payoffs.temptation - payoffs.sucker) / 5 or 1

    def schedule(self, seed: int) -> Schedule:
        """The matches to play on this seed."""
        opponents, repetitions = self.opponents, self.setup.game.repetitions
        return Schedule(
            tuple(
                OpponentLineup(name, opponents, rules, seed, repetitions)
                for name, rules in self.conditions.items()
            )
        )

    @abstractmethod
    def mark(
        self, schedule: Schedule, counts: Sequence[Counts], own: Counts | None = None
    ) -> Marks:
        """What the schedule's matches are worth, from the number of turns with each outcome.

        `counts` has an array for each lineup, by opponent, repetition and outcome. `own` is by
        match and outcome, if the schedule has `own_matches`. Any axes in front of those stand for
        a batch of candidates, and the marks keep them.
        """

    @abstractmethod
    def goal(self) -> str:
        """The paragraph that tells a model what is scored."""

    @abstractmethod
    def caption(self) -> str:
        """What is scored, as a phrase for a report. It loads no opponent."""

    def against(self, others: Opponents) -> "Objective":
        """The objective that judges a winner on other opponents, such as the unseen ones."""
        return type(self)(self.setup, others)

    def annotate(  # noqa: B027 - most objectives add nothing
        self, result: EvaluationResult, schedule: Schedule, counts: Sequence[Counts]
    ) -> None:
        """Add this objective's own metrics and artifacts to one candidate's result."""
