"""`evolve --dry-run`: what a run would pay its models, found with no call and no folder left."""

from pathlib import Path

from openevolve_lite.commands import runs
from openevolve_lite.commands.blocking import wait_for
from openevolve_lite.config import Config
from openevolve_lite.disk import scratch
from openevolve_lite.errors import UsageError
from openevolve_lite.search import store
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.mutators.builtin import BuiltinMutator
from openevolve_lite.search.mutators.consulting import ExternalMutator, LLMMutator
from openevolve_lite.search.mutators.llm.bill import Bill
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew, started
from openevolve_lite.search.steps import Question, Unanswered


def dry_run(config: Config, checkpoint: Path | None, notice: runs.Notice) -> Bill:
    """Scores the initial programs and writes the first prompt, as the real run would.

    With `mutator: llm` it needs no key, so that the cost can be known before getting one.
    """
    if config.mutator != LLMMutator.name and registry.chosen(config) is not LLMMutator:
        if config.mutator == registry.AUTO:
            notice(
                f"{config.llm.how_to_enable} `--mutator llm` estimates a model's run without a key."
            )
        return Bill(cost=0 if config.llm.prices else None)
    if not config.llm.shares:
        raise UsageError(config.llm.how_to_enable)
    LLMMutator.remark(config)
    with scratch.folder() as parent:
        keyless = config.model_copy(update={"mutator": BuiltinMutator.name})
        folder = runs.create_run(keyless, parent / "run", checkpoint, notice)
        with store.locked(folder) as database:
            question = wait_for(_first_question(folder, database, config, Observer(notice)))
    return Bill.expected(config, question.system + question.prompt) if question else Bill()


async def _first_question(
    folder: Path, database: store.Store, config: Config, observer: Observer
) -> Question | None:
    """None if the run would end before it asks one."""
    changes = {"max_iterations": min(1, config.max_iterations), "max_minutes": None}
    config = config.model_copy(update={**changes, "mutator": ExternalMutator.name})
    try:
        async with started(folder, database, config, ExternalMutator, observer, Crew(1)) as loop:
            await loop.run()
    except Unanswered as stop:
        return stop.question
    return None
