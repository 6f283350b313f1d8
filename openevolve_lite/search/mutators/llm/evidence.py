"""What a prompt can show about a parent and its relatives, as sections in order of worth."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from openevolve_lite.evaluation import EvaluationResult, Record
from openevolve_lite.programs.folding import fold
from openevolve_lite.search.mutators import tokens
from openevolve_lite.search.mutators.llm.comparison import compare
from openevolve_lite.search.mutators.llm.ideas import earnings, memory
from openevolve_lite.search.mutators.llm.material import EarlierEdit, Material
from openevolve_lite.search.mutators.llm.names import Mask
from openevolve_lite.search.selection.programs import Program

_CASES_SHOWN = 3
_TRACE_WIDTH = 70
_SHORT_FACT = 80
_SHORT_ARTIFACT = 2500


@dataclass(frozen=True)
class Exhibit:
    """A section of a prompt."""

    # Named as OpenEvolve names the placeholder or the template that stands for it.
    kind: str
    # From the fullest to the shortest.
    forms: Sequence[str]
    # For that template's own placeholders.
    values: Mapping[str, str] = field(default_factory=dict)


def exhibits(material: Material, with_artifacts: bool, with_edits: bool) -> Iterator[Exhibit]:
    result, mask = material.parent.evaluations[-1].result, material.mask
    metrics, long = _short_and_long(result.metrics, mask)
    artifacts, long_artifacts = _short_and_long(
        _artifacts(material) if with_artifacts else {}, mask
    )
    long |= long_artifacts
    yield Exhibit("metrics", [metrics])
    yield Exhibit("artifacts", [artifacts])
    yield Exhibit("artifacts", [_own_statistics(material)])
    # A reader that remembers nothing would otherwise try the same idea again.
    yield Exhibit("ideas", list(memory(material.ideas, material.ancestors, mask)))
    for text in material.advice:
        # Indented lines are examples, which can go if room is short.
        # They name cases; the other lines may quote the model's own code.
        lines = [(mask.labelled if it[:1] == " " else mask.text)(it) for it in text.split("\n")]
        brief = [line for line in lines if not line.startswith(" ")]
        yield Exhibit("artifacts", ["\n".join(lines), "\n".join(brief)])
    for name, text in long.items():
        if len(text) <= _SHORT_ARTIFACT:
            yield Exhibit("artifacts", [f"# Its {name}\n{fenced(text, '')}"])
    with_cases = with_artifacts and not material.advice
    if with_cases and (traced := [each for each in material.records if each.trace]):
        yield Exhibit("artifacts", [_records(traced, result.traces, mask)])
    for number, edit in enumerate(material.edits if with_edits else (), 1):
        yield _edit(number, edit, material)
    if with_cases and result.cases:
        yield Exhibit("artifacts", [_cases(result, width, mask) for width in (_TRACE_WIDTH, 0)])
    for name, text in long.items():
        if len(text) > _SHORT_ARTIFACT:
            cut = f"{text[: _SHORT_ARTIFACT // 2]}\n...\n{text[-_SHORT_ARTIFACT // 2 :]}"
            yield Exhibit(
                "artifacts", [f"# Its {name}\n{fenced(each, '')}" for each in (text, cut)]
            )
    # Where rules are fitted, the engine borrows from other programs by itself.
    if with_edits or not material.invitation:
        yield from _programs(material)


def _own_statistics(material: Material) -> str:
    """What they earned in the latest fit among the parent's ancestors."""
    fits = [it.note for it in material.ideas if it.note.worths and it.step in material.ancestors]
    worths = fits[-1].worths if fits else {}
    if not (
        held := {name: it for name, it in worths.items() if it and name in material.parent.code}
    ):
        return ""
    return (
        "# The program's own statistics\nWhat the score falls by when the rules that need one are "
        f"knocked out: {material.mask.text(earnings(held))}."
    )


def _artifacts(material: Material) -> dict[str, Any]:
    """Without those that list cases, where the cases' own table or the advice says it better."""
    result = material.parent.evaluations[-1].result
    naming = Mask(result.cases if material.advice else ())
    lists = {
        name
        for name, each in result.artifacts.items()
        if each in (result.cases, []) or naming.text(as_text(each)) != as_text(each)
    }
    # `worst_matches [generated]` goes with `worst_matches`.
    return {
        name: each
        for name, each in result.artifacts.items()
        if lists.isdisjoint((name, name.partition(" [")[0]))
    }


def _short_and_long(facts: Mapping[str, Any], mask: Mask) -> tuple[str, dict[str, str]]:
    texts = {mask.labelled(name): mask.labelled(as_text(value)) for name, value in facts.items()}
    long = {name: text for name, text in texts.items() if len(text) >= _SHORT_FACT or "\n" in text}
    return "\n".join(f"{name}: {text}" for name, text in texts.items() if name not in long), long


