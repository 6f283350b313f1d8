"""Makes the children that one reply offers, scores them, and tries the good edits together."""

import asyncio
import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Mutation, Specimen
from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.mutators.llm.ideas import Note, read_note
from openevolve_lite.search.mutators.llm.material import Material
from openevolve_lite.search.mutators.llm.replies import apply_answer, edits, fences
from openevolve_lite.search.mutators.llm.replies.variants import IDEA_CHARACTERS, ReplyVariant
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.search.workshop import Workshop
from openevolve_lite.seeding import derive_seed

# How many other programs lend their statistics to a fit. Each of those must be compiled.
_LENDERS = 2


@dataclass(frozen=True)
class Tryout:
    workshop: Workshop
    plan: Plan
    material: Material
    # Whether a reply may be the new program alone.
    bare: bool
    # The length of the longest program that a prompt can show.
    room: int

    @property
    def parent_code(self) -> str:
        """As it is stored. The material's has its names masked."""
        return self.workshop.store.code(self.material.parent.id)

    def statistics_in(self, text: str) -> str:
        return self.material.invitation and fences.statistics_in(text)

    async def child(self, blank: Outcome, code: str, text: str) -> Outcome:
        """`blank` with what this part of a reply makes of `code`: scored, or with an error."""
        try:
            if statistics := self.statistics_in(text):
                child = await self._fitted(blank, code, statistics)
            else:
                child = replace(blank, code=self._edited(code, text))
        except CandidateError as error:
            return blank.failed(error.kind, error.message)
        # No prompt could show a longer program, so it must not become a parent.
        if self.room < (length := len(child.code or "")) <= self.workshop.config.max_code_length:
            reason = f"{length:,} characters; prompt.max_characters leaves room for {self.room:,}"
            return child.failed("too_long", reason)
        return await self.workshop.score(child, self.plan)

    async def children(
        self, blank: Outcome, variants: Sequence[ReplyVariant], done: Mapping[int, Outcome]
    ) -> list[Outcome]:
        """One for each variant. `done` has, by place, those that need not be made again."""

        async def made(at: int, variant: ReplyVariant) -> Outcome:
            if at in done:
                return done[at]
            base = self.parent_code if variant.base is None else (await tasks[variant.base]).code
            if base is None:
                return blank.failed("no_code", "The variant that it builds on gave no code.")
            return await self.child(blank, base, variant.text)

        tasks = [asyncio.create_task(made(*each)) for each in enumerate(variants)]
        return list(await asyncio.gather(*tasks))

    async def noted(
        self, variants: Sequence[ReplyVariant], children: Sequence[Outcome]
    ) -> list[Outcome]:
        """The children with notes. After them, the best with each further edit that gained."""
        children, ideas = list(children), [each.idea for each in variants]
        # For each child, the places of the siblings whose changes it holds. The last is its base.
        holds = [[] if each.base is None else [each.base] for each in variants]
        notes = [self._note(children, at, holds[at]) for at in range(len(variants))]
        best = max(range(len(notes)), key=lambda at: (not notes[at].error, notes[at].score))
        for at in sorted(range(len(variants)), key=lambda at: -notes[at].gain):
            held, variant = [*holds[best], best], variants[at]
            if notes[at].gain <= TIE or at in held or not edits.read(variant.text):
                continue
            blank = Outcome(children[at].mutator, children[at].detail)
            joint = await self.child(blank, children[best].code or "", variant.text)
            # Edits that overlap are rivals, and do not add up.
            if joint.code is None:
                continue
            children.append(joint)
            holds.append([at, *held])
            ideas.append(f"the best so far together with: {variant.idea[:60]}")
            notes.append(self._note(children, len(notes), holds[-1]))
            best = len(notes) - 1 if notes[-1].gain > TIE else best
        return [
            replace(child, idea=idea, note=note.model_dump_json(exclude_none=True))
            if (idea := said or ", ".join(note.defined) or _added(self.parent_code, child.code))
            else child
            for child, said, note in zip(children, ideas, notes, strict=True)
        ]

    def _edited(self, code: str, text: str) -> str:
        mask, suffix = self.material.mask, self.material.suffix
        made = apply_answer(mask.code(code, suffix), text, suffix, self.bare)
        # Masking must not change the frozen text.
        return Source.parse(self.parent_code).with_blocks(Source.parse(made).blocks)

    async def _fitted(self, blank: Outcome, code: str, statistics: str) -> Outcome:
        """The child whose rules the evaluator has fitted round these statistics."""
        workshop, plan = self.workshop, self.plan
        brief = workshop.brief(plan)
        lenders = (Specimen(workshop.store.code(each), {}) for each in self._lenders(code))
        made: Mutation = await workshop.hook(
            "fit",
            replace(brief, parent=Specimen(code, {}), mates=tuple(lenders)),
            statistics,
            seed=derive_seed(workshop.config.random_seed, "fit", plan.number),
            suffix=self.material.suffix,
            rivals=workshop.trials(plan)[-1].rivals,
        )
        defined = (it for it in made.worths if re.search(rf"def (update_)?{it}\b", statistics))
        note = Note(worths=dict(made.worths), defined=tuple(defined))
        return replace(blank, code=made.code, drafts=made.drafts, note=note.model_dump_json())

    def _lenders(self, code: str) -> list[int]:
        """The programs, of any island, whose statistics have earned most and are not in `code`.

        An ancestor is none: what it had and `code` lacks has been dropped for a reason.
        """
        worths = {
            step: max((it for name, it in note.worths.items() if name not in code), default=0)
            for step, _, note in self.material.ideas
            if step not in self.material.ancestors and not note.error
        }
        useful = [step for step, worth in worths.items() if worth > 0]
        return sorted(useful, key=lambda step: -worths[step])[:_LENDERS]

    def _note(self, children: Sequence[Outcome], at: int, holds: list[int]) -> Note:
        child, base = children[at], self.material.parent
        if holds and (sibling := children[holds[-1]]).evaluations:
            base = Program(0, sibling.code or "", sibling.evaluations)
        note = read_note(child.note) or Note()
        note = note.model_copy(update={"holds": tuple(at - each for each in holds)})
        if child.error_kind:
            return note.model_copy(update={"error": f"{child.error_kind}: {child.error}"[:300]})
        return note.judged(Program(0, "", child.evaluations), base)


def _added(before: str, after: str | None) -> str:
    """The new lines, in place of an idea that the reply does not put into words."""
    changes = difflib.unified_diff(before.splitlines(), (after or before).splitlines(), n=0)
    added = (line[1:].strip() for line in list(changes)[2:] if line.startswith("+"))
    return " / ".join(filter(None, added))[:IDEA_CHARACTERS]
