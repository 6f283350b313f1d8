"""Runs side by side: a row for each run, and the means of the runs that were set up alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import NamedTuple, Self

from scipy.special import stdtrit

from openevolve_lite.report.render import wording

# The fields of a run's row that are averaged over its group, with their headings.
MEASURES = {
    "fresh_score": "Fresh score",
    "unseen_score": "Unseen score",
    "held_out_score": "Held-out score",
    "search_score": "Score in the search",
    "lines": "Lines",
    "tokens": "Tokens",
    "cost": "Cost",
}


@dataclass(frozen=True)
class RunRow:
    """One run. A figure that it does not have is None."""

    group: str
    run: str
    seed: int
    fold: int | None
    finished: bool
    iterations: int
    fresh_score: float | None
    unseen_score: float | None
    held_out_score: float | None
    search_score: float
    lines: int
    characters: int
    tokens: int
    cost: float | None


@dataclass(frozen=True)
class GroupRow:
    """A group's means over its runs. A margin is half the 95% interval, and needs two runs."""

    name: str
    runs: int
    # The fresh score, or the search's if no run has one, with its standard error.
    score: float
    error: float | None
    margin: float | None
    fresh_score: float | None
    fresh_score_margin: float | None
    unseen_score: float | None
    unseen_score_margin: float | None
    held_out_score: float | None
    held_out_score_margin: float | None
    search_score: float | None
    search_score_margin: float | None
    lines: float | None
    lines_margin: float | None
    tokens: float | None
    tokens_margin: float | None
    cost: float | None
    cost_margin: float | None


class CurvePoint(NamedTuple):
    """The best leader's score in the search, from this point of a run until the next."""

    group: str
    run: str
    iteration: int
    tokens: int
    search_score: float


@dataclass(frozen=True)
class RunMean:
    """A mean over runs, with its standard error and half its 95% interval by Student's t."""

    mean: float
    error: float | None
    margin: float | None
    runs: int

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        if (runs := len(values)) == 1:
            return cls(values[0], None, None, 1)
        error = stdev(values) / runs**0.5
        return cls(fmean(values), error, float(stdtrit(runs - 1, 0.975)) * error, runs)


@dataclass(frozen=True)
class RunGroup:
    """Runs that differ only in their random seed and fold."""

    name: str
    rows: list[RunRow]

    @property
    def label(self) -> str:
        return wording.shortened(self.name, 30)

    def values(self, measure: str) -> dict[RunRow, float]:
        return {row: value for row in self.rows if (value := getattr(row, measure)) is not None}

    def mean(self, measure: str) -> RunMean | None:
        values = list(self.values(measure).values())
        return RunMean.of(values) if values else None

    def cell(self, measure: str) -> str:
        """The mean and its margin, as the terminal and the page both print them."""
        if not (found := self.mean(measure)):
            return wording.NOTHING
        text = shown(measure, found.mean)
        if found.margin is not None:
            text += f" ± {shown(measure, found.margin)}"
        return (
            text if found.runs == len(self.rows) else f"{text} ({found.runs} of {len(self.rows)})"
        )

    def summary(self) -> GroupRow:
        score = self.mean("fresh_score") or self.mean("search_score")
        assert score
        means = {}
        for measure in MEASURES:
            found = self.mean(measure)
            means[measure] = found.mean if found else None
            means[f"{measure}_margin"] = found.margin if found else None
        return GroupRow(self.name, len(self.rows), score.mean, score.error, score.margin, **means)


@dataclass(frozen=True)
class Difference:
    """How far one group is ahead of another, with half the 95% interval of that."""

    group: str
    against: str
    measure: str
    mean: float
    margin: float | None
    # The runs that share a seed and a fold. With fewer than two, all runs count, unpaired.
    pairs: int

    @classmethod
    def of(cls, group: RunGroup, other: RunGroup, measure: str) -> Self | None:
        if not (ours := group.mean(measure)) or not (theirs := other.mean(measure)):
            return None
        before = {(row.seed, row.fold): value for row, value in other.values(measure).items()}
        after = {(row.seed, row.fold): value for row, value in group.values(measure).items()}
        leads = [value - before[pair] for pair, value in after.items() if pair in before]
        if len(leads) > 1:
            lead = RunMean.of(leads)
            return cls(group.name, other.name, measure, lead.mean, lead.margin, len(leads))
        # This errs wide of Welch's interval, as it takes each group's own t.
        margins = [each.margin for each in (ours, theirs) if each.margin is not None]
        margin = math.hypot(*margins) if len(margins) == 2 else None
        return cls(group.name, other.name, measure, ours.mean - theirs.mean, margin, 0)

    @property
    def sentence(self) -> str:
        side = "ahead of" if self.mean >= 0 else "behind"
        said = f"{MEASURES[self.measure]}: {self.group} is {wording.figure(abs(self.mean))} {side}"
        said += f" {self.against}"
        if self.margin is None:
            return f"{said}, but one run cannot tell that from luck."
        low, high = (wording.signed(self.mean + way * self.margin) for way in (-1, 1))
        basis = f"over {self.pairs} pairs of runs with one seed" if self.pairs else "unpaired"
        verdict = "a clear difference" if abs(self.mean) > self.margin else "too close to call"
        return f"{said}, which is {verdict} (95% interval {low} to {high}, {basis})."


@dataclass(frozen=True)
class Study:
    """All that `compare` finds."""

    groups: list[RunGroup]
    curves: list[CurvePoint] = field(repr=False)
    # The settings in which the groups differ: by key, each group's value.
    differences: dict[str, list[str]]
    warnings: list[str]
    # What the scores measure, to name an axis.
    score_name: str
    # False if the groups were scored under different rules.
    comparable: bool = True

    @property
    def verdicts(self) -> list[Difference]:
        """Each later group against the first, on each kind of score."""
        scores = [each for each in self.measures if each.endswith("score") and self.comparable]
        first, *later = self.groups
        found = (Difference.of(group, first, measure) for group in later for measure in scores)
        return [each for each in found if each]

    @property
    def rows(self) -> list[RunRow]:
        return [row for group in self.groups for row in group.rows]

    @property
    def measures(self) -> dict[str, str]:
        """Those that are worth a column. The search's score only stands in for a fresh one."""
        wanted = {each for each in MEASURES if any(getattr(row, each) for row in self.rows)}
        wanted |= {"fresh_score", "search_score", "lines"}
        if all(row.fresh_score is not None for row in self.rows):
            wanted.remove("search_score")
        return {measure: title for measure, title in MEASURES.items() if measure in wanted}


def shown(measure: str, value: float | None) -> str:
    if value is None or measure.endswith("score"):
        return wording.figure(value)
    return wording.dollars(value) if measure == "cost" else wording.whole(value)
