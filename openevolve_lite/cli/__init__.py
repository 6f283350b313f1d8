"""The command line: the only place that prints.

Command modules import what plays a game inside the command, so that `--help` stays quick.
"""

import sys

import typer

from openevolve_lite.cli import (
    agents,
    check,
    evolve,
    match,
    profile,
    ratings,
    report,
    runs,
    scoring,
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

for command in (
    evolve.init,
    evolve.evolve,
    evolve.resume,
    agents.ask,
    agents.tell,
    runs.status,
    runs.export,
    report.report,
    scoring.evaluate,
    scoring.validate,
    match.match,
    tournament.tournament,
    check.check,
    ratings.leaderboard,
    ratings.matrix,
    ratings.suggest,
    profile.profile,
):
    app.command()(command)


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
