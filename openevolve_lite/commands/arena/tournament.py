"""A round robin between files, folders of them, axelrod names and entries."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from openevolve_lite.commands.arena import setting
from openevolve_lite.commands.arena.setting import Notify, OnProgress, RuleChoices, ignore
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.database import Lineup, Version, open_database
from openevolve_lite.ipd.arena.entrants import gather
from openevolve_lite.ipd.arena.results import Tally
from openevolve_lite.ipd.arena.standings import Place
from openevolve_lite.ipd.arena.tournament import RoundRobin
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.workers import open_pool

if TYPE_CHECKING:
    from openevolve_lite.config import Config


@dataclass(frozen=True)
class HeldTournament:
    """The result of `hold_tournament`."""

    conditions: Conditions
    seed: int
    standings: list[Place]
    pairs: list[Tally]
    # How many pairs were played now, and how many were found in the database.
    played: int
    reused: int


def hold_tournament(
    players: Sequence[str | Entry],
    choices: RuleChoices,
    *,
    seed: int | None = None,
    config: Config | Path | None = None,
    database: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    notify: Notify = ignore,
    announce: Notify = ignore,
) -> HeldTournament:
    """`announce` is told the rules and the seed before the first game."""
    entrants = gather(players)
    if entrants.skipped:
        notify(f"Left out, as they are not players: {', '.join(entrants.skipped)}")
    entries = entrants.named_apart()
    if len(entries) < 2:
        reasons = entrants.unreadable.values()
        raise UsageError(" ".join(["A tournament needs two different players or more.", *reasons]))
    conditions, sandbox = setting.prepare(entries, choices, "axelrod", config, notify)
    unreadable = tuple((Path(path).stem, why) for path, why in entrants.unreadable.items())

    with open_database(database) if database else nullcontext() as store:
        if store:
            seed = store.tournament_seed(conditions, seed, setting.draw_seed())
            field = tuple(Version(entry.name, entry.version) for entry in entries)
            store.enter(
                Lineup(conditions=conditions, seed=seed, versions=field, unreadable=unreadable)
            )
        seed = setting.draw_seed() if seed is None else seed
        announce(f"{len(entries)} players; each pair plays {conditions}, seed {seed}")
        event = RoundRobin(entries, conditions, seed, store)
        if event.missing:
            with open_pool(min(workers or os.cpu_count() or 1, event.missing), scheduler) as pool:
                event.play(pool, sandbox, progress)

    places = [*event.standings(), *(Place(name, disqualified=why) for name, why in unreadable)]
    pairs = [series.tally(*pair) for pair, series in event.counted.items()]
    return HeldTournament(conditions, seed, places, pairs, event.played, event.reused)
