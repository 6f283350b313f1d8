"""OpenEvolve's prompt templates: the text files in `prompt.template_dir`."""

from collections.abc import Mapping
from pathlib import Path
from string import Formatter

from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.search.mutators.llm.settings import PromptSettings

Templates = Mapping[str, str]

_USER = (
    "task current_program language metrics fitness_score feature_coords feature_dimensions "
    "artifacts evolution_history improvement_areas"
)
_PROGRAM = "program_number score language program_snippet"
_PLACEHOLDERS = {
    "diff_user": _USER,
    "full_rewrite_user": _USER,
    "evolution_history": "previous_attempts top_programs inspirations_section",
    "previous_attempt": "attempt_number changes performance outcome",
    "top_program": f"{_PROGRAM} key_features",
    "inspirations_section": "inspiration_programs",
    "inspiration_program": f"{_PROGRAM} program_type unique_features",
}


def read(settings: PromptSettings) -> Templates | None:
    """By name, the templates that we use. None if the folder is missing."""
    if not settings.template_dir:
        return {}
    folder = Path(settings.template_dir)
    if not folder.is_dir():
        return None
    files = {path.name.lower(): path for path in sorted(folder.glob("*"))}
    found = {}
    for name, allowed in _PLACEHOLDERS.items():
        if path := files.get(f"{name}.txt"):
            found[name] = read_text(path)
            _check(path, found[name], allowed.split())
    # The setting is the message itself, unless it names a template.
    if path := files.get(f"{settings.system_message or 'system_message'}.txt".lower()):
        found["system_message"] = read_text(path)
    return found


def placeholders(template: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(template) if name is not None]


def _check(path: Path, template: str, allowed: list[str]) -> None:
    advice = f"It may use {', '.join(f'{{{each}}}' for each in allowed)}; write {{{{ for a brace."
    try:
        if unknown := [name for name in placeholders(template) if name not in allowed]:
            raise UsageError(f"{path} has the unknown placeholder {{{unknown[0]}}}. {advice}")
        template.format_map(dict.fromkeys(allowed, ""))
    except (ValueError, LookupError) as error:
        raise UsageError(f"{path} is not a valid template: {error}. {advice}") from error
