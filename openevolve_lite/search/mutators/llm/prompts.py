"""What a model is told.

All that stays the same for a whole run comes first, so that a provider can cache it. After the
parent, sections are added in order of worth until the size budget is spent.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from openevolve_lite.errors import UsageError
from openevolve_lite.programs.blocks import markers
from openevolve_lite.search.mutators.llm import evidence
from openevolve_lite.search.mutators.llm.evidence import fenced
from openevolve_lite.search.mutators.llm.material import Material
from openevolve_lite.search.mutators.llm.replies.fences import PROSE_SUFFIXES
from openevolve_lite.search.mutators.llm.replies.variants import MAX_VARIANTS
from openevolve_lite.search.mutators.llm.templates import Templates, placeholders
from openevolve_lite.search.settings import SearchConfig

SYSTEM = (
    "You improve a program so that it scores higher. "
    "Study how it did, choose promising changes, and make them correctly."
)
# The characters of all sections after the parent.
EVIDENCE = 6000
# Without advice, the evidence is mostly other programs: it may be so many times the parent's size.
_EVIDENCE_IN_PROGRAMS = 3
# For a score with more digits, or a longer fence.
_MARGIN = 20
# With fewer characters than this to spare, evidence is worth more than the full instructions.
_AMPLE = 2000
_EDITS = """the whole new program in one code fence, or edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE
"""
_REWRITE = "the whole new program in one code fence."
_VARIANTS = (
    f"Replies are few and scoring is free: aim at the largest gain in sight, even if that takes a "
    f"rewrite, and offer up to {MAX_VARIANTS} variants. Each is scored. Begin each with a line "
    "`IDEA: what it tries, in under 20 words`, which is all that later steps remember of it. "
    "Then give "
)
_STATISTICS_FIRST = (
    "Begin with a line `IDEA: what it tries, in under 20 words`, which is all that later steps "
    "remember of it. Then give your statistics and rules."
)
_OR_CODE = "If code of your own would do better than any rules, give instead "
_ALSO = (
    "A variant that begins `ALSO: ...` gives edits to the program of your last IDEA instead. Use "
    "that to try a doubtful part on or off. Edits that gain are also tried together."
)
_TUNED = (
    "Mark up to six numbers that you had to guess, each with a comment on its line such as "
    "`tune 0.1..0.9`. They are tuned for you. Old marks count towards the six."
)
_NAMELESS = "Names of known strategies are blanked out later, so say what the code does instead."
_NEW_TACTICS = (
    "The score has not risen for a long time, so small adjustments are used up. Name three tactics "
    "that no program here uses, and build the most promising one."
)


@dataclass(frozen=True)
class Prompter:
    config: SearchConfig
    templates: Templates
    # What a line of code must add to the score for its program to lead.
    line_price: float = 0
    # Whether to leave out the variants and the marks, for want of room.
    terse: bool = False

    @property
    def system(self) -> str:
        given = self.templates.get("system_message", self.config.prompt.system_message)
        # OpenEvolve's name for its default.
        return given if given and given != "system_message" else SYSTEM

    @property
    def _template(self) -> str | None:
        name = "diff_user" if self.config.diff_based_evolution else "full_rewrite_user"
        return self.templates.get(name)

    @property
    def with_artifacts(self) -> bool:
        return self.config.prompt.include_artifacts and self.config.evaluator.enable_artifacts

    def allows_bare_reply(self, suffix: str) -> bool:
        """Whether a reply may be the new program alone: a user's template may ask for that."""
        if self._template is None:
            return suffix in PROSE_SUFFIXES and not self.config.diff_based_evolution
        return not self.config.diff_based_evolution or "SEARCH" not in self._template

    @property
    def _budget(self) -> int:
        return self.config.prompt.max_characters - len(self.system)

    def room(self, material: Material) -> int:
        """The length of the longest program that a prompt can show."""
        bare = replace(material, stagnant=True)
        prompt = replace(self, terse=True)._laid_out(bare, [], self.config.max_code_length)
        return self._budget - (len(prompt) - len(material.parent.code)) - _MARGIN

    def check_room(self, material: Material, code: str) -> None:
        if (missing := len(code) - self.room(material)) > 0:
            raise UsageError(
                "The task and the program do not fit in a prompt. Raise prompt.max_characters to "
                f"well over {self.config.prompt.max_characters + missing:,}. "
                "`resume RUN -c CONFIG` goes on with that."
            )

    def mutation(self, material: Material) -> str:
        self.check_room(material, material.parent.code)
        if not self.terse and self.room(material) - len(material.parent.code) < _AMPLE:
            return replace(self, terse=True).mutation(material)
        chosen: list[tuple[str, str]] = []
        limit = self._limit(material)
        prompt = self._laid_out(material, chosen, limit)
        # A template asks for earlier edits and other programs by name, so it gets all the room.
        templated = bool(self.templates.keys() - {"system_message"})
        for_programs = 0 if material.advice else _EVIDENCE_IN_PROGRAMS * len(material.parent.code)
        budget = self._budget
        if not templated:
            budget = min(budget, len(prompt) + max(EVIDENCE, for_programs))
        with_edits = templated or not material.advice
        named = {"language": self._language(material)}
        for exhibit in evidence.exhibits(material, self.with_artifacts, with_edits):
            forms = exhibit.forms
            if exhibit.values and exhibit.kind in self.templates:
                forms = [self.templates[exhibit.kind].format_map({**exhibit.values, **named})]
            for form in forms:
                longer = self._laid_out(material, [*chosen, (exhibit.kind, form)], limit)
                if len(longer) <= budget:
                    prompt = longer
                    chosen.append((exhibit.kind, form))
                    break
        return prompt

    def repair(self, code: str, failure: str, material: Material) -> str:
        """Edits in the reply apply to `code`, which is the only program that it shows.

        Empty if that does not fit the size budget.
        """
        code = material.mask.code(code, material.suffix)
        needed = _joined(
            f"# Current program\n{fenced(code, material.suffix)}",
            f"# It failed\n{fenced(material.mask.text(failure), '')}",
            f"# Your step\nMend the fault, and keep the idea. Give {self._form}",
            self._bounds(material, self._limit(material)),
        )
        forms = (_joined(_titled("Task", material.description), needed), needed)
        return next((each for each in forms if len(each) <= self._budget), "")

    def statistics_repair(self, proposal: str, error: str, material: Material) -> str:
        """Empty if it does not fit the size budget."""
        prompt = _joined(
            _titled("New statistics", material.invitation),
            f"# Your statistics\n{fenced(material.mask.text(proposal), '.py')}",
            f"# They failed\n{fenced(material.mask.text(error), '')}",
            "# Your step\nMend the fault, and give all of your statistics again in one code fence.",
        )
        return prompt if len(prompt) <= self._budget else ""

    def _limit(self, material: Material) -> int:
        return min(self.config.max_code_length, self.room(material))

    def _laid_out(self, material: Material, chosen: Sequence[tuple[str, str]], limit: int) -> str:
        def part(kind: str) -> str:
            return _joined(*(text for its_kind, text in chosen if its_kind == kind))

        inspirations = part("inspiration_program")
        history = self._filled(
            "evolution_history",
            previous_attempts=_joined(part("ideas"), part("previous_attempt")),
            top_programs=part("top_program"),
            inspirations_section=inspirations
            and self._filled("inspirations_section", inspiration_programs=inspirations),
        )
        parent, task = material.parent, _titled("Task", material.description)
        if self._template is None:
            count, outline = len(parent.evaluations), self._outline(material)
            short = " in outline" if outline else ""
            evaluation = f"the last of its {count} evaluations" if count > 1 else "its evaluation"
            return _joined(
                task,
                _titled("New statistics", self._invitation(material)),
                _titled("How to reply", self._how_to_reply(material)),
                f"# Current program{short}, score {evidence.score(parent)}\n"
                + fenced(outline or parent.code, material.suffix),
                _titled(f"How it did in {evaluation}", part("metrics")),
                part("artifacts"),
                history,
                f"# Your step\n{self._aim(material)}"
                + f" {self._bounds(material, limit)}" * (not outline),
            )
        result, axes = parent.evaluations[-1].result, self.config.database.feature_dimensions
        facts = result.artifacts | result.metrics
        coordinates = {each: facts[each] for each in axes if each in facts}
        text = self._template.format(
            task=material.description,
            current_program=parent.code,
            language=self._language(material),
            metrics=part("metrics"),
            fitness_score=evidence.score(parent),
            feature_coords=material.mask.labelled(evidence.as_text(coordinates)),
            feature_dimensions=material.mask.labelled(", ".join(axes)) or "None",
            artifacts=part("artifacts"),
            evolution_history=history,
            improvement_areas=self._aim(material)
            + f" {_TUNED}" * (self.config.search.tuning and not self.terse),
        )
        return text if "task" in placeholders(self._template) else _joined(task, text)

    def _language(self, material: Material) -> str:
        return self.config.language or evidence.language(material.suffix)

    def _filled(self, name: str, **parts: str) -> str:
        if name in self.templates:
            return self.templates[name].format_map(parts)
        return _joined(*parts.values())

    @property
    def _form(self) -> str:
        return _EDITS if self.config.diff_based_evolution else _REWRITE

    def _invitation(self, material: Material) -> str:
        return "" if self.terse or self._template else material.invitation

    def _outline(self, material: Material) -> str:
        return self._invitation(material) and material.outline

    def _how_to_reply(self, material: Material) -> str:
        if self.terse:
            return f"Say in a sentence what you try. Then give {self._form}".rstrip()
        invites = bool(self._invitation(material))
        remarks = [
            _ALSO if self.config.diff_based_evolution and not invites else "",
            "" if self.config.prompt.opponent_names else _NAMELESS,
            _TUNED if self.config.search.tuning and not invites else "",
            f"A line of code must earn {self.line_price:g} to be kept." if self.line_price else "",
        ]
        opening = f"{_STATISTICS_FIRST} {_OR_CODE}" if invites else _VARIANTS
        # Edits need the lines that an outline leaves out.
        form = _REWRITE if self._outline(material) else self._form
        return f"{opening}{form}\n{' '.join(filter(None, remarks))}".rstrip()

    def _aim(self, material: Material) -> str:
        aim = "Change the current program to raise its score; any other is only for comparison."
        if self._invitation(material):
            aim = "Invent a statistic that the program lacks, or improve one. Repeat no idea."
        return f"{aim} {_NEW_TACTICS}" if material.stagnant else aim

    def _bounds(self, material: Material, limit: int) -> str:
        marked = any(markers(material.parent.code))
        return (
            "Only the lines between the EVOLVE-BLOCK markers can change. " * marked
            + f"The program has {len(material.parent.code):,} characters, and may have {limit:,}."
        )


def _titled(title: str, text: str) -> str:
    return text and f"# {title}\n{text}"


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
