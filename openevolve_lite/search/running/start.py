"""Makes a run ready for work: its evaluator on the workers, its population, and its loop."""

import asyncio
import os
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from openevolve_lite import sandbox
from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.search import history
from openevolve_lite.search.evaluating import jobs, sources
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators.llm import templates
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.running import rescoring
from openevolve_lite.search.running.loop import Loop
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.selection.planner import Planner
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.store import Store
from openevolve_lite.search.workshop import Workshop
from openevolve_lite.workers import Pool, open_pool


@dataclass(frozen=True)
class Crew:
    """Who does the work: a pool that is open already, a cluster, or so many local processes."""

    workers: int | None = None
    scheduler: str | None = None
    pool: Pool | None = None


@asynccontextmanager
async def started(
    folder: Path,
    store: Store,
    config: SearchConfig,
    mutator: type[Mutator],
    observer: Observer,
    crew: Crew,
) -> AsyncIterator[Loop]:
    gaps = sandbox.check(config.sandbox)
    for text in gaps:
        observer.notice(text)
    if mutator.pace(config).fits_trials and not crew.scheduler:
        sandbox.require(config.sandbox)  # Before any reply is paid for.
    _refresh_templates(store, config, observer)
    stored, path = store.fact("evaluator"), Path(config.evaluator.file or "")
    source = _source(store, config)
    evaluator = Evaluator.of(config, source, stored["suffix"], observer.notice)
    best_program = folder / f"best_program{evaluator.suffix}"
    outputs.claim(best_program, others=[path])
    size = crew.workers or min(config.evaluator.parallel_evaluations, os.cpu_count() or 1)
    # An open pool's workers lack the variables that this evaluator is granted.
    lent = None if evaluator.grants.env else crew.pool
    with (
        nullcontext(lent) if lent else open_pool(size, crew.scheduler, evaluator.grants.env) as pool
    ):
        programs = [each["code"] for each in store.fact("seeds")]
        # One for each worker, or the others would begin to load only when the first is done.
        surveys = [pool.submit(jobs.survey, evaluator, programs) for _ in range(pool.size)]
        population = history.load_population(store, config)
        basis = _basis(config, source)
        survey = await asyncio.wrap_future(surveys[0])
        workshop = Workshop(
            config, store, population.state, evaluator, survey, pool, observer.notice
        )
        planner = Planner(config, population, mutator.pace(config), survey)
        await rescoring.keep_scores_current(workshop, planner, basis)
        store.set_facts(
            evaluator=stored | {"source": source, "task": sources.read(path, source).task},
            versions=versions(),
            sandbox_gaps=list(dict.fromkeys([*(store.fact("sandbox_gaps") or ()), *gaps])),
        )
        yield Loop(workshop, planner, mutator, observer, best_program)


def is_current(store: Store, config: SearchConfig) -> bool:
    """Whether nothing on which the run's scores rest has changed. See `rescoring`."""
    return store.state().basis == _basis(config, _source(store, config))


def _source(store: Store, config: SearchConfig) -> str:
    """The evaluator as it is now, so that it can be mended, or else the stored copy."""
    path = Path(config.evaluator.file or "")
    return read_text(path) if path.is_file() else str(store.fact("evaluator")["source"])


def _basis(config: SearchConfig, source: str) -> dict[str, str]:
    path = Path(config.evaluator.file or "")
    return sources.basis(path, source, config.sandbox.read, config.sandbox.write)


def versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("openevolve-lite", "axelrod", "numpy")}
    return packages | {"python": platform.python_version()}


def _refresh_templates(store: Store, config: SearchConfig, observer: Observer) -> None:
    if (found := templates.read(config.prompt)) is not None:
        store.set_facts(templates=found)
    else:
        instead = "stored templates" if store.fact("templates") else "default prompt"
        observer.notice(
            f"prompt.template_dir {config.prompt.template_dir} is no folder. Using the {instead}."
        )
