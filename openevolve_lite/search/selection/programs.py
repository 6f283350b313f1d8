"""A living program, and how two of them compare."""

from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.steps import Evaluation

# Sums of the same points in another order differ by less than this.
TIE = 1e-12


@dataclass(eq=False)
class Program:
    id: int
    code: str
    scores: dict[int, float] = field(default_factory=dict)
    results: dict[int, EvaluationResult] = field(default_factory=dict)

    def add(self, evaluation: Evaluation, keep: int) -> None:
        """Only the latest rounds count, so that old luck is forgotten."""
        result = evaluation.result
        self.scores[evaluation.round] = evaluation.score
        self.results[evaluation.round] = EvaluationResult(
            result.metrics, result.artifacts, result.cases, behaviour=result.behaviour
        )
        rounds = sorted(self.scores)[-keep:]
        self.scores = {each: self.scores[each] for each in rounds}
        self.results = {each: self.results[each] for each in rounds}
        vars(self).pop("cases", None)

    @property
    def mean(self) -> float:
        return fmean(self.scores.values())

    @property
    def latest(self) -> EvaluationResult:
        return self.results[max(self.results)]

    @cached_property
    def cases(self) -> dict[str, float]:
        """The mean score on each of its latest cases."""
        names = list(self.latest.cases)
        rows = [each.cases for each in self.results.values() if list(each.cases) == names]
        return dict(zip(names, np.mean([[*row.values()] for row in rows], 0).tolist(), strict=True))

    def _shared(self, other: "Program") -> list[int]:
        return [each for each in self.scores if each in other.scores]

    def lead_over(self, other: "Program") -> float:
        """Within a round both met the same luck, so most of it cancels."""
        if shared := self._shared(other):
            return fmean([self.scores[each] - other.scores[each] for each in shared])
        return self.mean - other.mean

    def beats(self, other: "Program") -> bool:
        lead = self.lead_over(other)
        return lead > TIE or (lead >= -TIE and len(self.code) < len(other.code))

    def _met(self, other: "Program") -> tuple[EvaluationResult, EvaluationResult]:
        shared = self._shared(other)
        if not shared:
            return self.latest, other.latest
        return self.results[shared[-1]], other.results[shared[-1]]

    def gains_over(self, other: "Program") -> float:
        """What it wins on the cases where it is the better one."""
        ours, theirs = (each.cases for each in self._met(other))
        return sum(max(0, score - theirs.get(case, score)) for case, score in ours.items())

    def similarity(self, other: "Program") -> float:
        """From 0 to 1, by how they act. Without that knowledge, only equal code is similar."""
        ours, theirs = (each.behaviour for each in self._met(other))
        if not ours or len(ours) != len(theirs):
            return float(self.code == other.code)
        first, second = np.frombuffer(ours, np.uint8), np.frombuffer(theirs, np.uint8)
        return int(np.minimum(first, second).sum()) / max(1, int(first.sum()), int(second.sum()))
