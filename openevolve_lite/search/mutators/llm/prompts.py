"""What a model is told. Sections are added in order of worth until the size budget is spent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from openevolve_lite.blocks import markers
from openevolve_lite.errors import UsageError
from openevolve_lite.search.mutators.llm import evidence
from openevolve_lite.search.mutators.llm.evidence import Material, fenced
from openevolve_lite.search.mutators.llm.templates import Templates, placeholders
from openevolve_lite.search.settings import SearchConfig

SYSTEM = (
    "You improve a program, one step at a time, so that it scores higher. "
    "Study how it did, choose one promising change, and make it correctly."
)
_EDITS = """Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
whole lines copied from the current program, enough to be found only once
=======
the lines that replace them
>>>>>>> REPLACE

Or give the whole new program in one fenced code block."""
_REWRITE = (
    "Say briefly what you will change and why. Then give the whole new program in one code fence."
)
# For a score with more digits, or a longer fence.
_MARGIN = 20
_TUNED = (
    "Every few steps up to six of the best program's numbers, fractions first, are tuned "
    "automatically. Set the others with care, and work mainly on the logic."
)
_NEW_TACTICS = (
    "The score has not risen for a long time, so small adjustments are used up. Name three tactics "
    "that no program here uses, and build the most promising one."
)


@dataclass(frozen=True)
class Prompter:
    config: SearchConfig
    templates: Templates

    @property
    def system(self) -> str:
        given = self.templates.get("system_message", self.config.prompt.system_message)
        # OpenEvolve's name for its default.
        return given if given and given != "system_message" else SYSTEM

    @property
    def _budget(self) -> int:
        return self.config.prompt.max_characters - len(self.system)

    def room(self, material: Material) -> int:
        """The length of the longest program that a prompt can show."""
        bare = replace(material, stagnant=True)
        prompt = self._laid_out(bare, [], self.config.max_code_length)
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
        chosen: list[tuple[str, str]] = []
        limit = self._limit(material)
        prompt = self._laid_out(material, chosen, limit)
        shown = self.config.prompt.include_artifacts and self.config.evaluator.enable_artifacts
        named = {"language": self._language(material)}
        for section in evidence.sections(material, shown):
            forms = section.forms
            if section.values and section.kind in self.templates:
                forms = [self.templates[section.kind].format_map({**section.values, **named})]
            for form in forms:
                longer = self._laid_out(material, [*chosen, (section.kind, form)], limit)
                if len(longer) <= self._budget:
                    prompt = longer
                    chosen.append((section.kind, form))
                    break
        return prompt

    def repair(self, code: str, failure: str, material: Material) -> str:
        """Edits in the reply apply to `code`, which is the only program that it shows.

        Empty if that does not fit the size budget.
        """
        needed = _joined(
            f"# Current program\n{fenced(code, material.suffix)}",
            f"# It failed\n{fenced(failure, '')}",
            "# Your step\nMend the fault, and keep the idea.",
            self._format(material, self._limit(material)),
        )
        forms = (_joined(_titled("Task", material.description), needed), needed)
        return next((each for each in forms if len(each) <= self._budget), "")

    def _limit(self, material: Material) -> int:
        return min(self.config.max_code_length, self.room(material))

    def _laid_out(self, material: Material, chosen: Sequence[tuple[str, str]], limit: int) -> str:
        def part(kind: str) -> str:
            return _joined(*(text for its_kind, text in chosen if its_kind == kind))

        inspirations = part("inspiration_program")
        history = self._filled(
            "evolution_history",
            previous_attempts=part("previous_attempt"),
            top_programs=part("top_program"),
            inspirations_section=inspirations
            and self._filled("inspirations_section", inspiration_programs=inspirations),
        )
        parent, task = material.parent, _titled("Task", material.description)
        name = "diff_user" if self.config.diff_based_evolution else "full_rewrite_user"
        if name not in self.templates:
            return _joined(
                task,
                f"# Current program, score {evidence.score(parent)}\n"
                + fenced(parent.code, material.suffix),
                _titled("How it did in its latest evaluation", part("metrics")),
                part("artifacts"),
                history,
                f"# Your step\n{self._aim(material)}\n\n{self._format(material, limit)}",
            )
        result, axes = parent.evaluations[-1].result, self.config.database.feature_dimensions
        facts = result.artifacts | result.metrics
        text = self.templates[name].format(
            task=material.description,
            current_program=parent.code,
            language=self._language(material),
            metrics=part("metrics"),
            fitness_score=evidence.score(parent),
            feature_coords=evidence.as_text({each: facts[each] for each in axes if each in facts}),
            feature_dimensions=", ".join(axes) or "None",
            artifacts=part("artifacts"),
            evolution_history=history,
            improvement_areas=self._aim(material),
        )
        return text if "task" in placeholders(self.templates[name]) else _joined(task, text)

    def _language(self, material: Material) -> str:
        return self.config.language or evidence.language(material.suffix)

    def _filled(self, name: str, **parts: str) -> str:
        if name in self.templates:
            return self.templates[name].format_map(parts)
        return _joined(*parts.values())

    def _aim(self, material: Material) -> str:
        return (
            "Change the current program to raise its score; any other is only for comparison."
            + f" {_NEW_TACTICS}" * material.stagnant
            + f" {_TUNED}" * self.config.search.tuning
        )

    def _format(self, material: Material, limit: int) -> str:
        marked = any(markers(material.parent.code))
        return (
            f"{_EDITS if self.config.diff_based_evolution else _REWRITE} "
            + "Only the lines between the EVOLVE-BLOCK markers can change. " * marked
            + f"The program has {len(material.parent.code):,} characters, and may have {limit:,}."
        )


def _titled(title: str, text: str) -> str:
    return text and f"# {title}\n{text}"


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
