"""A run's folder: create one, branch one, and take one to its end."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text
from openevolve_lite.search import history, initial, store
from openevolve_lite.search.evaluating import grants
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.mutators.llm import templates
from openevolve_lite.search.running import closing
from openevolve_lite.search.running.observer import Observer, RunProgress
from openevolve_lite.search.running.start import Crew, started
from openevolve_lite.search.selection import planner
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.summary import Summary

__all__ = ["Crew", "Ending", "Observer", "RunProgress", "branch", "create", "finish"]


@dataclass(frozen=True)
class Ending:
    reason: str
    status: history.Status
    summary: Summary
    best_program: Path


def create(
    folder: Path,
    config: SearchConfig,
    programs: Sequence[InitialProgram] = (),
    source: str | None = None,
) -> None:
    """`programs` and `source` take the place of the config's initial programs and evaluator."""
    if not config.initial_programs or not config.evaluator.file:
        raise UsageError("Give PROGRAM and EVALUATOR, or set initial_programs and evaluator.file.")
    programs = programs or initial.read(config)
    source = read_text(Path(config.evaluator.file)) if source is None else source
    grants.refuse_keys(config, config.evaluator.file, source)
    for each in programs:
        grants.refuse_keys(config, f"The program {each.name}", each.code)
    prompts = templates.read(config.prompt)
    state = planner.first_state(config, [each.island for each in programs])
    with store.creating(folder) as new:
        new.set_facts(
            templates=prompts,
            config=_storable(config),
            evaluator={"source": source, "suffix": config.suffix_for(config.initial_programs[0])},
            seeds=[{"name": each.name, "code": each.code} for each in programs],
            versions=_versions(),
            state=state.model_dump(mode="json"),
        )


def branch(folder: Path, iteration: int, new_folder: Path) -> None:
    with store.opened(folder) as old:
        state = old.checkpoint(iteration)
        with store.creating(new_folder) as new:
            new.copy_from(old, state)


async def finish(
    folder: Path, database: store.Store, config: SearchConfig, observer: Observer, crew: Crew
) -> Ending:
    """Search until a budget of `config` is spent, and close. It replaces the stored config."""
    mutator = registry.chosen(config)
    for text in filter(
        None, [*_version_changes(database.fact("versions")), mutator.remark(config)]
    ):
        observer.notice(text)
    # A later resume must not change mutator because a key has appeared or gone.
    config = config.model_copy(update={"mutator": mutator.name})
    database.set_facts(config=_storable(config))
    async with started(folder, database, config, mutator, observer, crew) as loop:
        reason = await loop.run()
        summary = await closing.close(loop.workshop, loop.planner.population, loop.best_program)
        return Ending(reason, history.status(database), summary, loop.best_program)


def _storable(config: SearchConfig) -> dict[str, Any]:
    return config.model_copy(update={"llm": config.llm.storable()}).model_dump(mode="json")


def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("openevolve-lite", "axelrod", "numpy")}
    return packages | {"python": platform.python_version()}


def _version_changes(stored: dict[str, str]) -> Sequence[str]:
    return [
        f"This run began with {name} {stored[name]} and goes on with {version}."
        for name, version in _versions().items()
        if stored.get(name, version) != version
    ]
