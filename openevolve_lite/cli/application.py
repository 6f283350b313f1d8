"""Every command, as one Typer application.

Command modules import what plays a game inside the command, so that `--help` stays quick.
"""

import sys

import typer

from openevolve_lite.cli import (
    agents,
    book,
    check,
    convert,
    evolve,
    experiments,
    explain,
    match,
    profile,
    ratings,
    report,
    runs,
    scoring,
    serve,
    terminal,
    tournament,
)
from openevolve_lite.errors import CandidateError, UsageError, WorkError

app = typer.Typer(
    help="Discover Iterated Prisoner's Dilemma strategies by evolving their code.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks would show local variables, and one of those is the API key.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _clear_up() -> None:
    from openevolve_lite.disk import scratch

    scratch.sweep()


# The groups of `--help`. Each module lists its own in `COMMANDS`.
_JOBS = {
    "Evolve strategies": (evolve, runs, report, experiments),
    "Evolve them by hand, or with a coding agent": (agents,),
    "Judge and improve a strategy": (scoring, explain, book, convert, profile),
    "Play matches and tournaments": (match, tournament, check, ratings),
    "Host a contest": (serve,),
}
for job, modules in _JOBS.items():
    for command in (each for module in modules for each in module.COMMANDS):
        app.command(rich_help_panel=job)(command)
app.add_typer(serve.organise, name="organise", rich_help_panel="Host a contest")


def run(arguments: list[str] | None) -> None:
    """Carry out a command line, and exit with its status."""
    terminal.use_utf8()
    terminal.show_warnings()
    try:
        app(arguments, prog_name="openevolve-lite")
    except UsageError as error:
        terminal.note(f"Error: {error}")
        sys.exit(2)
    except (WorkError, CandidateError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)
