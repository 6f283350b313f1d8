"""How one program did against another, on the trials that both have played."""

from dataclasses import dataclass
from statistics import fmean, stdev

from openevolve_lite.search.selection.programs import TIE, Program


@dataclass(frozen=True)
class CaseChange:
    case: str
    before: float
    after: float
    # Whether either program's score on the case differs between trials.
    random: bool = False

    @property
    def by(self) -> float:
        return self.after - self.before


@dataclass(frozen=True)
class Comparison:
    before: float
    after: float
    # The cases whose score differs, from the largest gain to the largest loss.
    changes: list[CaseChange]
    unchanged: int
    # Of the gain, from its differences trial by trial. None if they share only one trial.
    standard_error: float | None

    @property
    def gain(self) -> float:
        return self.after - self.before


def compare(program: Program, parent: Program) -> Comparison:
    theirs = {each.trial: each for each in parent.evaluations}
    pairs = [(theirs[each.trial], each) for each in program.evaluations if each.trial in theirs]
    old, new = zip(*pairs or [(parent.evaluations[-1], program.evaluations[-1])], strict=True)
    befores, afters = ([each.result.cases for each in side] for side in (old, new))
    cases = []
    for case in afters[-1]:
        if all(case in each for each in (*befores, *afters)):
            before, after = ([each[case] for each in side] for side in (befores, afters))
            random = len(set(before)) > 1 or len(set(after)) > 1
            cases.append(CaseChange(case, fmean(before), fmean(after), random))
    changes = sorted((each for each in cases if abs(each.by) > TIE), key=lambda each: -each.by)
    gains = [child.score - base.score for base, child in pairs]
    return Comparison(
        fmean(each.score for each in old),
        fmean(each.score for each in new),
        changes,
        len(cases) - len(changes),
        stdev(gains) / len(gains) ** 0.5 if gains[1:] else None,
    )
