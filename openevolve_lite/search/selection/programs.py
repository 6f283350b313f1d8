"""A program with its latest results, and how two programs compare."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.steps import TrialEvaluation

# Sums of the same points in another order differ by less than this.
TIE = 1e-12


@dataclass(eq=False)
class Program:
    """The one form of a scored program: in the population, out of the store and sent to workers."""

    id: int
    code: str
    # By trial, the oldest first.
    evaluations: tuple[TrialEvaluation, ...] = ()
    lines: int = 0

    def add(self, evaluation: TrialEvaluation, keep: int) -> None:
        """Only the latest trials count, so that old luck is forgotten."""
        by_trial = {each.trial: each for each in (*self.evaluations, evaluation)}
        self.evaluations = tuple(by_trial[each] for each in sorted(by_trial)[-keep:])
        for derived in ("scores", "results", "cases"):
            vars(self).pop(derived, None)

    @cached_property
    def scores(self) -> dict[int, float]:
        return {each.trial: each.score for each in self.evaluations}

    @cached_property
    def results(self) -> dict[int, EvaluationResult]:
        return {each.trial: each.result for each in self.evaluations}

    @property
    def mean(self) -> float:
        return fmean(self.scores.values())

    @property
    def latest(self) -> EvaluationResult:
        return self.results[self.evaluations[-1].trial]

    @cached_property
    def cases(self) -> dict[str, float]:
        """The mean score on each of its latest cases."""
        names = list(self.latest.cases)
        rows = [each.cases for each in self.results.values() if list(each.cases) == names]
        return dict(zip(names, np.mean([[*row.values()] for row in rows], 0).tolist(), strict=True))

    def shared_trials(self, other: "Program") -> list[int]:
        return [each for each in self.scores if each in other.scores]

    def _leads(self, other: "Program") -> list[float]:
        return [self.scores[each] - other.scores[each] for each in self.shared_trials(other)]

    def lead_over(self, other: "Program") -> float:
        """The mean difference on shared trials. Both met the same luck there, so most cancels."""
        if leads := self._leads(other):
            return fmean(leads)
        return self.mean - other.mean

    def beats(self, other: "Program", line_price: float = 0, wary: bool = False) -> bool:
        """Whether its lead pays for its extra lines. Of two that tie, the shorter text wins.

        `wary` leaves out its best trial. A gain that was fitted to one trial's random matches, or
        that came from luck in a few of them, is gone without it.
        """
        leads = sorted(self._leads(other))
        lead = fmean(leads[:-1]) if wary and leads[1:] else self.lead_over(other)
        lead -= line_price * (self.lines - other.lines)
        return lead > TIE or (lead >= -TIE and len(self.code) < len(other.code))

    def keeps_up_with(self, other: "Program", line_price: float) -> bool:
        """Whether it is ahead, or behind by no more than luck explains: two standard errors."""
        leads = self._leads(other)
        luck = 2 * stdev(leads) / math.sqrt(len(leads)) if leads[1:] else 0
        return self.lead_over(other) + luck - line_price * (self.lines - other.lines) > TIE

    def similarity(self, other: "Program") -> float:
        """From 0 to 1, by how they act. Without that knowledge, only equal code is similar."""
        shared = self.shared_trials(other)
        ours, theirs = (
            (it.results[shared[-1]] if shared else it.latest).behaviour for it in (self, other)
        )
        if not ours or len(ours) != len(theirs):
            return float(self.code == other.code)
        first, second = np.frombuffer(ours, np.uint8), np.frombuffer(theirs, np.uint8)
        return int(np.minimum(first, second).sum()) / max(1, int(first.sum()), int(second.sum()))
