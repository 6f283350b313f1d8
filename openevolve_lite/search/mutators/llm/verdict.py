"""What came of a reply, as whoever wrote it is told. Every figure is on the same trials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from openevolve_lite.search.mutators.llm.comparison import Comparison, compare
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.selection.programs import Program


class ScoredVariant(NamedTuple):
    """One variant of a reply. It has an error, or else its program has evaluations."""

    program: Program
    error: str | None
    idea: str
    worths: dict[str, float]


@dataclass(frozen=True)
class ChildResult:
    step: int
    # Its score less its parent's, with the paired standard error. None if it failed.
    gain: float | None
    standard_error: float | None
    error: str | None
    # What the reply said that it tries.
    idea: str
    # If rules were fitted, what the score falls by without each statistic of the child's own.
    worths: dict[str, float]


@dataclass(frozen=True)
class Verdict:
    """The fields from `step` to `comparison` are those of the best variant."""

    parent: int
    step: int
    gain: float | None
    standard_error: float | None
    error: str | None
    comparison: Comparison | None
    children: list[ChildResult]

    @classmethod
    def of(cls, children: Sequence[ScoredVariant], parent: Program, mask: Mask) -> Self:
        found = [None if each.error else compare(each.program, parent) for each in children]
        results = [
            ChildResult(
                child.program.id,
                comparison.gain if comparison else None,
                comparison.standard_error if comparison else None,
                child.error and mask.text(child.error),
                mask.text(child.idea),
                child.worths,
            )
            for child, comparison in zip(children, found, strict=True)
        ]
        at = max(range(len(found)), key=lambda at: (bool(found[at]), results[at].gain or 0))
        best, comparison = results[at], found[at]
        if comparison:
            changes = [replace(each, case=mask.label(each.case)) for each in comparison.changes]
            comparison = replace(comparison, changes=changes)
        figures = (best.step, best.gain, best.standard_error, best.error)
        return cls(parent.id, *figures, comparison, results)
