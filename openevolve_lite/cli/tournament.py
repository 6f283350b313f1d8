"""The `tournament` command."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.arena import counted, figure
from openevolve_lite.errors import WorkError

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.standings import Place


def tournament(
    players: Annotated[
        list[str],
        typer.Argument(
            help="Files, folders of them, FILE.py:Class, axelrod names such as 'Random: 0.1', "
            "or its sets such as axelrod_first_strategies. A player named twice plays as two."
        ),
    ],
    self_play: Annotated[
        bool, typer.Option("--self-play", help="Each player also meets its own twin.")
    ] = False,
    games: arena.Games = None,
    rounds: arena.Rounds = None,
    prob_end: arena.ProbEnd = None,
    noise: arena.Noise = None,
    payoffs: options.Points = None,
    seed: arena.Seed = None,
    preset: arena.Preset = None,
    db: Annotated[Path | None, typer.Option(help="Store results here, and resume.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write the standings as CSV.")] = None,
    pairs_csv: Annotated[Path | None, typer.Option(help="Write each pair's result as CSV.")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    timeout: arena.Timeout = None,
    first_move_ms: arena.FirstMoveMs = None,
    move_ms: arena.MoveMs = None,
    config: options.ConfigFile = None,
    as_json: options.Json = False,
) -> None:
    """Play a round robin.

    The default is 10 games of 200 rounds a pair, with no noise.
    A field of only .asm files, executables or contest entries plays by that tool's rules.
    """
    from openevolve_lite.commands.arena.setting import RuleChoices
    from openevolve_lite.commands.arena.tournament import hold_tournament
    from openevolve_lite.disk import outputs
    from openevolve_lite.ipd.arena.exports import as_csv

    for path, other in ((csv, pairs_csv), (pairs_csv, csv)):
        if path:
            outputs.claim(path, ".csv", ".txt", others=[other, db, config, *players])
    choices = RuleChoices(preset, games, rounds, prob_end, noise, timeout, first_move_ms, move_ms)
    with terminal.progress("Pairs") as advance:
        result = hold_tournament(
            players,
            choices,
            self_play=self_play,
            seed=seed,
            payoffs=payoffs,
            config=config,
            database=db,
            workers=workers,
            scheduler=scheduler,
            progress=advance,
            notify=terminal.note,
            announce=terminal.note if as_json else terminal.say,
        )
    if db:
        terminal.note(f"Played {counted(result.played, 'pair')}; found {result.reused:,} in {db}.")

    places, lineup = result.places, result.lineup
    standings, pairs = list(map(vars, places)), list(map(vars, result.tallies))
    if as_json:
        counts = {"pairs_played": result.played, "pairs_reused": result.reused}
        terminal.say_json({"standings": standings, "pairs": pairs, "seed": lineup.seed} | counts)
    else:
        say_standings(places, lineup.conditions.rank_by_total)
    for path, rows in ((csv, standings), (pairs_csv, pairs)):
        if path:
            outputs.save(path, as_csv(rows))
    if all(place.disqualified for place in places):
        raise WorkError("Every entry was disqualified.")


def say_standings(places: Sequence[Place], by_total: bool) -> None:
    score, spec = (">Total points", ",.0f") if by_total else (">Points a round", ".3f")
    terminal.say_table(
        [">Rank", "Player", score, ">Wins", ">Draws", ">Losses", ">Forfeits"],
        [
            [
                figure(place.rank, "d"),
                place.name,
                figure(place.score, spec, place.error),
                *(f"{n:,}" for n in (place.wins, place.draws, place.losses, place.forfeits)),
            ]
            for place in places
            if not place.disqualified
        ],
    )
    for place in places:
        if place.disqualified:
            reason = place.disqualified.replace("\n", "\n    ")
            terminal.say(f"Disqualified: {place.name}: {reason}")


COMMANDS = [tournament]
