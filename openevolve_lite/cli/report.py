"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from openevolve_lite.cli import terminal
from openevolve_lite.errors import UsageError


def report(
    source: Annotated[
        Path,
        Argument(metavar="RUN|DB", help="A run's folder, a match database or a matches.json."),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="By default RUN/report.html, or DB with the ending .html."),
    ] = None,
) -> None:
    """Write one HTML page about a run, finished or not, or about recorded matches."""
    from openevolve_lite.report import gather
    from openevolve_lite.search import store

    if not source.exists():
        raise UsageError(f"There is no {source}. Give a run's folder or a match database.")
    if source.is_dir() or source.name == store.FILE:
        folder = source if source.is_dir() else source.parent
        page = gather.write_run_report(folder, output, patience=gather.THOROUGHLY)
    else:
        page = gather.write_arena_report(source, output)
    terminal.say(str(page))


COMMANDS = [report]
