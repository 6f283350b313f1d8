"""What a model is told. Sections are added in order of worth until the size budget is spent."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.evaluation import EvaluationResult, Record
from openevolve_lite.folding import fold
from openevolve_lite.search.blocks import markers
from openevolve_lite.search.comparison import compare
from openevolve_lite.search.jobs import Packed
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
_NEW_TACTICS = (
    "The score has not risen for a long time, so small adjustments are used up. Name three tactics "
    "that no program above uses, and build the most promising one."
)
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


def system_message(config: SearchConfig) -> str:
    return config.prompt.system_message or SYSTEM


def mutation_prompt(material: Material, config: SearchConfig) -> str:
    parent = material.parent
    opening = [
        f"# Task\n{material.description}" if material.description else "",
        f"# Current program, score {_score(parent):.4f}\n{_fenced(parent.code, material.suffix)}",
    ]
    closing = _request(material, config)
    budget = config.prompt.max_characters - len(system_message(config))
    needed = sum(len(each) + 2 for each in (*opening, closing))
    if needed > budget:
        raise UsageError(
            f"The task and the program alone need {needed:,} characters of prompt. "
            "Raise prompt.max_characters or lower max_code_length."
        )
    room = budget - needed
    for forms in _sections(material, config):
        if section := next((each for each in forms if len(each) + 2 <= room), ""):
            opening.append(section)
            room -= len(section) + 2
    return "\n\n".join(filter(None, [*opening, closing]))


def repair_prompt(code: str, failure: str, material: Material, config: SearchConfig) -> str:
    """Edits in the reply apply to the failed program, which is the only one that it shows.

    Empty if that program does not fit the size budget.
    """
    sections = [
        f"# Current program\n{_fenced(code, material.suffix)}",
        f"# It failed\n{_fenced(failure, '')}",
        f"# Your step\nMend the fault, and keep the idea.\n\n{_format(material, config)}",
    ]
    task = [f"# Task\n{material.description}"] if material.description else []
    choices = ("\n\n".join(each) for each in (task + sections, sections))
    budget = config.prompt.max_characters - len(system_message(config))
    return next((each for each in choices if len(each) <= budget), "")


def _request(material: Material, config: SearchConfig) -> str:
    aim = "Change the current program, the first one above, to raise its score."
    aim += f" {_NEW_TACTICS}" * material.stagnant
    tuned = " Its numbers are tuned automatically, so work on its logic." * config.search.tuning
    return f"# Your step\n{aim}{tuned}\n\n{_format(material, config)}"


def _format(material: Material, config: SearchConfig) -> str:
    marked = any(markers(material.parent.code))
    return (
        f"{_EDITS if config.diff_based_evolution else _REWRITE} "
        + "Only the lines between the EVOLVE-BLOCK markers can change. " * marked
        + f"The program may be up to {config.max_code_length:,} characters long."
    )


def _sections(material: Material, config: SearchConfig) -> Iterator[Sequence[str]]:
    """Each section in its forms, from the fullest to the shortest."""
    parent = material.parent
    result = parent.evaluations[-1].result
    shown = config.prompt.include_artifacts and config.evaluator.enable_artifacts
    facts = result.metrics | (result.artifacts if shown else {})
    # The cases have a section of their own.
    texts = {name: _text(value) for name, value in facts.items() if value != result.cases}
    brief = {name: text for name, text in texts.items() if len(text) < 80 and "\n" not in text}
    listed = "".join(f"\n{name}: {text}" for name, text in brief.items())
    yield [f"# How it did in its latest evaluation{listed}"]
    long = {name: text for name, text in texts.items() if name not in brief}
    for name, text in long.items():
        if len(text) <= _SHORT_ARTIFACT:
            yield [f"## {name}\n{_fenced(text, '')}"]
    if shown and (traced := [each for each in material.records if each.trace]):
        yield [_records(traced, result.traces)]
    for edit in material.edits:
        yield _edit(edit, parent, shown)
    if shown and result.cases:
        yield [_cases(result, material.records, width) for width in (_TRACE_WIDTH, 0)]
    for name, text in long.items():
        if len(text) > _SHORT_ARTIFACT:
            cut = f"{text[: _SHORT_ARTIFACT // 2]}\n...\n{text[-_SHORT_ARTIFACT // 2 :]}"
            yield [f"# Its {name}\n{_fenced(each, '')}" for each in (text, cut)]
    seen = {parent.code, *(edit.child.code for edit in material.edits)}
    for title, programs in (
        ("A specialist, whose strengths you could combine with ours", material.mates[-2:]),
        ("A top program", material.top),
        ("A program that acts differently", material.diverse),
    ):
        for program in programs:
            if program.code not in seen:
                seen.add(program.code)
                text = min(_fenced(program.code, material.suffix), _diff(parent, program), key=len)
                yield [f"# {title}: {_comparison(program, parent)}\n{text}"]


def _records(records: Sequence[Record], traces: dict[str, str]) -> str:
    lines = [
        "# Where points remain",
        "A sample of the cases on which some other program has scored more, and how it did so. "
        "Where a case is random, its record is partly luck.",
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


def _edit(edit: Edit, parent: Packed, with_traces: bool) -> list[str]:
    if edit.error:
        heading = f"# An earlier edit of this program failed\n{edit.error}"
    else:
        heading = f"# An earlier edit of this program: {_comparison(edit.child, parent)}"
        traces = edit.child.evaluations[-1].result.traces if with_traces else {}
        for loss in compare(edit.child, parent).changes[::-1][:_LOSSES_TRACED]:
            if loss.by < 0 and loss.case in traces:
                heading += f"\nIts trace on {loss.case}: {fold(traces[loss.case])}"
    return [f"{heading}\n{_diff(parent, edit.child)}".rstrip(), heading]


def _comparison(program: Packed, parent: Packed) -> str:
    found = compare(program, parent)
    text = f"score {found.after - found.before:+.4f} against the current one"
    for word, sign in (("Better", 1), ("Worse", -1)):
        if moved := [each for each in found.changes[::sign] if sign * each.by > 0]:
            listed = "; ".join(f"{each.case} {each.by:+.3g}" for each in moved[:_CASES_SHOWN])
            text += f"\n{word} on {len(moved)}: {listed}"
    return text


def _score(program: Packed) -> float:
    return fmean(each.score for each in program.evaluations)


def _diff(parent: Packed, other: Packed) -> str:
    if not other.code:
        return ""
    lines = difflib.unified_diff(
        parent.code.splitlines(), other.code.splitlines(), n=1, lineterm=""
    )
    return _fenced("\n".join(list(lines)[2:]), ".diff")


def _fenced(text: str, suffix: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{'python' if suffix == '.py' else suffix[1:]}\n{text.rstrip()}\n{fence}"


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name} = {_text(item)}" for name, item in value.items())
    return f"{value:.4g}" if isinstance(value, float) else str(value)
