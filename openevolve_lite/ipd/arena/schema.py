"""The tables of the match database, and how those of older formats become them."""

import functools
from collections import defaultdict

from openevolve_lite.disk.database import Database, Format
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.lineup import Lineup, Version
from openevolve_lite.ipd.arena.matches import pair_seed

# The latest tournament has the highest rowid.
_LINEUPS = "CREATE TABLE lineups (identity TEXT PRIMARY KEY, schedule TEXT, lineup TEXT NOT NULL)"
_TABLES = (
    # The ids give the order of a player's versions.
    """CREATE TABLE players (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL, UNIQUE (name, digest))""",
    # `slot` names a tournament's pair, so that playing it again replaces its row. It is null for
    # a lone match. `void` marks a series in which a side was disqualified.
    """CREATE TABLE results (
        a INTEGER NOT NULL REFERENCES players, b INTEGER NOT NULL REFERENCES players,
        conditions TEXT NOT NULL, seed TEXT NOT NULL, slot TEXT UNIQUE, void INTEGER NOT NULL,
        wins_a INTEGER NOT NULL, wins_b INTEGER NOT NULL, draws INTEGER NOT NULL,
        mean_a REAL NOT NULL, mean_b REAL NOT NULL, games TEXT NOT NULL)""",
    "CREATE INDEX results_by_pair ON results (a, b)",
    _LINEUPS,
)


def keep_lineup(database: Database, lineup: Lineup) -> None:
    row = (lineup.identity, lineup.conditions.schedule, lineup.model_dump_json())
    database.execute("REPLACE INTO lineups VALUES (?, ?, ?)", row)


def _keep_every_lineup(database: Database) -> None:
    """Format 2 kept one lineup for each schedule, and none from before its own time."""
    rows = database.execute("SELECT schedule, lineup FROM lineups ORDER BY rowid")
    stored = {schedule: Lineup.model_validate_json(text) for schedule, text in rows}
    inferred = [each for each in _inferred(database) if each.conditions.schedule not in stored]
    for statement in ("DROP TABLE lineups", "DROP TABLE tournaments", _LINEUPS):
        database.execute(statement)
    for lineup in [*reversed(inferred), *stored.values()]:
        keep_lineup(database, lineup)


def _inferred(database: Database) -> list[Lineup]:
    """Format 1 kept only a seed. Its field is each player's last version to play under that."""
    seeds = dict(database.execute("SELECT schedule, seed FROM tournaments"))
    fields: dict[Conditions, dict[str, Version]] = defaultdict(dict)
    parse = functools.cache(Conditions.model_validate_json)
    for terms, seed, *pair in database.execute(
        """SELECT conditions, seed, a.name, a.digest, b.name, b.digest
        FROM results JOIN players a ON a.id = results.a JOIN players b ON b.id = results.b
        WHERE slot NOT NULL ORDER BY results.rowid DESC"""
    ):
        a, b, conditions = Version(*pair[:2]), Version(*pair[2:]), parse(terms)
        if int(seed) == pair_seed(int(seeds[conditions.schedule]), a.name, b.name):
            fields[conditions] = {a.name: a, b.name: b} | fields[conditions]
    lineups = []
    for conditions, versions in fields.items():
        # Other time limits make other conditions, but not another tournament.
        if (seed := seeds.pop(conditions.schedule, None)) is not None:
            # Nor did it keep the score's unit. Only `prison` plays one game, and it totals.
            shown = conditions.model_copy(update={"rank_by_total": conditions.games == 1})
            lineups.append(Lineup(conditions=shown, seed=seed, versions=tuple(versions.values())))
    return lineups


FORMAT = Format(
    "match database",
    _TABLES,
    migrations=[["CREATE TABLE lineups (schedule TEXT, lineup TEXT)"], [_keep_every_lineup]],
    mark=b"IPDa",
)
