"""`init`, `evolve` and `resume`."""

import dataclasses
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.config import Config


Output = Annotated[Path | None, Option("--output", "-o", help="The new run's folder.")]
Iterations = Annotated[int | None, Option("--iterations", "-i", min=0, help="The run's total.")]
Target = Annotated[float | None, Option("--target-score", "-t", help="Stop at this score.")]
Minutes = Annotated[float | None, Option(help="Stop searching after this time.")]
Tokens = Annotated[int | None, Option(min=1, help="The run's total, of all calls to a model.")]
MutatorName = Annotated[
    str | None, Option(metavar="NAME", help="llm, builtin, or auto: the LLM if there is a key.")
]
ApiBase = Annotated[str | None, Option(help="An OpenAI-compatible endpoint.")]
Model = Annotated[str | None, Option(help="A model's name at the endpoint.")]


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write a config, an evaluator and the initial programs into a folder."""
    from openevolve_lite.commands import runs

    runs.start_project(folder)
    terminal.say(f"Ready. Next: cd {shlex.quote(str(folder))} && openevolve-lite evolve")


def evolve(
    program: Annotated[
        Path | None, Argument(help="Instead of the config's initial programs.")
    ] = None,
    evaluator: Annotated[Path | None, Argument(help="Instead of the config's.")] = None,
    config: options.ConfigFile = None,
    output: Output = None,
    iterations: Iterations = None,
    target_score: Target = None,
    max_minutes: Minutes = None,
    max_tokens: Tokens = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    workers: options.Workers = None,
    mutator: MutatorName = None,
    api_base: ApiBase = None,
    primary_model: Model = None,
    secondary_model: Model = None,
    scheduler: options.Scheduler = None,
    checkpoint: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Go on from a checkpoint of OpenEvolve's, for -i more iterations."
        ),
    ] = None,
    evaluator_args: Annotated[
        str | None, Option(metavar="JSON", help="Keyword arguments for the evaluator.")
    ] = None,
    log_level: options.Level = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate the model's calls, tokens and cost.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print that estimate as JSON.")] = False,
) -> None:
    """Start a run, and write its winner to RUN/best_program.py."""
    from openevolve_lite.commands import runs

    if as_json and not dry_run:
        raise UsageError("--json goes with --dry-run. `status RUN --json` describes a run.")
    loaded = options.read_config(config, log_level)
    settings = runs.with_files(loaded, config is not None, program, evaluator).changed(
        evaluator={"evaluator_args": _json_object(evaluator_args)},
        max_iterations=iterations,
        target_score=target_score,
        max_minutes=max_minutes,
        max_tokens=max_tokens,
        random_seed=seed,
        mutator=mutator,
        llm=loaded.llm.overridden(api_base, primary_model, secondary_model),
    )
    if dry_run:
        _estimate(settings, checkpoint, as_json)
    else:
        folder = runs.create_run(settings, output, checkpoint, options.notices(settings))
        _run_and_show(folder, settings, workers, scheduler)


def resume(
    folder: options.Run,
    iterations: Iterations = None,
    checkpoint: Annotated[
        int | None, Option("--from", min=0, help="Branch from this iteration's checkpoint.")
    ] = None,
    output: Output = None,
    config: Annotated[
        Path | None,
        Option("--config", "-c", help="Take the budgets, limits, llm and prompt from this file."),
    ] = None,
    target_score: Target = None,
    max_minutes: Minutes = None,
    max_tokens: Tokens = None,
    workers: options.Workers = None,
    mutator: MutatorName = None,
    api_base: ApiBase = None,
    primary_model: Model = None,
    secondary_model: Model = None,
    scheduler: options.Scheduler = None,
    log_level: options.Level = None,
) -> None:
    """Carry on a run exactly where it stopped, or branch from a checkpoint."""
    from openevolve_lite.commands import runs

    if (checkpoint is None) != (output is None):
        raise UsageError("To branch, give both --from N and -o NEW.")
    stored = runs.stored_config(folder)
    if config:
        stored = runs.adjusted_config(folder, options.read_config(config, log_level))
    names_model = api_base or primary_model or secondary_model
    settings = stored.changed(
        max_iterations=iterations,
        target_score=target_score,
        max_minutes=max_minutes,
        max_tokens=max_tokens,
        mutator=mutator or ("llm" if names_model else None),
        log_level=log_level,
        llm=stored.llm.overridden(api_base, primary_model, secondary_model),
    )
    if checkpoint is not None and output:
        runs.branch_run(folder, checkpoint, output, settings)
    _run_and_show(output or folder, settings, workers, scheduler)


def _json_object(text: str | None) -> object:
    try:
        return None if text is None else dict(**json.loads(text))
    except (ValueError, TypeError, RecursionError):
        raise UsageError('--evaluator-args must be a JSON object, such as {"size": 3}.') from None


def _estimate(config: "Config", checkpoint: Path | None, as_json: bool) -> None:
    from openevolve_lite.commands.dry_run import dry_run

    bill = dry_run(config, checkpoint, terminal.note)
    if as_json:
        terminal.say_json(dataclasses.asdict(bill))
    else:
        terminal.say(str(bill))


def _run_and_show(
    folder: Path, config: "Config", workers: int | None, scheduler: str | None
) -> None:
    from openevolve_lite.cli import progress, summary
    from openevolve_lite.commands import runs
    from openevolve_lite.search.running.observer import Observer
    from openevolve_lite.search.running.start import Crew

    notice, crew = options.notices(config), Crew(workers, scheduler)
    notice(f"Run: {folder}")
    with (
        terminal.resumable(f"To go on: openevolve-lite resume {shlex.quote(str(folder))}"),
        progress.shown(config.log_level in ("debug", "info")) as progressed,
    ):
        ending = runs.carry_on(folder, config, Observer(notice, progressed), crew)
    summary.show(folder, ending)


COMMANDS = [init, evolve, resume]
