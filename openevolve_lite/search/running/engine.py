"""A run that is open for work: its workers, its population and its planner, wired together."""

import asyncio
import dataclasses
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from openevolve_lite import sandbox
from openevolve_lite.files import read_text, write_text
from openevolve_lite.search import history
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.mutators.llm import templates
from openevolve_lite.search.running import jobs, loop
from openevolve_lite.search.running.performer import Model, Performer
from openevolve_lite.search.selection import planner
from openevolve_lite.search.selection.archive import BUILT_IN_AXES
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.search.store import Store
from openevolve_lite.workers import open_pool


class Observer:
    """Hears how a run goes. This one ignores it all."""

    def notice(self, text: str) -> None: ...

    def began(self, failures: int) -> None:
        """With the number of failed steps that the run already has."""

    def committed(self, plan: Plan, outcome: Outcome, population: Population) -> None: ...


@dataclasses.dataclass(frozen=True)
class Engine:
    performer: Performer
    planner: planner.Planner
    population: Population
    observer: Observer
    # Whether the evaluator takes a seed.
    seeded: bool
    best_program: Path

    async def evolve(self) -> str:
        """Run until a budget is spent, and say which."""
        written = None
        said: set[str] = set()

        def committed(plan: Plan, outcome: Outcome) -> None:
            nonlocal written
            if (best := self.population.best) and best is not written:
                write_text(self.best_program, best.code)
                written = best
            if plan.kind == "seed":
                for text in _remarks(outcome, self.performer.config):
                    if text not in said:
                        said.add(text)
                        self.observer.notice(text)
            self.observer.committed(plan, outcome, self.population)

        self.observer.began(sum(history.tally(self.performer.store, "error_kind").values()))
        return await loop.evolve(self.performer, self.planner, self.population, committed)


@asynccontextmanager
async def started(
    folder: Path,
    database: Store,
    config: SearchConfig,
    observer: Observer,
    model: Model | None,
    workers: int | None,
    scheduler: str | None,
    meanwhile: Callable[[], object] = lambda: None,
) -> AsyncIterator[Engine]:
    """`meanwhile` is called while the workers load the evaluator."""
    for text in sandbox.check(config.sandbox):
        observer.notice(text)
    _refresh_templates(database, config, observer)
    size = workers or min(config.evaluator.parallel_evaluations, os.cpu_count() or 1)
    evaluator = _evaluator(database, config, observer)
    with open_pool(size, scheduler, evaluator.grants.env) as pool:
        programs = [seed["code"] for seed in database.fact("seeds")]
        # One for each worker, or the others would begin to load only when the first is done.
        surveys = [pool.submit(jobs.survey, evaluator, programs) for _ in range(pool.size)]
        meanwhile()
        population = history.load_population(database, config)
        survey = await asyncio.wrap_future(surveys[0])
        pace = planner.BUILTIN
        if model:
            pace = dataclasses.replace(planner.MODEL, window=3 * config.llm.concurrency)
        language = f"The program is written in {config.language}." if config.language else ""
        task = "\n\n".join(filter(None, (survey.description, language)))
        yield Engine(
            Performer(config, database, population.state, evaluator, task, pool, model),
            planner.Planner(config, population, pace, survey.seeded, evaluator.suffix),
            population,
            observer,
            survey.seeded,
            folder / f"best_program{evaluator.suffix}",
        )


def _remarks(seed: Outcome, config: SearchConfig) -> Iterator[str]:
    """What an initial program's result shows to be wrong with the project."""
    if seed.error:
        yield f"The initial program {seed.detail} failed: {seed.error}"
    for result in (each.result for each in seed.evaluations):
        if results.DENIAL in result.artifacts:
            yield str(result.artifacts[results.DENIAL])
        for axis in config.database.feature_dimensions:
            if axis not in (*BUILT_IN_AXES, *result.metrics, *result.artifacts):
                yield (
                    f"database.feature_dimensions names {axis}, but an initial program has no "
                    "such metric. Where it is missing, it counts as 0."
                )


def _refresh_templates(database: Store, config: SearchConfig, observer: Observer) -> None:
    if (found := templates.read(config.prompt)) is not None:
        database.set_facts(templates=found)
    else:
        instead = "stored templates" if database.fact("templates") else "default prompt"
        observer.notice(
            f"prompt.template_dir {config.prompt.template_dir} is no folder. Using the {instead}."
        )


def _evaluator(database: Store, config: SearchConfig, observer: Observer) -> Evaluator:
    """The file as it is now, so that it can be mended; the stored copy if the run has moved."""
    stored, path = database.fact("evaluator"), Path(config.evaluator.file or "")
    source = read_text(path) if path.is_file() else stored["source"]
    evaluator = Evaluator.of(config, source, stored["suffix"], observer.notice)
    database.set_facts(evaluator=stored | {"source": source})
    return evaluator
