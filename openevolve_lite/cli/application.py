"""Every command, as one Typer application.

Command modules import what plays a game inside the command, so that `--help` stays quick.
"""

import functools
import sys
from collections.abc import Callable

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


def _interruptible(command: Callable[..., None]) -> Callable[..., None]:
    """Typer would end on Ctrl-C without a word."""

    @functools.wraps(command)
    def run(**options: object) -> None:
        try:
            command(**options)
        except KeyboardInterrupt:
            terminal.note("Interrupted.")
            raise typer.Exit(130) from None

    return run


@app.callback()
def _clear_up() -> None:
    from openevolve_lite import scratch

    scratch.sweep()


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
        app.command()(_interruptible(command))
app.add_typer(serve.organise, name="organise")


def run(arguments: list[str] | None) -> None:
    """Carry out a command line, and exit with its status."""
    terminal.use_utf8()
    try:
        app(arguments, prog_name="openevolve-lite")
    except UsageError as error:
        terminal.note(f"Error: {error}")
        sys.exit(2)
    except (WorkError, CandidateError) as error:
        terminal.note(f"Error: {error}")
        sys.exit(1)
