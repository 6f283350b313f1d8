"""A round robin between files, folders of them, axelrod's names and sets, and entries."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from openevolve_lite.commands.arena import setting
from openevolve_lite.commands.arena.setting import Notify, OnProgress, RuleChoices, ignore
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.database import open_database
from openevolve_lite.ipd.arena.entrants import gather
from openevolve_lite.ipd.arena.lineup import Lineup, Version
from openevolve_lite.ipd.arena.tournament import RoundRobin
from openevolve_lite.ipd.game import PayoffsLike
from openevolve_lite.ipd.players.sources import Entry


def hold_tournament(
    players: Sequence[str | Entry],
    choices: RuleChoices,
    *,
    self_play: bool = False,
    seed: int | None = None,
    payoffs: PayoffsLike | None = None,
    config: setting.ConfigSource = None,
    database: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    notify: Notify = ignore,
    announce: Notify = ignore,
) -> RoundRobin:
    """`announce` is told the rules and the seed before the first game."""
    entrants = gather(players)
    if entrants.skipped:
        notify(f"Left out, as they are not players: {', '.join(entrants.skipped)}")
    conditions, sandbox = setting.prepare(
        entrants.entries, choices, "axelrod", payoffs, config, notify
    )
    if undefined := entrants.drop_undefined(conditions.rules):
        notify(f"Left out, as these payoffs do not define them: {'; '.join(undefined)}")
    entries = entrants.by_name()
    if len(entries) < 2:
        reasons = entrants.unreadable.values()
        raise UsageError(" ".join(["A tournament needs two players or more.", *reasons]))
    lineup = Lineup(
        conditions=conditions,
        seed=setting.draw_seed() if seed is None else seed,
        versions=tuple(Version(name, entry.version) for name, entry in entries.items()),
        unreadable=tuple((Path(path).stem, why) for path, why in entrants.unreadable.items()),
        self_play=self_play,
    )
    with open_database(database, "create") if database else nullcontext() as store:
        if store:
            lineup = store.enter(lineup, is_seed_chosen=seed is not None)
        field = f"{len(entries)} players{', with self-play' * self_play}"
        announce(f"{field}; each pair plays {conditions}, seed {lineup.seed}")
        event = RoundRobin(entries, lineup, sandbox, store)
        event.play(workers, scheduler, progress)
    return event
