"""What the arena's commands share: their flags, and how flags become conditions."""

from __future__ import annotations

import secrets
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import UsageError

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.conditions import Conditions
    from openevolve_lite.ipd.players.sources import Entry
    from openevolve_lite.sandbox import SandboxSettings

DEFAULT_DATABASE = Path("matches.db")

Games = Annotated[int | None, typer.Option(help="Games for each pair.")]
Rounds = Annotated[int | None, typer.Option(help="Rounds in a game; with --prob-end, the most.")]
ProbEnd = Annotated[float | None, typer.Option(help="Chance that a game ends after each round.")]
Noise = Annotated[float | None, typer.Option(help="Chance that a move is flipped, from 0 to 1.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Drawn and printed if not given.")]
Preset = Annotated[
    str | None,
    typer.Option(help="Whose defaults to use: axelrod, autoevolve, prison or bastille."),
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

_FLAGS = {"turns": "rounds", "seconds": "timeout"}


def choose_conditions(
    entries: Collection[Entry],
    preset: str | None,
    fallback: str,
    **flags: float | None,
) -> Conditions:
    """The preset with the flags on top. Entries all written for one tool get that tool's preset."""
    from pydantic import ValidationError

    from openevolve_lite.ipd.arena.conditions import PRESETS

    kinds = {entry.kind for entry in entries}
    if preset is None:
        preset = kinds.pop() if kinds in ({"prison"}, {"bastille"}) else fallback
    if preset.lower() not in PRESETS:
        raise UsageError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    try:
        return PRESETS[preset.lower()].changed(
            {name: value for name, value in flags.items() if value is not None}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        field = str(fault["loc"][-1])
        flag = _FLAGS.get(field, field).replace("_", "-")
        raise UsageError(f"--{flag} is {fault['input']}. {fault['msg']}.") from error


def sandbox_for(entries: Collection[Entry], config: Path | None) -> SandboxSettings:
    """The config's sandbox, with its gaps shown, if any entry is code that needs one."""
    from openevolve_lite import sandbox

    if config is None and not any(entry.kind in ("python", "bastille") for entry in entries):
        return sandbox.SandboxSettings()
    settings = options.read_config(config).sandbox
    for gap in sandbox.check(settings):
        terminal.note(gap)
    return settings


def draw_seed() -> int:
    return secrets.randbits(32)


def describe(conditions: Conditions) -> str:
    """Such as `100 games of 200 rounds, 5% noise`."""
    rules = conditions.rules
    if rules.prob_end is None:
        length = counted(rules.turns or 0, "round")
    else:
        length = f"random length ({rules.prob_end:g} a round to end"
        length += f", after {conditions.opening_rounds}" if conditions.opening_rounds else ""
        length += f", at most {rules.turns:,})" if rules.turns else ")"
    noise = f"{100 * rules.noise:g}% noise" if rules.noise else "no noise"
    seats = ", in both seats" if conditions.both_seats else ""
    return f"{counted(conditions.games, 'game')} of {length}{seats}, {noise}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float | None, spec: str, error: float | None = None) -> str:
    if value is None:
        return "-"
    return format(value, spec) + (f" ± {error:{spec.lstrip('+')}}" if error is not None else "")
