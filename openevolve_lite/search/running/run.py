"""A run folder: start one, branch one, and carry one on."""

import importlib
import platform
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text, write_text
from openevolve_lite.llm import Client, Reply
from openevolve_lite.search import history, seeds, store
from openevolve_lite.search.evaluating import grants
from openevolve_lite.search.mutators.llm import templates
from openevolve_lite.search.running import closing, engine
from openevolve_lite.search.running.engine import Engine
from openevolve_lite.search.running.engine import Observer as Observer
from openevolve_lite.search.running.performer import Model
from openevolve_lite.search.seeds import Seed
from openevolve_lite.search.selection import planner
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.store import Question
from openevolve_lite.seeding import derive_rng


@dataclass(frozen=True)
class Ending:
    reason: str
    status: history.Status
    summary: closing.Summary
    best_program: Path


def create(
    folder: Path, config: SearchConfig, programs: Sequence[Seed] = (), source: str | None = None
) -> None:
    """Refuses a mutator that cannot be used, before there is a folder."""
    uses_llm(config)
    begin(folder, config, programs, source)


def begin(
    folder: Path, config: SearchConfig, programs: Sequence[Seed] = (), source: str | None = None
) -> None:
    """`programs` and `source` take the place of the config's initial programs and evaluator."""
    if not config.initial_programs or not config.evaluator.file:
        raise UsageError("Give PROGRAM and EVALUATOR, or set initial_programs and evaluator.file.")
    programs = programs or seeds.read(config)
    source = read_text(Path(config.evaluator.file)) if source is None else source
    grants.refuse_keys(config, config.evaluator.file, source)
    for each in programs:
        grants.refuse_keys(config, f"The program {each.name}", each.code)
    prompts = templates.read(config.prompt)
    state = planner.first_state(config, len(programs))
    state.pending = [
        plan if seed.island is None else replace(plan, island=seed.island)
        for plan, seed in zip(state.pending, programs, strict=True)
    ]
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
            old.branch_into(new, state)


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
        for text in _version_changes(database.fact("versions")):
            observer.notice(text)
        if not with_llm:
            how = config.llm.how_to_enable or "Pass --mutator llm to use the LLM."
            observer.notice(f"Using the built-in mutator, not an LLM. {how}")
        # A later resume must not change mutator because a key has appeared or gone.
        config = config.model_copy(update={"mutator": "llm" if with_llm else "builtin"})
        database.set_facts(config=_storable(config))

        model = None
        if with_llm:
            client = Client(config.llm, notify=observer.notice)
            model = _as_model(await stack.enter_async_context(client), config)

        def prepare() -> None:
            # It takes a second, which would otherwise delay the first call.
            if with_llm:
                importlib.import_module("openai.resources.chat")

        running = await stack.enter_async_context(
            engine.started(folder, database, config, observer, model, workers, scheduler, prepare)
        )
        reason = await running.evolve()
        summary = await _summary(running)
        write_text(running.best_program, summary.code)
        return Ending(reason, history.status(database), summary, running.best_program)


async def _summary(running: Engine) -> closing.Summary:
    database, population = running.performer.store, running.population
    stored = database.fact("summary")
    if stored and stored["step"] == population.state.committed:
        return closing.Summary.model_validate(stored)
    running.observer.notice("The search is over. Finishing the winner.")
    assert population.best
    summary = await closing.summarise(running.performer, population.best, running.seeded)
    database.set_facts(summary=summary.model_dump(mode="json"))
    return summary


def _as_model(client: Client, config: SearchConfig) -> Model:
    async def ask(question: Question) -> Reply:
        draw = derive_rng(config.random_seed, "model", question.step).random()
        return await client.complete(config.llm.pick(draw), question.system, question.prompt)

    return ask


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
