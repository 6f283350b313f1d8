"""The command line: the only place that prints.

Command modules import what plays a game inside the command, so that `--help` stays quick.
"""

import sys

import typer

from openevolve_lite.cli import (
    agents,
    book,
    check,
    evolve,
    experiments,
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

for module in (
    evolve,
    agents,
    runs,
    report,
    scoring,
    book,
    experiments,
    match,
    tournament,
    check,
    ratings,
    serve,
    profile,
):
    for command in module.COMMANDS:
        app.command()(command)
app.add_typer(serve.organise, name="organise")


def main(arguments: list[str] | None = None) -> None:
    terminal.use_utf8()
    try:
        app(arguments, prog_name="openevolve-lite")
    except UsageError as error:
        terminal.note(f"Error: {error}")
        sys.exit(2)
    except (WorkError, CandidateError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)
