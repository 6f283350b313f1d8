"""`serve`, and the commands of a contest's organiser."""

from collections.abc import Callable

import typer

organise = typer.Typer(help="Run a hosted contest.", no_args_is_help=True)

COMMANDS: list[Callable[..., None]] = []
