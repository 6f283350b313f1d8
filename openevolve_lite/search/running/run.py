"""A run's folder: create one, branch one, and take one to its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.search import history, initial, store
from openevolve_lite.search.evaluating import grants, sources
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.mutators.llm import templates
from openevolve_lite.search.running import closing
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew, started, versions
from openevolve_lite.search.selection import planner
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.summary import Summary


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
    **facts: object,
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
    path, suffix = Path(config.evaluator.file), config.suffix_for(config.initial_programs[0])
    outputs.claim(folder / f"best_program{suffix}", others=[path, *config.initial_programs])
    with store.creating(folder) as new:
        new.set_facts(
            templates=prompts,
            config=_storable(config),
            evaluator={"source": source, "suffix": suffix, "task": sources.read(path, source).task},
            seeds=[{"name": each.name, "code": each.code} for each in programs],
            versions=versions(),
            state=state.model_dump(mode="json"),
            **facts,
        )


def branch(folder: Path, iteration: int, new_folder: Path) -> None:
    with store.opened(folder) as old:
        state = old.checkpoint(iteration)
        with store.creating(new_folder) as new:
            new.copy_from(old, state)


async def finish(
    folder: Path,
    database: store.Store,
    config: SearchConfig,
    observer: Observer,
    crew: Crew,
    search: bool = True,
) -> Ending:
    """Search until a budget of `config` is spent, and close. It replaces the stored config.

    Without `search`, it only brings the scores up to date, and closes.
    """
    mutator = registry.chosen(config)
    if remark := mutator.remark(config):
        observer.notice(remark)
    # A later resume must not change mutator because a key has appeared or gone.
    config = config.model_copy(update={"mutator": mutator.name})
    database.set_facts(config=_storable(config))
    config = config if search else config.model_copy(update={"max_iterations": 0})
    async with started(folder, database, config, mutator, observer, crew) as loop:
        reason = await loop.run()
        best = loop.planner.population.best
        assert best
        summary = await closing.close(loop.workshop, best, loop.best_program)
        return Ending(reason, history.status(database), summary, loop.best_program)


def _storable(config: SearchConfig) -> dict[str, Any]:
    return config.model_copy(update={"llm": config.llm.storable()}).model_dump(mode="json")