def _records(records: Sequence[Record], traces: dict[str, str], mask: Mask) -> str:
    lines = [
        "# Where points remain",
        "A sample of the cases on which some other program has scored more, and how it did so. "
        "Where a case is random, its record is partly luck.",
    ]
    for record in sorted(records, key=lambda each: -each.gap):
        lines += [
            f"{mask.label(record.case)}: best {record.score:.2f}, gap {record.gap:.2f}",
            mask.labelled(f"  ours: {fold(traces.get(record.case, ''))}"),
            mask.labelled(f"  best: {fold(record.trace)}"),
        ]
    return "\n".join(lines)


def _cases(result: EvaluationResult, width: int, mask: Mask) -> str:
    """Sorted by trace, so that cases which look alike at first stand together."""
    groups = defaultdict(list)
    for case, score in result.cases.items():
        trace = result.traces.get(case, "").partition("\n")[0] if width else ""
        groups[trace, round(score, 3)].append(mask.label(case))
    traced = any(trace for trace, _ in groups)
    lines = [
        f"# Every case\nA line has a score, {'its trace, ' * traced}and the cases that ended so."
    ]
    for (trace, score), cases in sorted(groups.items()):
        parts = [f"{score:g}", mask.labelled(fold(trace, width)), "; ".join(sorted(cases))]
        lines.append(" | ".join(filter(None, parts)))
    return "\n".join(lines)


def _edit(number: int, edit: EarlierEdit, material: Material) -> Exhibit:
    failure = edit.error and f"it failed with {material.mask.text(edit.error)}"
    outcome = failure or _comparison(edit.child, material)
    heading = f"# An earlier edit of this program: {outcome}"
    changes = _diff(material.parent, edit.child)
    values = {
        "attempt_number": str(number),
        "changes": f"\n{changes}" if changes else "none",
        "performance": "none" if edit.error else score(edit.child),
        "outcome": outcome,
    }
    return Exhibit("previous_attempt", [f"{heading}\n{changes}".rstrip(), heading], values)


def _programs(material: Material) -> Iterator[Exhibit]:
    """Other programs, but no ancestor, and no twin: one that the tuner made of another here.

    Beside advice room is short, and all that differ only in their numbers count as twins. A
    reply's child is then left to the memory of ideas.
    """

    def shape(program: Program) -> str:
        return tokens.shape(program.code, material.suffix) or program.code

    parent, number = material.parent, 0
    seen = {shape(parent), *(shape(edit.child) for edit in material.edits if not edit.error)}
    left_out = material.ancestors | {each.step for each in material.ideas if material.advice}
    for kind, title, programs in (
        ("inspiration_program", "A specialist to combine with ours", material.mates),
        ("top_program", "A top program", material.top),
        ("inspiration_program", "A program that acts differently", material.diverse),
    ):
        for program in programs:
            may_be_twin = material.advice or material.tuned & {program.id, parent.id}
            if program.id in left_out or (may_be_twin and shape(program) in seen):
                continue
            seen.add(shape(program))
            number += 1
            features = _comparison(program, material)
            text = min(fenced(program.code, material.suffix), _diff(parent, program), key=len)
            values = {
                "program_number": str(number),
                "score": score(program),
                "language": language(material.suffix),
                "program_snippet": program.code,
                "program_type": title,
                "key_features": features,
                "unique_features": features,
            }
            yield Exhibit(kind, [f"# {title}: {features}\n{text}"], values)


def _comparison(program: Program, material: Material) -> str:
    found = compare(program, material.parent)
    text = f"score {found.gain:+.4f} against the current one"
    for word, sign in (("Better", 1), ("Worse", -1)):
        if moved := [each for each in found.changes[::sign] if sign * each.by > 0]:
            listed = "; ".join(
                f"{material.mask.label(each.case)}{' (random)' * each.random} {each.by:+.3g}"
                for each in moved[:_CASES_SHOWN]
            )
            text += f"\n{word} on {len(moved)}: {listed}"
    return text


def score(program: Program) -> str:
    return f"{fmean(each.score for each in program.evaluations):.4f}"


def language(suffix: str) -> str:
    return "python" if suffix == ".py" else suffix[1:]


def _diff(parent: Program, other: Program) -> str:
    if not other.code:
        return ""
    lines = difflib.unified_diff(
        parent.code.splitlines(), other.code.splitlines(), n=1, lineterm=""
    )
    return fenced("\n".join(list(lines)[2:]), ".diff")


def fenced(text: str, suffix: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language(suffix)}\n{text.rstrip()}\n{fence}"


def as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name} = {as_text(item)}" for name, item in value.items())
    return f"{value:.4g}" if isinstance(value, float) else str(value)
