"""What a confined evaluator may read: its project and the config's grants, without any key."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox.host.keys import KeySearch, is_secret_name
from openevolve_lite.sandbox.system.paths import entries, without
from openevolve_lite.search.settings import SearchConfig

# Local servers take dummies such as "ollama", which any file may mention.
_SHORTEST_KEY = 12
_NAMED = 5


@dataclass(frozen=True)
class Grants:
    read: tuple[str, ...] = ()
    # Folders whose names it may list, although some entries are closed.
    browse: tuple[str, ...] = ()
    # Files that may hold a key.
    withheld: tuple[str, ...] = ()
    env: tuple[str, ...] = ()


def variables(config: SearchConfig, notice: Callable[[str], None]) -> tuple[str, ...]:
    """The names in `sandbox.env`, but for those that hold a key."""
    keys, reserved = _keys(config), config.llm.key_variables
    allowed = []
    for name in config.sandbox.env:
        if name in reserved or any(key in os.fsencode(os.environ.get(name, "")) for key in keys):
            notice(f"sandbox.env lists {name}, which is withheld: no candidate gets a model's key.")
        else:
            allowed.append(name)
    return tuple(allowed)


def refuse_keys(config: SearchConfig, name: object, text: str) -> None:
    if any(key in text.encode(errors="replace") for key in _keys(config)):
        raise UsageError(
            f"{name} holds the model's key, which would reach the candidates and the run's "
            "folder. Take it out."
        )


def for_evaluator(config: SearchConfig, notice: Callable[[str], None]) -> Grants:
    project = Path(config.evaluator.file or "").absolute().parent.resolve()
    asked = [Path(each).resolve() for each in config.sandbox.read]
    writable = [Path(each).resolve() for each in config.sandbox.write]
    search = KeySearch(_keys(config, [name for name in os.environ if name.endswith("_API_KEY")]))
    for path in (*asked, *writable):
        if not path.exists():
            notice(f"{path} does not exist, so sandbox.read or sandbox.write cannot grant it.")
        elif not search.grant(path):
            notice(f"{path} is granted, and so large that only the usual places for keys are shut.")
    for secret in sorted(search.secrets):
        if config.sandbox.enabled and any(map(secret.is_relative_to, writable)):
            raise UsageError(
                f"sandbox.write would open {secret} to the candidates, and it may hold a key. "
                "Move it, or grant a folder without it."
            )
    read = without(asked, search.secrets | search.skipped)
    # The project may be a home folder, whose dot files are where other programs keep their keys.
    # It is granted entry by entry, so that a key file that is put there later stays closed too.
    parts = [
        each
        for each in entries(project)
        if not each.name.startswith(".") and not any(map(each.is_relative_to, asked + writable))
    ]
    search.project(parts)
    if search.too_large and config.sandbox.enabled:
        names = sorted(each.name for each in search.too_large)
        notice(
            "Too large to search for keys, and so closed to the evaluator: "
            f"{', '.join(names[:_NAMED])}{' and more' * (len(names) > _NAMED)}. "
            "List in sandbox.read what it needs of that."
        )
    read += without(parts, search.secrets | search.skipped | search.too_large)
    hidden = [each for each in entries(project) if is_secret_name(each.name)]
    return Grants(
        read=tuple(map(str, read)),
        browse=tuple(map(str, (project, *asked))),
        withheld=tuple(sorted(map(str, {*search.secrets, *hidden}))),
        env=variables(config, notice),
    )


def _keys(config: SearchConfig, others: Sequence[str] = ()) -> list[bytes]:
    """The model's keys, and those in these other variables."""
    found = [*config.llm.secrets, *(os.environ[name].strip() for name in others)]
    return [os.fsencode(key) for key in found if len(key) >= _SHORTEST_KEY]
