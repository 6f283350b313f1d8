"""The `tournament` command."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from openevolve_lite.cli import arena, options, terminal
from openevolve_lite.cli.arena import counted, figure
from openevolve_lite.errors import UsageError, WorkError

if TYPE_CHECKING:
    from openevolve_lite.ipd.arena.tournament import Place


def tournament(
    players: Annotated[list[str], typer.Argument(help="Files, folders of them, or axelrod names.")],
    games: arena.Games = None,
    rounds: arena.Rounds = None,
    prob_end: arena.ProbEnd = None,
    noise: arena.Noise = None,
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
    """Play a round robin, without self-play.

    The default is 10 games of 200 rounds a pair, with no noise.
    A field of .asm files plays by prison's rules; executables, by Bastille's.
    """
    from openevolve_lite.ipd.arena.database import open_database
    from openevolve_lite.ipd.arena.entrants import gather
    from openevolve_lite.ipd.arena.exports import write_csv
    from openevolve_lite.ipd.arena.tournament import Place, RoundRobin
    from openevolve_lite.workers import open_pool

    entrants = gather(players)
    if entrants.skipped:
        terminal.note(f"Left out, as they are not players: {', '.join(entrants.skipped)}")
    entries = entrants.named_apart()
    if len(entries) < 2:
        reasons = entrants.unreadable.values()
        raise UsageError(" ".join(["A tournament needs two different players or more.", *reasons]))
    conditions = arena.choose_conditions(
        entries,
        preset,
        "axelrod",
        games=games,
        turns=rounds,
        prob_end=prob_end,
        noise=noise,
        seconds=timeout,
        first_move_ms=first_move_ms,
        move_ms=move_ms,
    )
    sandbox = arena.sandbox_for(entries, config)

    with ExitStack() as stack:
        database = stack.enter_context(open_database(db)) if db else None
        if database:
            seed = database.tournament_seed(conditions, seed, arena.draw_seed())
        seed = arena.draw_seed() if seed is None else seed
        heading = (
            f"{len(entries)} players; each pair plays {arena.describe(conditions)}, seed {seed}"
        )
        (terminal.note if as_json else terminal.say)(heading)
        event = RoundRobin(entries, conditions, seed, database)
        if not event.finished:
            workers = min(workers or os.cpu_count() or 1, math.comb(len(entries), 2))
            pool = stack.enter_context(open_pool(workers, scheduler))
            with terminal.progress("Pairs") as advance:
                event.play(pool, sandbox, advance)
    if db:
        terminal.note(f"Played {counted(event.played, 'pair')}; found {event.reused:,} in {db}.")

    places = event.standings()
    places += [Place(Path(at).stem, disqualified=why) for at, why in entrants.unreadable.items()]
    standings = [asdict(place) for place in places]
    pairs = [asdict(series.tally(*pair)) for pair, series in event.results.items()]
    if as_json:
        counts = {"pairs_played": event.played, "pairs_reused": event.reused}
        terminal.say_json({"standings": standings, "pairs": pairs, "seed": seed} | counts)
    else:
        _say_standings(places, conditions.rank_by_total)
    for path, rows in ((csv, standings), (pairs_csv, pairs)):
        if path:
            write_csv(path, rows)
    if all(place.disqualified for place in places):
        raise WorkError("Every entry was disqualified.")


def _say_standings(places: Sequence[Place], by_total: bool) -> None:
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
