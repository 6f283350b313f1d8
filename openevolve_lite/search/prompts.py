"""What a model is told. Sections are added in order of worth until the size budget is spent."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.evaluation import Record
from openevolve_lite.folding import fold
from openevolve_lite.search.jobs import Packed
from openevolve_lite.search.settings import SearchConfig

SYSTEM = (
    "You improve a program, one step at a time, so that it scores higher. "
    "Study how it did, choose one promising change, and make it correctly."
)
_EDITS = """Say briefly what you will change and why. Then give one or more edits in this form:

<<<<<<< SEARCH
lines copied from the current program, enough to be found only once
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
    for section in _sections(material, config):
        if len(section) + 2 <= room:
            opening.append(section)
            room -= len(section) + 2
    return "\n\n".join(filter(None, [*opening, closing]))


def repair_prompt(code: str, error: str, material: Material, config: SearchConfig) -> str:
    """Edits in the reply apply to the failed program, which is the only one that it shows."""
    failure = f"# It failed\n{_fenced(error, '')}\nMend the fault, and keep the idea."
    sections = [f"# Current program\n{_fenced(code, material.suffix)}", failure, _format(config)]
    task = f"# Task\n{material.description}"
    size = len(system_message(config)) + sum(len(each) + 2 for each in (task, *sections))
    fits = material.description and size <= config.prompt.max_characters
    return "\n\n".join([task, *sections] if fits else sections)


def _request(material: Material, config: SearchConfig) -> str:
    aim = _NEW_TACTICS if material.stagnant else "Change the current program to raise its score."
    tuned = " Its numbers are tuned automatically, so work on its logic." * config.search.tuning
    return f"# Your step\n{aim}{tuned}\n\n{_format(config)}"


def _format(config: SearchConfig) -> str:
    return (
        f"{_EDITS if config.diff_based_evolution else _REWRITE} If the program has "
        "EVOLVE-BLOCK markers, only the lines between them can change. "
        f"It may be {config.max_code_length:,} characters long."
    )


def _sections(material: Material, config: SearchConfig) -> Iterator[str]:
    parent, suffix = material.parent, material.suffix
    result = parent.evaluations[-1].result
    shown = config.prompt.include_artifacts and config.evaluator.enable_artifacts
    facts = result.metrics | (result.artifacts if shown else {})
    brief = {name: value for name, value in facts.items() if len(_text(value)) < 80}
    yield "# How it did in its latest evaluation\n" + "\n".join(
        f"{name}: {_text(value)}" for name, value in brief.items()
    )
    long = [f"## {name}\n{_text(value)}" for name, value in facts.items() if name not in brief]
    yield from (each for each in long if len(each) < 2500)
    if shown and material.records:
        yield _records(material.records, result.traces)
    for edit in material.edits:
        verdict = f"failed with {edit.error}" if edit.error else _comparison(edit.child, parent)
        yield f"# An earlier edit of this program: {verdict}\n{_diff(parent, edit.child)}"
    yield from (each for each in long if len(each) >= 2500)
    seen = {parent.code, *(edit.child.code for edit in material.edits)}
    for title, programs in (
        ("A specialist, whose strengths you could combine with ours", material.mates[-2:]),
        ("A top program", material.top),
        ("A program that acts differently", material.diverse),
    ):
        for program in programs:
            if program.code not in seen:
                seen.add(program.code)
                text = min(_fenced(program.code, suffix), _diff(parent, program), key=len)
                yield f"# {title}: {_comparison(program, parent)}\n{text}"


def _records(records: Sequence[Record], traces: dict[str, str]) -> str:
    lines = [
        "# Where points remain",
        "The best that any program has scored on each case, and how far we are below it. "
        "Where a case is random, its record is partly luck.",
    ]
    for record in sorted(records, key=lambda each: (not each.trace, -each.gap)):
        lines.append(f"{record.case}: best {record.score:.2f}, gap {record.gap:.2f}")
        if record.trace:
            lines.append(
                f"  ours: {fold(traces.get(record.case, ''))}\n  best: {fold(record.trace)}"
            )
    return "\n".join(lines)


def _comparison(program: Packed, parent: Packed) -> str:
    theirs = {each.round: each for each in parent.evaluations}
    pairs = [(each, theirs[each.round]) for each in program.evaluations if each.round in theirs]
    pairs = pairs or [(program.evaluations[-1], parent.evaluations[-1])]
    changes = {
        case: fmean(
            new.result.cases.get(case, 0) - old.result.cases.get(case, 0) for new, old in pairs
        )
        for case in pairs[-1][0].result.cases
    }
    text = (
        f"score {fmean(new.score - old.score for new, old in pairs):+.4f} against the current one"
    )
    for word, sign in (("Better", 1), ("Worse", -1)):
        moved = sorted((-sign * by, case) for case, by in changes.items() if sign * by >= 0.005)
        if moved:
            listed = "; ".join(f"{case} {changes[case]:+.2f}" for _, case in moved[:_CASES_SHOWN])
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
