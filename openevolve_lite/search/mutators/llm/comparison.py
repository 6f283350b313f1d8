"""How one program did against another, on the rounds that both have played."""

from dataclasses import dataclass
from statistics import fmean

from openevolve_lite.search.running.jobs import Packed
from openevolve_lite.search.selection.programs import TIE


@dataclass(frozen=True)
class Change:
    case: str
    before: float
    after: float

    @property
    def by(self) -> float:
        return self.after - self.before


@dataclass(frozen=True)
class Comparison:
    before: float
    after: float
    # The cases whose score differs, from the largest gain to the largest loss.
    changes: list[Change]
    unchanged: int


def compare(program: Packed, parent: Packed) -> Comparison:
    theirs = {each.round: each for each in parent.evaluations}
    pairs = [(theirs[each.round], each) for each in program.evaluations if each.round in theirs]
    old, new = zip(*pairs or [(parent.evaluations[-1], program.evaluations[-1])], strict=True)
    befores, afters = ([each.result.cases for each in side] for side in (old, new))
    cases = [
        Change(case, fmean(each[case] for each in befores), fmean(each[case] for each in afters))
        for case in afters[-1]
        if all(case in each for each in (*befores, *afters))
    ]
    changes = sorted((each for each in cases if abs(each.by) > TIE), key=lambda each: -each.by)
    return Comparison(
        fmean(each.score for each in old),
        fmean(each.score for each in new),
        changes,
        len(cases) - len(changes),
    )
