"""The memory of ideas: what a model said it was trying, and what came of it.

Each child of a reply is stored with a note. Later prompts, on every island, show a few of them.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel, ValidationError

from openevolve_lite.search.mutators.llm.comparison import compare
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.selection.programs import Program

# How many of the latest notes are searched for those worth showing.
REMEMBERED = 200
_LATEST_SHOWN = 7
_EARLIER_SHOWN = 8
# Of the earlier ones, so many are the best gains; the rest are the latest that did not gain.
_GAINS_SHOWN = 2
_ERROR_CHARACTERS = 120


class Note(BaseModel):
    # For each sibling whose change this child also holds, how many steps earlier it is.
    holds: tuple[int, ...] = ()
    error: str | None = None
    # Against the program that it changed: the last of those siblings, or else the parent.
    score: float = 0
    gain: float = 0
    better: int = 0
    worse: int = 0
    # If rules were fitted: what the score falls by without each statistic of the child's own, and
    # which of those the reply defined.
    worths: dict[str, float] = {}
    defined: tuple[str, ...] = ()

    @property
    def is_joint(self) -> bool:
        """Whether the child only puts its siblings' edits together."""
        return len(self.holds) > 1

    def judged(self, child: Program, base: Program) -> Self:
        found = compare(child, base)
        better = sum(each.by > 0 for each in found.changes)
        counts = {"better": better, "worse": len(found.changes) - better}
        scores = {"score": found.after, "gain": found.gain}
        return self.model_copy(update=scores | counts)


class Idea(NamedTuple):
    step: int
    sentence: str
    note: Note

    def line(self, mask: Mask) -> str:
        note, idea = self.note, ("Also: " if self.note.holds else "") + self.sentence
        if note.error:
            return f"failed ({mask.text(note.error)[:_ERROR_CHARACTERS]}): {mask.text(idea)}"
        cases = f" ({note.better} up, {note.worse} down)" if note.better or note.worse else ""
        if note.defined:
            idea += f" [{earnings({name: note.worths[name] for name in note.defined})}]"
        return f"{note.gain:+.4f}{cases} {mask.text(idea)}"


def earnings(worths: Mapping[str, float]) -> str:
    each = (f"{name} earns {it:.4f}" if it else f"{name} unused" for name, it in worths.items())
    return ", ".join(each)


def read_note(text: str) -> Note | None:
    """None for a step that has none."""
    try:
        return Note.model_validate_json(text)
    except ValidationError:
        return None


def memory(ideas: Sequence[Idea], ancestors: Collection[int], mask: Mask) -> Iterator[str]:
    """The prompt's section, from its fullest form to its shortest. `ideas` are oldest first."""
    kept = {
        step - back for step, _, note in ideas if step in ancestors for back in (0, *note.holds)
    }
    ideas = [each for each in ideas if not each.note.is_joint]
    latest = ideas[-_LATEST_SHOWN:]
    # What the program holds can be read in it. What gained elsewhere may gain here too.
    earlier = [each for each in ideas[: -len(latest)] if each.step not in kept]
    gains = sorted((each for each in earlier if each.note.gain > 0), key=lambda e: -e.note.score)
    others = [each for each in reversed(earlier) if each.note.gain <= 0 and not each.note.error]
    by_worth = [*reversed(latest), *[*gains[:_GAINS_SHOWN], *others][:_EARLIER_SHOWN]]
    for count in range(len(by_worth), 0, -1):
        lines = [
            "# Ideas tried so far\nOldest first, each with its gain over the program that it "
            "changed. * marks those that the current program holds."
        ]
        for idea in sorted(by_worth[:count], key=lambda each: each.step):
            lines.append(f"{'*' if idea.step in kept else '-'} {idea.line(mask)}")
        yield "\n".join(lines)
