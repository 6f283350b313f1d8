"""What a prompt may draw on, gathered from the run as it was when the step was planned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Record
from openevolve_lite.search.mutators.llm.ideas import REMEMBERED, Idea, read_note
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.mutators.tuning import TuningMutator
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.steps import Plan
from openevolve_lite.search.workshop import Workshop
from openevolve_lite.seeding import derive_seed

_RECENT_EDITS = 4
# The mutators whose children are worth showing as edits. The tuner's differ only in numbers.
_EDITORS = ("llm", "external", "builtin")
_ANCESTORS = 200


class EarlierEdit(NamedTuple):
    """An earlier child of the parent."""

    child: Program
    error: str | None


@dataclass(frozen=True)
class Material:
    """All that a prompt may draw on. The programs' code is masked already."""

    description: str
    suffix: str
    parent: Program
    mask: Mask = field(default_factory=Mask)
    # The evaluator's own facts about the parent. They replace the tables of cases and records.
    advice: Sequence[str] = ()
    # How to write statistics for the evaluator's `fit` hook. Empty if the parent takes none.
    invitation: str = ""
    # With an invitation, the parent in short: its statistics and rules. Empty for other code.
    outline: str = ""
    ideas: Sequence[Idea] = ()
    # The parent's id, and those of the programs that it descends from.
    ancestors: frozenset[int] = frozenset()
    # The ids of those programs here that the tuner made.
    tuned: frozenset[int] = frozenset()
    mates: Sequence[Program] = ()
    top: Sequence[Program] = ()
    diverse: Sequence[Program] = ()
    edits: Sequence[EarlierEdit] = ()
    records: Sequence[Record] = ()
    stagnant: bool = False


async def gather(workshop: Workshop, plan: Plan) -> Material:
    """All but the advice, which takes simulation."""
    store, suffix, parent = workshop.store, workshop.survey.suffix, workshop.parent(plan)
    mask = Mask.of(workshop.config.prompt, parent.latest.cases)

    def masked(step: int) -> Program:
        program = workshop.program(step, plan)
        return replace(program, code=mask.code(program.code, suffix))

    ancestors = [parent.id]
    while len(ancestors) < _ANCESTORS and (earlier := store.step(ancestors[-1]).parent):
        ancestors.append(earlier)
    shown = (parent.id, *plan.mates, *plan.top, *plan.diverse)
    notes = ((row, read_note(row.note)) for row in store.notes(plan.horizon, REMEMBERED)[::-1])
    invitation = await workshop.hook("invite", parent.code, suffix=suffix)
    outline = invitation and await workshop.hook("outline", parent.code, suffix=suffix)
    return Material(
        mask.text(workshop.task),
        suffix,
        masked(parent.id),
        mask,
        invitation=invitation or "",
        outline=mask.code(outline or "", suffix),
        ideas=[Idea(row.id, row.idea, note) for row, note in notes if note],
        ancestors=frozenset(ancestors),
        tuned=frozenset(each for each in shown if store.step(each).mutator == TuningMutator.name),
        mates=[*map(masked, plan.mates)],
        top=[*map(masked, plan.top)],
        diverse=[*map(masked, plan.diverse)],
        edits=[
            EarlierEdit(masked(row.id), row.error and f"{row.error_kind}: {row.error}")
            for row in store.children(parent.id, _EDITORS, plan.horizon, _RECENT_EDITS)
            if row.error or row.score is not None
        ],
        records=workshop.records(plan),
        stagnant=plan.stagnant,
    )


async def with_advice(material: Material, workshop: Workshop, plan: Plan) -> Material:
    """With the evaluator's facts about the parent, unless the parent fails while they are found."""
    seed = derive_seed(workshop.config.random_seed, "advice", plan.number) % 2**31
    try:
        found = await workshop.hook(
            "advise", workshop.brief(plan), seed=seed, suffix=material.suffix
        )
    except CandidateError:
        return material
    return replace(material, advice=found or ())
