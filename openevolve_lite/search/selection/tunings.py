"""Decides which program has its numbers tuned, and hands out the tuner's samples one by one.

A tuning is a fixed number of samples in generations. `mutators/tuner.py` draws each generation from
the scores of the one before, so a generation waits until those scores are in.
"""

from collections.abc import Sequence

from openevolve_lite.search.mutators import tokens, tuner
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.selection.state import Island, Tuning
from openevolve_lite.search.steps import Outcome, Plan, Step
from openevolve_lite.seeding import derive_seed

# The fewest iterations of an island between two tunings, which are dear in evaluations.
_PAUSE = 3
# The tuner may follow the luck of one trial, but its best must then win a race like any child.
_TUNING_TRIALS = 1


class Tunings:
    """The planner's part for tuning. Each island has at most one tuning under way."""

    def __init__(self, population: Population, suffix: str, enabled: bool, interval: int) -> None:
        """`interval` is an island's iterations between two tunings of its leader; 0 for never."""
        self._population, self._suffix = population, suffix
        self._enabled, self._interval = enabled, interval

    def next_sample(self, island: Island, plan_number: int) -> Tuning | None:
        """The island's tuning, with one more sample counted as planned. None if none is ready."""
        if not island.tuning and 0 < self._interval <= island.iterations - island.tuned_at:
            leader = self._population.leader(island)
            self._begin(island, leader.id, leader.code, list(leader.scores))
        tuning = island.tuning
        if not tuning or tuning.planned == tuner.SAMPLES:
            return None
        if tuning.planned - tuning.planned % tuner.GENERATION > len(tuning.scores):
            return None
        tuning.begun = tuning.begun or plan_number
        tuning.planned += 1
        return tuning

    def withdraw(self, plan: Plan) -> None:
        """Take back the sample of a plan that will not be carried out."""
        if tuning := self._of(plan):
            tuning.planned -= 1

    def note(self, plan: Plan, steps: Sequence[Step]) -> None:
        """Record a sample's score, or begin to tune a child in which a model has marked numbers."""
        island = self._population.state.islands[plan.island]
        if tuning := self._of(plan):
            tuning.scores.append(steps[0].outcome.score)
            if len(tuning.scores) == tuner.SAMPLES:
                island.tuning = None
        elif plan.kind == "mutate" and self._interval:
            if island.tuned_shape and island.iterations - island.tuned_at < _PAUSE:
                return
            marked = (step for step in steps if self._has_new_marks(step.outcome, island))
            if best := max(marked, key=lambda step: step.outcome.score or 0, default=None):
                self._begin(island, best.id, best.outcome.code or "", plan.trials)

    def _of(self, plan: Plan) -> Tuning | None:
        """The tuning of which the plan is a sample, if that is still under way."""
        tuning = self._population.state.islands[plan.island].tuning
        return tuning if tuning and plan.kind == "tune" and tuning.begun == plan.tuning else None

    def _has_new_marks(self, child: Outcome, island: Island) -> bool:
        """Whether it is at least as good as the island's leader, and marks other numbers."""
        leader = self._population.leader(island)
        if child.score is None or Program(0, "", child.evaluations).lead_over(leader) < -TIE:
            return False
        known = set(leader.code.splitlines())
        added = [line for line in (child.code or "").splitlines() if line not in known]
        return tuner.has_marks("\n".join(added), self._suffix)

    def _begin(self, island: Island, program: int, code: str, trials: Sequence[int]) -> None:
        """Begin a tuning, unless an island has just tuned code that differs only in its numbers."""
        if not self._enabled or island.tuning:
            return
        island.tuned_at, shape = island.iterations, tokens.shape(code, self._suffix) or ""
        tuned = [each.tuned_shape for each in self._population.state.islands]
        if shape and derive_seed(shape) not in tuned:
            island.tuning = Tuning(program=program, trials=tuple(trials[-_TUNING_TRIALS:]))
            island.tuned_shape = derive_seed(shape)
