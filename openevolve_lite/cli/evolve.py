"""`init`, `evolve` and `resume`."""

import asyncio
import shlex
import shutil
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError, WorkError

if TYPE_CHECKING:
    from openevolve_lite.config import Config


class Mutator(StrEnum):
    auto = "auto"
    llm = "llm"
    builtin = "builtin"


Output = Annotated[Path | None, Option("--output", "-o", help="The new run's folder.")]
Iterations = Annotated[int | None, Option("--iterations", "-i", min=0, help="The run's total.")]
Target = Annotated[float | None, Option("--target-score", "-t", help="Stop at this score.")]
Minutes = Annotated[float | None, Option(help="Stop searching after this time.")]
MutatorName = Annotated[
    Mutator | None, Option(case_sensitive=False, help="auto: the LLM if there is a key.")
]
ApiBase = Annotated[str | None, Option(help="An OpenAI-compatible endpoint.")]
Model = Annotated[str | None, Option(help="A model's name at the endpoint.")]

# What `resume -c` takes from the file. Any other key would make it another experiment.
_BUDGETS = ("max_iterations", "max_minutes", "max_tokens", "max_cost", "target_score")
_ADJUSTABLE = ("llm", "prompt", "sandbox", "early_stopping_patience", *_BUDGETS)


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write a config, an evaluator and the seed strategies into a folder."""
    from openevolve_lite.config import STARTER

    seeds = sorted(path.relative_to(STARTER) for path in STARTER.glob("seeds/*.py"))
    names = [Path("config.yaml"), Path("evaluator.py"), *seeds]
    if taken := [name for name in names if (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} exists already. Choose another folder.")
    try:
        (folder / "seeds").mkdir(parents=True, exist_ok=True)
        for name in names:
            shutil.copyfile(STARTER / name, folder / name)
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from error
    terminal.say(f"Ready. Next: cd {shlex.quote(str(folder))} && openevolve-lite evolve")


def evolve(
    program: Annotated[Path | None, Argument(help="Instead of the config's seeds.")] = None,
    evaluator: Annotated[Path | None, Argument(help="Instead of the config's.")] = None,
    config: options.ConfigFile = None,
    output: Output = None,
    iterations: Iterations = None,
    target_score: Target = None,
    max_minutes: Minutes = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    workers: options.Workers = None,
    mutator: MutatorName = None,
    api_base: ApiBase = None,
    primary_model: Model = None,
    secondary_model: Model = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Start a run, and write its winner to RUN/best_program.py."""
    from openevolve_lite.search import run

    loaded = options.read_config(config)
    settings = loaded.changed(
        initial_programs=program and [str(program.absolute())],
        evaluator={"file": evaluator and str(evaluator.absolute())},
        max_iterations=iterations,
        target_score=target_score,
        max_minutes=max_minutes,
        random_seed=seed,
        mutator=mutator and mutator.value,
        llm=loaded.llm.overridden(api_base, primary_model, secondary_model),
    )
    folder = output or _new_folder()
    run.create(folder, settings)
    _carry_on(folder, settings, workers, scheduler)


def resume(
    folder: options.Run,
    iterations: Iterations = None,
    checkpoint: Annotated[
        int | None, Option("--from", min=0, help="Branch from this iteration's checkpoint.")
    ] = None,
    output: Output = None,
    config: Annotated[
        Path | None,
        Option("--config", "-c", help="Take the budgets, llm, prompt and sandbox from this file."),
    ] = None,
    target_score: Target = None,
    max_minutes: Minutes = None,
    workers: options.Workers = None,
    mutator: MutatorName = None,
    api_base: ApiBase = None,
    primary_model: Model = None,
    secondary_model: Model = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Carry on a run exactly where it stopped, or branch from a checkpoint."""
    from openevolve_lite.search import run

    if (checkpoint is None) != (output is None):
        raise UsageError("To branch, give both --from N and -o NEW.")
    stored = options.stored_config(folder)
    if config:
        newer = options.read_config(config)
        stored = stored.model_copy(update={key: getattr(newer, key) for key in _ADJUSTABLE})
    names_model = api_base or primary_model or secondary_model
    settings = stored.changed(
        max_iterations=iterations,
        target_score=target_score,
        max_minutes=max_minutes,
        mutator=mutator.value if mutator else "llm" if names_model else None,
        llm=stored.llm.overridden(api_base, primary_model, secondary_model),
    )
    if checkpoint is not None and output:
        run.uses_llm(settings)
        run.branch(folder, checkpoint, output)
    _carry_on(output or folder, settings, workers, scheduler)


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (Path("checkpoints", f"{stamp}-{at}" if at else stamp) for at in range(1000))
    return next(name for name in names if not name.exists())


def _carry_on(folder: Path, config: "Config", workers: int | None, scheduler: str | None) -> None:
    from openevolve_lite.cli import progress, summary
    from openevolve_lite.search import run

    again = f"openevolve-lite resume {shlex.quote(str(folder))}"
    terminal.note(f"Run: {folder}")
    try:
        with progress.Progress(config.max_iterations) as observer:
            ending = asyncio.run(run.carry_on(folder, config, observer, workers, scheduler))
    except KeyboardInterrupt:
        terminal.note(f"Interrupted. To go on: {again}")
        raise Exit(130) from None
    except WorkError as error:
        raise WorkError(f"{error}\nNothing is lost. To go on: {again}") from error
    summary.show(folder, ending)
