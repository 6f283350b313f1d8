"""What the arena's commands share: their flags, and how they print numbers."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_DATABASE = Path("matches.db")

Games = Annotated[int | None, typer.Option(help="Games for each pair.")]
Rounds = Annotated[int | None, typer.Option(help="Rounds in a game; with --prob-end, the most.")]
ProbEnd = Annotated[float | None, typer.Option(help="Chance that a game ends after each round.")]
Noise = Annotated[float | None, typer.Option(help="Chance that a move is flipped, from 0 to 1.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Drawn and printed if not given.")]
Preset = Annotated[
    str | None,
    typer.Option(help="Whose defaults to use: axelrod, autoevolve, prison, bastille or contest."),
]
Timeout = Annotated[
    float | None, typer.Option(help="Seconds that a Python strategy has for a game (10).")
]
FirstMoveMs = Annotated[
    float | None, typer.Option(help="Milliseconds for an executable's first move (2000).")
]
MoveMs = Annotated[
    float | None, typer.Option(help="Milliseconds for an executable's later moves (50).")
]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float | None, spec: str, error: float | None = None) -> str:
    if value is None:
        return "-"
    return format(value, spec) + (f" ± {error:{spec.lstrip('+')}}" if error is not None else "")
