"""`experiment` and `compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal

if TYPE_CHECKING:
    from openevolve_lite.report.render.comparison import Study

Csv = Annotated[Path | None, Option(metavar="FILE", help="Write a row for each run.")]


def experiment(
    configs: Annotated[list[Path], Argument(metavar="CONFIG...", help="One for each group.")],
    runs: Annotated[int, Option(min=1, max=10_000, help="Run seeds for each config.")] = 3,
    folds: Annotated[
        int | None,
        Option(
            min=2, max=100, help="Split the field so, and repeat each run with each part held out."
        ),
    ] = None,
    iterations: Annotated[
        int | None, Option("--iterations", "-i", min=0, help="Each run's total.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="By default checkpoints/A-vs-B."),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The first run seed. The others count up.")] = 1,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    csv: Csv = None,
    as_json: options.Json = False,
) -> None:
    """Run each config over several run seeds, and compare them. Repeat the command to resume."""
    from openevolve_lite.commands.experiments import compare as comparing
    from openevolve_lite.commands.experiments.experiment import group_names, run_experiment

    comparing.check_outputs(None, csv)
    names = group_names(configs)
    settings = {
        name: options.read_config(path).changed(max_iterations=iterations)
        for name, path in zip(names, configs, strict=True)
    }
    folder = output or Path("checkpoints", "-vs-".join(names)[:100])
    again = f"The runs so far are in {folder}. To go on, give the same command again."
    with terminal.resumable(again), terminal.progress("Iterations") as advance:
        made = run_experiment(
            settings,
            folder,
            range(seed, seed + runs),
            folds,
            workers=workers,
            scheduler=scheduler,
            notice=terminal.note,
            advance=advance,
        )
    study = comparing.compare(made, workers=workers, scheduler=scheduler)
    page, table = folder / "comparison.html", csv or folder / "runs.csv"
    comparing.save(study, page, table, folder / "curves.csv")
    _show(study, as_json, {"Page": page, "CSV": table})


def compare(
    sources: Annotated[
        list[Path], Argument(metavar="RUN|DIR...", help="Runs, experiments, or folders of runs.")
    ],
    csv: Csv = None,
    curves_csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write each run's score by iteration and tokens.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="PAGE", help="Write a page with figures.")
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Set runs side by side. Those in one folder that differ only in their seed are averaged."""
    from openevolve_lite.commands.experiments import compare as comparing

    comparing.check_outputs(output, csv, curves_csv)
    with terminal.progress("Scoring the runs that lack a score") as advance:
        study = comparing.compare(sources, workers=workers, scheduler=scheduler, advance=advance)
    comparing.save(study, output, csv, curves_csv)
    _show(study, as_json, {"Page": output, "CSV": csv, "Curves": curves_csv})


def _show(study: "Study", as_json: bool, files: dict[str, Path | None]) -> None:
    for warning in study.warnings:
        terminal.note(f"Warning: {warning}")
    if as_json:
        groups = [asdict(each.summary()) for each in study.groups]
        rows = [asdict(each) for each in study.rows]
        verdicts = [asdict(each) for each in study.verdicts]
        terminal.say_json(
            {"groups": groups, "runs": rows, "differences": verdicts, "warnings": study.warnings}
        )
        return
    measures = study.measures
    terminal.say_table(
        ["Group", ">Runs", *(f">{title}" for title in measures.values())],
        [[each.name, str(len(each.rows)), *map(each.cell, measures)] for each in study.groups],
    )
    if any(len(each.rows) > 1 for each in study.groups):
        terminal.say("± is half the 95% interval over runs.")
    for each in study.verdicts:
        terminal.say(each.sentence)
    for title, path in files.items():
        if path:
            terminal.say(f"{title}: {path}")


COMMANDS = [experiment, compare]
