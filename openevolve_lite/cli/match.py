"""The `match` command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.arena import counted, figure

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.results import Series
    from openevolve_lite.ipd.arena.traces import Turn

Player = Annotated[str, typer.Argument(help="A player's file, or an axelrod name.")]


def match(
    a: Player,
    b: Player,
    games: arena.Games = None,
    rounds: arena.Rounds = None,
    prob_end: arena.ProbEnd = None,
    noise: arena.Noise = None,
    payoffs: options.Points = None,
    seed: arena.Seed = None,
    preset: arena.Preset = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show the first game's rounds.")] = False,
    trace_game: Annotated[int | None, typer.Option(min=1, help="Show this game's rounds.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Store the result in --db.")] = False,
    db: Annotated[Path, typer.Option(help="The match database.")] = arena.DEFAULT_DATABASE,
    timeout: arena.Timeout = None,
    first_move_ms: arena.FirstMoveMs = None,
    move_ms: arena.MoveMs = None,
    config: options.ConfigFile = None,
    as_json: options.Json = False,
) -> None:
    """Play two players against each other.

    The default is 100 games of 200 rounds with 5% noise.
    Two .asm files, executables or contest entries play by their own tool's rules.
    """
    from openevolve_lite.commands.arena.match import hold_match
    from openevolve_lite.commands.arena.setting import RuleChoices

    choices = RuleChoices(preset, games, rounds, prob_end, noise, timeout, first_move_ms, move_ms)
    traced_game = trace_game or int(trace)
    with terminal.progress("Games") as advance:
        result = hold_match(
            a,
            b,
            choices,
            seed=seed,
            payoffs=payoffs,
            config=config,
            traced_game=traced_game,
            database=db if record else None,
            progress=advance,
            notify=terminal.note,
        )
    if result.trace and not as_json:
        terminal.say(f"Game {traced_game}. A * marks a move that noise flipped.")
        _say_trace(result.labels, result.trace)
    result.require_valid()
    if record:
        terminal.note(f"Recorded in {db}.")
    elif db != arena.DEFAULT_DATABASE:
        terminal.note(f"Not recorded. Add --record to store results in {db}.")
    if as_json:
        rows = {"trace": [each._asdict() for each in result.trace]} if result.trace else {}
        terminal.say_json(result.figures() | rows)
    else:
        terminal.say(f"{' vs '.join(result.labels)}: {result.conditions}, seed {result.seed}")
        _say_result(result.labels, result.series)


def _say_result(names: tuple[str, str], series: Series) -> None:
    from openevolve_lite.ipd.arena.results import estimate

    showings = series.showings()
    rows = [
        [
            name,
            str(each.wins),
            figure(each.per_game, ",.1f", each.per_game_error),
            figure(each.per_turn, ".3f", each.per_turn_error),
        ]
        for name, each in zip(names, showings, strict=True)
    ]
    terminal.say_table(["Player", ">Wins", ">Points a game", ">Points a round"], rows)
    lead = estimate([game.points[0] - game.points[1] for game in series.games])
    verdict = "Level on points"
    if lead.mean:
        leader = names[lead.mean < 0]
        verdict = f"{leader} leads by {figure(abs(lead.mean), ',.1f', lead.error)} points a game"
    errors = "" if lead.error is None else " ± is one standard error."
    terminal.say(f"{counted(showings[0].draws, 'draw')}. {verdict}.{errors}")


def _say_trace(names: tuple[str, str], turns: Sequence[Turn]) -> None:
    # Laid out by hand, since a noisy game can have 100,000 rows.
    headings = ("Round", *names, "Payoffs", "Totals", "")
    rows = [headings, *_trace_rows(turns)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        terminal.say("  ".join(map(str.ljust, row, widths)).rstrip())
    terminal.say()


def _trace_rows(turns: Sequence[Turn]) -> Iterator[tuple[str, ...]]:
    from openevolve_lite.ipd.arena.traces import Fold, folded

    def both(points: tuple[float, float]) -> str:
        return f"{points[0]:g} : {points[1]:g}"

    for row in folded(turns):
        if isinstance(row, Fold):
            above = "the round above" if row.cycle == 1 else f"the {row.cycle} rounds above"
            span = f"{row.first.number}-{row.last.number}"
            yield span, "...", "...", "", both(row.last.totals), f"repeats {above}"
        else:
            moves = (
                "CD"[move] + "*" * flip for move, flip in zip(row.moves, row.flipped, strict=True)
            )
            yield str(row.number), *moves, both(row.payoffs), both(row.totals), ""


COMMANDS = [match]
