"""Ratings, head-to-head results and the next opponent, from recorded games. Nothing is written."""

import difflib
from pathlib import Path

from openevolve_lite.commands.arena.setting import Notify, ignore
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena import leaderboard
from openevolve_lite.ipd.arena.database import read_records
from openevolve_lite.ipd.arena.leaderboard import Form, RatedPlayer, Suggestion
from openevolve_lite.ipd.arena.records import Records

_USUAL_FILES = (Path("matches.db"), Path("matches.json"))


def rate_players(database: Path | None = None, notify: Notify = ignore) -> list[RatedPlayer]:
    """Group by group, best first."""
    records = _read(database, notify)
    rows = leaderboard.leaderboard(records.tallies, records.names)
    if (groups := len({row.group for row in rows})) > 1:
        notify(
            f"Warning: no won game links these {groups} groups of players, so ratings compare "
            "only within a group. `suggest NAME` names a match to play."
        )
    return rows


def meetings(database: Path | None = None, notify: Notify = ignore) -> dict[str, dict[str, Form]]:
    """By player, in the order of the ratings, then by opponent."""
    records = _read(database, notify)
    forms = leaderboard.head_to_head(records.tallies)
    rows = leaderboard.leaderboard(records.tallies, records.names)
    return {row.name: forms.get(row.name, {}) for row in rows}


def next_opponents(
    name: str, database: Path | None = None, notify: Notify = ignore
) -> tuple[str, list[Suggestion]]:
    """The player's recorded name, and all others: first the one that would teach most about it."""
    records = _read(database, notify)
    player = _recorded(name, records)
    choices = leaderboard.suggest(player, records.tallies, records.names)
    if not choices:
        raise UsageError(f"{player} is the only recorded player. Record a match with another.")
    return player, choices


def _read(database: Path | None, notify: Notify) -> Records:
    records = read_records(database or next(filter(Path.exists, _USUAL_FILES), _USUAL_FILES[0]))
    if not records.tallies:
        notify("No games are recorded yet. Record some with `match --record`.")
    if records.rule_sets > 1:
        notify(
            f"Warning: these results mix {records.rule_sets} settings of length, noise and "
            "payoffs. Keep a database for each to rate them apart."
        )
    return records


def _recorded(typed: str, records: Records) -> str:
    """The name in the records. A player's plain name, or its file, means its latest version."""
    known = {name: versions[-1] for name, versions in records.versions.items()}
    known |= {name: name for name in records.names}
    folded = {name.casefold(): version for name, version in known.items()}
    for name in (typed, Path(typed).stem):
        if found := known.get(name) or folded.get(name.casefold()):
            return found
    near = difflib.get_close_matches(typed, known, n=1)
    hint = f"Did you mean {near[0]!r}?" if near else "`leaderboard` lists the names."
    raise UsageError(f"No games are recorded for {typed!r}. {hint}")
