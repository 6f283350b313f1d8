"""The `convert` command."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from openevolve_lite.cli import options, terminal


class TargetFormat(StrEnum):
    axelrod = "axelrod"
    contest = "contest"
    autoevolve = "autoevolve"
    bastille = "bastille"


def convert(
    player: Annotated[str, Argument(metavar="RUN|PLAYER", help="A winner, or a Python file.")],
    to: Annotated[TargetFormat, Option(case_sensitive=False, help="The format to write.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default PLAYER_FORMAT.py, in this folder.")
    ] = None,
    config: options.ConfigFile = None,
    as_json: options.Json = False,
) -> None:
    """Write a Python strategy as one self-contained file in another format, with the same moves.

    The config gives the length, noise and payoffs that the new format does not tell a player.
    """
    from openevolve_lite.commands import convert as command
    from openevolve_lite.commands import scoring

    subject = scoring.subject_of(player, config, terminal.note)
    path = output or Path(re.sub(r"\W", "_", subject.entry.name) + f"_{to}.py")
    made = command.convert(subject, to.value, path, player, terminal.note)
    if as_json:
        figures = {"format": made.format, "matches": len(made.matches), "turns": made.turns}
        terminal.say_json({"file": str(path), **figures, "remarks": made.remarks})
    else:
        flipped = " on the opponent's moves" if to is TargetFormat.bastille else ""
        terminal.say(
            f"Wrote {path}. It made the same moves in {len(made.matches):,} matches of "
            f"{made.turns:,} turns in all, with and without noise{flipped}."
        )


COMMANDS = [convert]
