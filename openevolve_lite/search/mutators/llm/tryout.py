"""Makes the children that one reply offers, scores them, and tries the good edits together."""

import asyncio
import dataclasses
import difflib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from openevolve_lite.blocks import Source
from openevolve_lite.errors import CandidateError
from openevolve_lite.search.mutators.llm.ideas import Note
from openevolve_lite.search.mutators.llm.material import Material
from openevolve_lite.search.mutators.llm.replies import apply_answer, edits
from openevolve_lite.search.mutators.llm.replies.variants import IDEA_CHARACTERS, ReplyVariant
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.steps import Outcome


@dataclass(frozen=True)
class Tryout:
    material: Material
    # The parent as it is stored. The material's has its names masked.
    parent_code: str
    # Whether a reply may be the new program alone.
    bare: bool
    score: Callable[[Outcome], Awaitable[Outcome]]

    def child(self, blank: Outcome, code: str, text: str) -> Outcome:
        """`blank` with the code that this part of a reply makes of `code`, or with an error."""
        mask, suffix = self.material.mask, self.material.suffix
        try:
            made = apply_answer(mask.code(code, suffix), text, suffix, self.bare)
        except CandidateError as error:
            return blank.failed(error.kind, error.message)
        # Masking must not change the frozen text.
        whole = Source.parse(self.parent_code).with_blocks(Source.parse(made).blocks)
        return dataclasses.replace(blank, code=whole)

    async def children(
        self, blank: Outcome, variants: Sequence[ReplyVariant], first: Outcome | None = None
    ) -> list[Outcome]:
        """One for each variant, scored. `first` stands for the first, if that has been repaired."""
        made = [first] if first else []
        for variant in variants[len(made) :]:
            base = self.parent_code if variant.base is None else made[variant.base].code
            if base is None:
                made.append(blank.failed("no_code", "The variant that it builds on gave no code."))
            else:
                made.append(self.child(blank, base, variant.text))
        return list(await asyncio.gather(*map(self.scored, made)))

    async def scored(self, child: Outcome) -> Outcome:
        return child if child.error_kind or child.evaluations else await self.score(child)

    async def noted(
        self, variants: Sequence[ReplyVariant], children: Sequence[Outcome]
    ) -> list[Outcome]:
        """The children with notes. After them, the best with each further edit that gained."""
        children = list(children)
        # For each child, the places of the siblings whose changes it holds. The last is its base.
        holds = [[] if each.base is None else [each.base] for each in variants]
        notes = [self._note(each.idea, children, at, holds[at]) for at, each in enumerate(variants)]
        best = max(range(len(notes)), key=lambda at: (not notes[at].error, notes[at].score))
        for at in sorted(range(len(variants)), key=lambda at: -notes[at].gain):
            held, variant = [*holds[best], best], variants[at]
            if notes[at].gain <= TIE or at in held or not edits.read(variant.text):
                continue
            blank = Outcome(children[at].mutator, children[at].detail)
            joint = self.child(blank, children[best].code or "", variant.text)
            # Edits that overlap are rivals, and do not add up.
            if joint.code is None:
                continue
            children.append(await self.score(joint))
            holds.append([at, *held])
            idea = f"the best so far together with: {variant.idea[:60]}"
            notes.append(self._note(idea, children, len(notes), holds[-1]))
            best = len(notes) - 1 if notes[-1].gain > TIE else best
        return [
            dataclasses.replace(child, idea=note.idea, note=note.model_dump_json(exclude_none=True))
            if note.idea
            else child
            for child, note in zip(children, notes, strict=True)
        ]

    def _note(self, idea: str, children: Sequence[Outcome], at: int, holds: list[int]) -> Note:
        child, base = children[at], self.material.parent
        if holds and (sibling := children[holds[-1]]).evaluations:
            base = Program(0, sibling.code or "", sibling.evaluations)
        note = Note(
            idea=idea or _added(base.code, child.code), holds=tuple(at - each for each in holds)
        )
        if child.error_kind:
            return note.model_copy(update={"error": f"{child.error_kind}: {child.error}"[:300]})
        return note.judged(Program(0, "", child.evaluations), base)


def _added(before: str, after: str | None) -> str:
    """The new lines, in place of an idea that the reply does not put into words."""
    changes = difflib.unified_diff(before.splitlines(), (after or before).splitlines(), n=0)
    added = (line[1:].strip() for line in list(changes)[2:] if line.startswith("+"))
    return " / ".join(filter(None, added))[:IDEA_CHARACTERS]
