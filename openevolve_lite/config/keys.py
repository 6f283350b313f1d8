"""The keys of a config as users write them: in any letter case, misspelt, or OpenEvolve's own."""

import difflib
import hashlib
import json
import typing
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from openevolve_lite.errors import UsageError

_PER_MODEL = """
    allow_all_tools manual_mode max_ai_credits max_budget_usd provider random_seed system_message
"""
# By section, what OpenEvolve 0.4.1 reads and we do not. They are no slips, so get no suggestion.
_UNUSED = {
    "": """
        checkpoint_on_improvement diff_pattern early_stopping_metric enforce_evolve_blocks
        evolution_trace full_rewrite_probability log_dir logger_prefix max_tasks_per_child
    """,
    "llm.": f"evaluator_models {_PER_MODEL}",
    "llm.models.": _PER_MODEL,
    "prompt.": """
        artifact_security_filter code_length_threshold comprehensive_implementation_min_lines
        concise_implementation_max_lines diff_summary_max_line_len diff_summary_max_lines
        evaluator_system_message include_changes_under_chars initial_changes_description
        island_system_messages max_artifact_bytes meta_prompt_weight
        programs_as_changes_description suggest_simplification_after_chars
        system_message_changes_description template_variations use_meta_prompting
        use_template_stochasticity
    """,
    "database.": """
        artifact_retention_days artifact_size_threshold artifacts_base_path cleanup_old_artifacts
        db_path diversity_metric diversity_reference_size embedding_api_base embedding_model
        exploration_ratio in_memory island_initial_programs log_prompts max_snapshot_artifacts
        random_seed
    """,
    "evaluator.": """
        cpu_limit distributed llm_feedback_weight max_artifact_storage max_retries memory_limit_mb
        use_llm_feedback
    """,
}
OPENEVOLVE_ONLY = frozenset(place + key for place, keys in _UNUSED.items() for key in keys.split())
# No slips either: keys of an earlier release, and two that do nothing in OpenEvolve's examples.
_IDLE = {"sandbox.strict", "search.polish_interval", "evaluation", "parallel_evaluations"}
# OpenEvolve has no such sections, so an unknown key in them can only be a slip.
_OURS_ALONE = ("game.", "search.", "sandbox.")

# Finding the likely key takes milliseconds, and a file may have thousands of wrong ones.
MAX_UNKNOWN = 200


def all_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for key in model.model_fields:
        yield prefix + key
        if section := _section(model, key):
            yield from all_keys(section, f"{prefix}{key}.")


def lowered(values: Any, model: type[BaseModel]) -> Any:
    if isinstance(values, list | tuple):
        return [lowered(each, model) for each in values]
    if not isinstance(values, Mapping):
        return values
    result = {}
    for written, value in values.items():
        key = str(written).lower()
        section, field = _section(model, key), model.model_fields.get(key)
        # A key with nothing after it keeps its default, unless null is one of its values.
        if value is not None or not field or type(None) in typing.get_args(field.annotation):
            result[key] = lowered(value, section) if section else value
    return result


def flat(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each value by its key, with a dot between a section's name and a key within it."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def digest(value: object) -> str:
    """A short stand-in for a long value."""
    return "#" + hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def warnings(values: Any, model: type[BaseModel], origin: str) -> list[str]:
    """One for each key that has no effect. Raises UsageError for one that was meant as ours.

    A key that is like none of ours may be for another tool, or for the user's own evaluator.
    """
    unknown = list(dict.fromkeys(_unknown(values, model, "")))
    if len(unknown) > MAX_UNKNOWN:
        raise UsageError(f"{origin} has {len(unknown):,} keys that are not ours. Is it a config?")
    known, texts, slips = sorted(all_keys(model), key=len), [], ""
    for prefix, key in unknown:
        name = prefix + key[:100]
        if name in OPENEVOLVE_ONLY:
            texts.append(f"{origin}: OpenEvolve's key {name} has no effect here.")
            continue
        advice = "" if name in _IDLE else _suggestion(prefix, key[:100], known)
        if advice or (prefix.startswith(_OURS_ALONE) and name not in _IDLE):
            slips += f"\n  {name}:{advice or ' There is no such key.'}"
        else:
            texts.append(f"{origin}: the key {name} has no effect.")
    if slips:
        raise UsageError(f"Unknown keys in {origin}:{slips}")
    return texts


def _section(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    """The model of a key that holds a section, or a list of them."""
    annotation: object = model.model_fields[key].annotation if key in model.model_fields else None
    if typing.get_origin(annotation) is tuple:
        annotation = typing.get_args(annotation)[0]
    if isinstance(annotation, type) and typing.get_origin(annotation) is None:
        return annotation if issubclass(annotation, BaseModel) else None
    return None


def _unknown(values: Any, model: type[BaseModel], prefix: str) -> Iterator[tuple[str, str]]:
    for entry in values if isinstance(values, list) else [values]:
        for key, value in entry.items() if isinstance(entry, dict) else ():
            if section := _section(model, key):
                yield from _unknown(value, section, f"{prefix}{key}.")
            elif key not in (*model.model_fields, *getattr(model, "other_keys", ())):
                yield prefix, key


def _suggestion(prefix: str, key: str, known: list[str]) -> str:
    def closeness(candidate: str) -> float:
        section, _, name = candidate.rpartition(".")
        same_place = 0.05 if section == prefix.rstrip(".") else 0
        return difflib.SequenceMatcher(None, key.rpartition(".")[2], name).ratio() + same_place

    likely = prefix + key if prefix + key in known else max(known, key=closeness)
    if likely == prefix + key:
        return " Write a section's keys on indented lines beneath it, not with a dot."
    return f" Did you mean {likely}?" if closeness(likely) >= 0.8 else ""
