"""The `match` command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.arena import counted, figure
from openevolve_lite.errors import UsageError, WorkError

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.results import Series
    from openevolve_lite.ipd.arena.traces import Round

Player = Annotated[str, typer.Argument(help="A player's file, or an axelrod name.")]


def match(
    a: Player,
    b: Player,
    games: arena.Games = None,
    rounds: arena.Rounds = None,
    prob_end: arena.ProbEnd = None,
    noise: arena.Noise = None,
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
    Two .asm files play by prison's rules, and two executables by Bastille's.
    """
    from openevolve_lite.ipd.arena.database import Fixture, Version, open_database
    from openevolve_lite.ipd.arena.matches import Transcript, play_series
    from openevolve_lite.ipd.players.sources import read_entry

    entries = one, two = read_entry(a), read_entry(b)
    conditions = arena.choose_conditions(
        entries,
        preset,
        "autoevolve",
        games=games,
        turns=rounds,
        prob_end=prob_end,
        noise=noise,
        seconds=timeout,
        first_move_ms=first_move_ms,
        move_ms=move_ms,
    )
    traced_game = trace_game or int(trace)
    if traced_game > conditions.games:
        raise UsageError(f"Cannot trace game {traced_game} of {conditions.games}. Raise --games.")
    sandbox = arena.sandbox_for(entries, config)
    seed = arena.draw_seed() if seed is None else seed
    names = (a, b) if one.name == two.name else (one.name, two.name)
    traced: list[Round] = []

    with ExitStack() as stack:
        database = stack.enter_context(open_database(db)) if record else None
        with terminal.progress("Games") as advance:

            def watch(number: int, transcript: Transcript) -> None:
                if number == traced_game:
                    traced.extend(transcript.rounds(conditions.rules.payoffs))
                if conditions.games > 1:
                    advance(number, conditions.games)

            series = play_series(one, two, conditions, seed, sandbox, watch)
        if traced and not as_json:
            terminal.say(f"Game {traced_game}. A * marks a move that noise flipped.")
            _say_trace(names, traced)
        _judge_forfeits(names, series, seed)
        if database:
            versions = Version(one.name, one.version), Version(two.name, two.version)
            fixture = Fixture(*versions, conditions, seed)
            if database.find(fixture):
                terminal.note("Warning: these games were recorded before. Use another --seed.")
            database.record(fixture, series)
            terminal.note(f"Recorded in {db}.")
        elif db != arena.DEFAULT_DATABASE:
            terminal.note(f"Not recorded. Add --record to store results in {db}.")

    if as_json:
        summary = {"a": one.name, "b": two.name, "seed": seed, "noise": conditions.rules.noise}
        rows = {"trace": [each._asdict() for each in traced]} if traced else {}
        terminal.say_json(summary | _figures(series) | rows)
    else:
        terminal.say(f"{names[0]} vs {names[1]}: {arena.describe(conditions)}, seed {seed}")
        _say_result(names, series)


def _judge_forfeits(names: tuple[str, str], series: Series, seed: int) -> None:
    faults = [
        f"{name} forfeited {len(reasons)} of {counted(len(series.games), 'game')} "
        f"with seed {seed}: {reasons[-1]}"
        for side, name in enumerate(names)
        if (reasons := series.forfeits(side))
    ]
    if series.void:
        raise WorkError("\n".join(faults))
    for fault in faults:
        terminal.note(f"Warning: {fault}")


def _figures(series: Series) -> dict[str, float | None]:
    from openevolve_lite.ipd.arena.results import estimate

    figures: dict[str, float | None] = {"games": len(series.games), "draws": series.wins(None)}
    for side, letter in enumerate("ab"):
        points = estimate(series.points(side))
        figures |= {
            f"wins_{letter}": series.wins(side),
            f"mean_{letter}": points.mean,
            f"error_{letter}": points.error,
            f"per_round_{letter}": estimate(series.per_round(side)).mean,
            f"forfeits_{letter}": len(series.forfeits(side)),
        }
    return figures


def _say_result(names: tuple[str, str], series: Series) -> None:
    from openevolve_lite.ipd.arena.results import estimate

    rows = []
    for side, name in enumerate(names):
        points, per_round = estimate(series.points(side)), estimate(series.per_round(side))
        rows.append(
            [
                name,
                str(series.wins(side)),
                figure(points.mean, ",.1f", points.error),
                figure(per_round.mean, ".3f", per_round.error),
            ]
        )
    terminal.say_table(["Player", ">Wins", ">Points a game", ">Points a round"], rows)
    lead = estimate([game.points[0] - game.points[1] for game in series.games])
    verdict = "Level on points"
    if lead.mean:
        leader = names[lead.mean < 0]
        verdict = f"{leader} leads by {figure(abs(lead.mean), ',.1f', lead.error)} points a game"
    errors = "" if lead.error is None else " ± is one standard error."
    terminal.say(f"{counted(series.wins(None), 'draw')}. {verdict}.{errors}")


def _say_trace(names: tuple[str, str], rounds: Sequence[Round]) -> None:
    # Laid out by hand, since a noisy game can have 100,000 rows.
    headings = ("Round", *names, "Payoffs", "Totals", "")
    rows = [headings, *_trace_rows(rounds)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        terminal.say("  ".join(map(str.ljust, row, widths)).rstrip())
    terminal.say()


def _trace_rows(rounds: Sequence[Round]) -> Iterator[tuple[str, ...]]:
    from openevolve_lite.ipd.arena.traces import Fold, folded

    def both(points: tuple[float, float]) -> str:
        return f"{points[0]:g} : {points[1]:g}"

    for row in folded(rounds):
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
