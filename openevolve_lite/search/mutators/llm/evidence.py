"""What a prompt can show about a parent and its relatives, as sections in order of worth."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from openevolve_lite.evaluation import EvaluationResult, Record
from openevolve_lite.folding import fold
from openevolve_lite.search.mutators.llm.comparison import compare
from openevolve_lite.search.running.jobs import Packed

_CASES_SHOWN = 8
_LOSSES_TRACED = 2
_TRACE_WIDTH = 70
_SHORT_ARTIFACT = 2500


@dataclass(frozen=True)
class Edit:
    """An earlier child of the parent."""

    child: Packed
    error: str | None


@dataclass(frozen=True)
class Material:
    description: str
    suffix: str
    parent: Packed
    mates: Sequence[Packed] = ()
    top: Sequence[Packed] = ()
    diverse: Sequence[Packed] = ()
    edits: Sequence[Edit] = ()
    records: Sequence[Record] = ()
    stagnant: bool = False


@dataclass(frozen=True)
class Section:
    # Named as OpenEvolve names the placeholder or the template that stands for it.
    kind: str
    # From the fullest to the shortest.
    forms: Sequence[str]
    # For that template's own placeholders.
    values: Mapping[str, str] = field(default_factory=dict)


def sections(material: Material, with_artifacts: bool) -> Iterator[Section]:
    result = material.parent.evaluations[-1].result
    metrics, long = _brief_and_long(result.metrics)
    # The cases have a section of their own.
    others = {name: each for name, each in result.artifacts.items() if each != result.cases}
    artifacts, long_artifacts = _brief_and_long(others if with_artifacts else {})
    long |= long_artifacts
    yield Section("metrics", [metrics])
    yield Section("artifacts", [artifacts])
    for name, text in long.items():
        if len(text) <= _SHORT_ARTIFACT:
            yield Section("artifacts", [f"# Its {name}\n{fenced(text, '')}"])
    if with_artifacts and (traced := [each for each in material.records if each.trace]):
        yield Section("artifacts", [_records(traced, result.traces)])
    for number, edit in enumerate(material.edits, 1):
        yield _edit(number, edit, material.parent, with_artifacts)
    if with_artifacts and result.cases:
        tables = [_cases(result, material.records, width) for width in (_TRACE_WIDTH, 0)]
        yield Section("artifacts", tables)
    for name, text in long.items():
        if len(text) > _SHORT_ARTIFACT:
            cut = f"{text[: _SHORT_ARTIFACT // 2]}\n...\n{text[-_SHORT_ARTIFACT // 2 :]}"
            yield Section(
                "artifacts", [f"# Its {name}\n{fenced(each, '')}" for each in (text, cut)]
            )
    yield from _programs(material)


def _brief_and_long(facts: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
    texts = {name: as_text(value) for name, value in facts.items()}
    long = {name: text for name, text in texts.items() if len(text) >= 80 or "\n" in text}
    return "\n".join(f"{name}: {text}" for name, text in texts.items() if name not in long), long


def _records(records: Sequence[Record], traces: dict[str, str]) -> str:
    lines = [
        "# Where points remain",
        "A sample of the cases on which some other program has scored more, and how it did so. "
        "A record is that program's whole run from the start, so it may rest on an early choice "
        "that costs points on other cases. Where a case is random, its record is partly luck.",
    ]
    for record in sorted(records, key=lambda each: -each.gap):
        lines += [
            f"{record.case}: best {record.score:.2f}, gap {record.gap:.2f}",
            f"  ours: {fold(traces.get(record.case, ''))}",
            f"  best: {fold(record.trace)}",
        ]
    return "\n".join(lines)


def _cases(result: EvaluationResult, records: Sequence[Record], width: int) -> str:
    """Sorted by trace, so that cases which look alike at first stand together."""
    best = {
        each.case: f" [best {each.score:.2f}]"
        for each in records
        if each.score - result.cases.get(each.case, each.score) >= 0.005
    }
    groups = defaultdict(list)
    for case, score in result.cases.items():
        trace = result.traces.get(case, "").partition("\n")[0] if width else ""
        groups[trace, round(score, 3)].append(case + best.get(case, ""))
    traced = any(trace for trace, _ in groups)
    lines = [
        "# Every case",
        f"A line has a score, {'its trace, ' * traced}and the cases that ended so. "
        + "Neighbours began alike. " * traced
        + "In brackets is the best that any program has scored on a case." * bool(best),
    ]
    for (trace, score), cases in sorted(groups.items()):
        count = f"{len(cases)} cases: " * (len(cases) > 3)
        parts = [f"{score:g}", fold(trace, width), count + "; ".join(cases)]
        lines.append(" | ".join(filter(None, parts)))
    return "\n".join(lines)


def _edit(number: int, edit: Edit, parent: Packed, with_traces: bool) -> Section:
    outcome = f"it failed with {edit.error}" if edit.error else _comparison(edit.child, parent)
    if with_traces and not edit.error:
        traces = edit.child.evaluations[-1].result.traces
        for loss in compare(edit.child, parent).changes[::-1][:_LOSSES_TRACED]:
            if loss.by < 0 and loss.case in traces:
                outcome += f"\nIts trace on {loss.case}: {fold(traces[loss.case])}"
    heading, changes = f"# An earlier edit of this program: {outcome}", _diff(parent, edit.child)
    values = {
        "attempt_number": str(number),
        "changes": f"\n{changes}" if changes else "none",
        "performance": "none" if edit.error else score(edit.child),
        "outcome": outcome,
    }
    return Section("previous_attempt", [f"{heading}\n{changes}".rstrip(), heading], values)


def _programs(material: Material) -> Iterator[Section]:
    parent, number = material.parent, 0
    seen = {parent.code, *(edit.child.code for edit in material.edits)}
    for kind, title, programs in (
        ("inspiration_program", "A specialist to combine with ours", material.mates[-2:]),
        ("top_program", "A top program", material.top),
        ("inspiration_program", "A program that acts differently", material.diverse),
    ):
        for program in programs:
            if program.code in seen:
                continue
            seen.add(program.code)
            number += 1
            features = _comparison(program, parent)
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
            yield Section(kind, [f"# {title}: {features}\n{text}"], values)


def _comparison(program: Packed, parent: Packed) -> str:
    found = compare(program, parent)
    text = f"score {found.after - found.before:+.4f} against the current one"
    for word, sign in (("Better", 1), ("Worse", -1)):
        if moved := [each for each in found.changes[::sign] if sign * each.by > 0]:
            listed = "; ".join(f"{each.case} {each.by:+.3g}" for each in moved[:_CASES_SHOWN])
            text += f"\n{word} on {len(moved)}: {listed}"
    return text


def score(program: Packed) -> str:
    return f"{fmean(each.score for each in program.evaluations):.4f}"


def language(suffix: str) -> str:
    return "python" if suffix == ".py" else suffix[1:]


def _diff(parent: Packed, other: Packed) -> str:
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
