"""A run folder: start one, branch one, and carry one on."""

import asyncio
import dataclasses
import os
import platform
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from openevolve_lite import sandbox
from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text, write_text
from openevolve_lite.llm import Client, Reply
from openevolve_lite.search import closing, history, jobs, loop, planner, store
from openevolve_lite.search.blocks import Source
from openevolve_lite.search.evaluator import Evaluator
from openevolve_lite.search.performer import Model, Performer
from openevolve_lite.search.population import Population
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Outcome, Plan
from openevolve_lite.workers import open_pool


class Observer:
    """Hears how a run goes. This one ignores it all."""

    def notice(self, text: str) -> None: ...

    def began(self, failures: int) -> None:
        """With the number of failed steps that the run already has."""

    def committed(self, plan: Plan, outcome: Outcome, population: Population) -> None: ...


@dataclass(frozen=True)
class Ending:
    reason: str
    status: history.Status
    summary: closing.Summary
    best_program: Path


def create(folder: Path, config: SearchConfig) -> None:
    uses_llm(config)
    if not config.initial_programs or not config.evaluator.file:
        raise UsageError("Give PROGRAM and EVALUATOR, or set initial_programs and evaluator.file.")
    paths = [Path(each) for each in config.initial_programs]
    if len({path.suffix.lower() for path in paths}) > 1:
        raise UsageError("The initial programs must all have the same file ending.")
    seeds = [{"name": path.stem, "code": _read_program(path)} for path in paths]
    source = read_text(Path(config.evaluator.file))
    with store.creating(folder) as new:
        new.set_facts(
            config=_storable(config),
            evaluator={"source": source, "suffix": paths[0].suffix.lower()},
            seeds=seeds,
            versions=_versions(),
            state=planner.first_state(config, len(seeds)).model_dump(mode="json"),
        )


def branch(folder: Path, iteration: int, new_folder: Path) -> None:
    with store.opened(folder) as old, store.creating(new_folder) as new:
        old.branch_into(new, iteration)


def uses_llm(config: SearchConfig) -> bool:
    if config.mutator == "builtin" or (config.mutator == "auto" and not config.llm.usable):
        return False
    if not config.llm.usable:
        raise UsageError(f"The LLM mutator cannot be used. {config.llm.how_to_enable}")
    models = {config.llm.pick(draw / 1000) for draw in range(1000)}
    if config.max_cost and (unpriced := sorted(models - set(config.llm.prices))):
        raise UsageError(f"max_cost needs a price for {unpriced[0]} under llm.prices.")
    return True


async def carry_on(
    folder: Path,
    config: SearchConfig,
    observer: Observer,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Ending:
    """Go on until a budget of `config` is spent. That config replaces the stored one."""
    async with AsyncExitStack() as stack:
        database = stack.enter_context(store.opened(folder))
        stack.enter_context(store.exclusive(folder))
        with_llm = uses_llm(config)
        for text in (*sandbox.check(config.sandbox), *_version_changes(database.fact("versions"))):
            observer.notice(text)
        if not with_llm:
            how = config.llm.how_to_enable or "Pass --mutator llm to use the LLM."
            observer.notice(f"Using the built-in mutator, not an LLM. {how}")
        # A later resume must not change mutator because a key has appeared or gone.
        config = config.model_copy(update={"mutator": "llm" if with_llm else "builtin"})
        database.set_facts(config=_storable(config))

        size = workers or min(config.evaluator.parallel_evaluations, os.cpu_count() or 1)
        variables = [each for each in config.sandbox.env if each not in config.llm.key_variables]
        pool = stack.enter_context(open_pool(size, scheduler, variables))
        evaluator = _evaluator(database, config)
        surveyed = pool.submit(jobs.survey, evaluator)
        model = None
        if with_llm:
            client = Client(config.llm, notify=observer.notice)
            model = _as_model(await stack.enter_async_context(client), config)
        survey = await asyncio.wrap_future(surveyed)

        population = history.load_population(database, config)
        pace = planner.BUILTIN
        if with_llm:
            pace = dataclasses.replace(planner.MODEL, window=3 * config.llm.concurrency)
        plans = planner.Planner(config, population, pace, survey.seeded, evaluator.suffix)
        performer = Performer(
            config, database, population.state, evaluator, survey.description, pool, model
        )
        best_program = folder / f"best_program{evaluator.suffix}"
        written = None

        def committed(plan: Plan, outcome: Outcome) -> None:
            nonlocal written
            if (best := population.best) and best is not written:
                write_text(best_program, best.code)
                written = best
            if plan.kind == "seed" and outcome.error:
                observer.notice(f"The initial program {outcome.detail} failed: {outcome.error}")
            observer.committed(plan, outcome, population)

        observer.began(sum(history.status(database).failures.values()))
        reason = await loop.evolve(performer, plans, population, committed)
        summary = await _summary(performer, population, survey.seeded, observer)
        write_text(best_program, summary.code)
        return Ending(reason, history.status(database), summary, best_program)


async def _summary(
    performer: Performer, population: Population, seeded: bool, observer: Observer
) -> closing.Summary:
    stored = performer.store.fact("summary")
    if stored and stored["step"] == population.state.committed:
        return closing.Summary.model_validate(stored)
    observer.notice("The search is over. Finishing the winner.")
    assert population.best
    summary = await closing.summarise(performer, population.best, seeded)
    performer.store.set_facts(summary=summary.model_dump(mode="json"))
    return summary


def _as_model(client: Client, config: SearchConfig) -> Model:
    async def ask(draw: float, system: str, prompt: str) -> Reply:
        return await client.complete(config.llm.pick(draw), system, prompt)

    return ask


def _evaluator(database: store.Store, config: SearchConfig) -> Evaluator:
    """The file as it is now, so that it can be mended; the stored copy if the run has moved."""
    stored, path = database.fact("evaluator"), Path(config.evaluator.file or "")
    source = read_text(path) if path.is_file() else stored["source"]
    database.set_facts(evaluator=stored | {"source": source})
    return Evaluator(str(path), source, config.model_dump_json(exclude={"llm"}), stored["suffix"])


def _read_program(path: Path) -> str:
    code = read_text(path)
    try:
        Source.parse(code)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from error
    return code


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
