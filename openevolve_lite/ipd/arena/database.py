"""The match database: one SQLite file that several processes may write at once."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.records import Records, read_matches_json
from openevolve_lite.ipd.arena.results import Game, Series, Tally

FORMAT = 1
_APPLICATION = int.from_bytes(b"IPDa")
_LOCK_SECONDS = 60
_SCHEMA = (
    # The ids give the order of a player's versions.
    """CREATE TABLE players (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL, UNIQUE (name, digest))""",
    # A tournament's pair has a slot, so that it is never counted twice. A lone match has none.
    """CREATE TABLE results (
        a INTEGER NOT NULL REFERENCES players, b INTEGER NOT NULL REFERENCES players,
        conditions TEXT NOT NULL, seed TEXT NOT NULL, slot TEXT UNIQUE, void INTEGER NOT NULL,
        wins_a INTEGER NOT NULL, wins_b INTEGER NOT NULL, draws INTEGER NOT NULL,
        mean_a REAL NOT NULL, mean_b REAL NOT NULL, games TEXT NOT NULL)""",
    "CREATE INDEX results_by_pair ON results (a, b)",
    "CREATE TABLE tournaments (schedule TEXT PRIMARY KEY, seed TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class Version(NamedTuple):
    name: str
    digest: str


class Fixture(NamedTuple):
    """All that decides a series of games."""

    a: Version
    b: Version
    conditions: Conditions
    seed: int


class MatchDatabase:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def record(self, fixture: Fixture, series: Series, *, in_tournament: bool = False) -> None:
        tally = series.tally("", "")
        with _writing(self._connection):
            key = self._key(fixture)
            slot = json.dumps([*key[:2], fixture.conditions.schedule, fixture.seed])
            self._connection.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *key,
                    slot if in_tournament else None,
                    series.void,
                    *(tally.wins_a, tally.wins_b, tally.draws, tally.mean_a, tally.mean_b),
                    json.dumps(series.games),
                ),
            )

    def find(self, fixture: Fixture) -> Series | None:
        row = self._connection.execute(
            """SELECT games FROM results
            WHERE a = (SELECT id FROM players WHERE name = ? AND digest = ?)
              AND b = (SELECT id FROM players WHERE name = ? AND digest = ?)
              AND conditions = ? AND seed = ?""",
            (*fixture.a, *fixture.b, fixture.conditions.terms, str(fixture.seed)),
        ).fetchone()
        if row is None:
            return None
        games = json.loads(row[0])
        return Series(tuple(Game(rounds, (*points,), (*why,)) for rounds, points, why in games))

    def tournament_seed(self, conditions: Conditions, chosen: int | None, drawn: int) -> int:
        """The chosen seed; else that of the last such tournament, so that it resumes."""
        conflict, seed = ("IGNORE", drawn) if chosen is None else ("REPLACE", chosen)
        with _writing(self._connection):
            insert = f"INSERT OR {conflict} INTO tournaments VALUES (?, ?)"
            self._connection.execute(insert, (conditions.schedule, str(seed)))
            query = "SELECT seed FROM tournaments WHERE schedule = ?"
            return int(self._connection.execute(query, (conditions.schedule,)).fetchone()[0])

    def records(self) -> Records:
        """A player with several versions appears as `name@1`, `name@2` and so on."""
        # Results first: players are only ever added, so a writer in between does no harm.
        rows = self._connection.execute(
            """SELECT a, b, wins_a, wins_b, draws, mean_a, mean_b,
                json_extract(conditions, '$.rules')
            FROM results WHERE NOT void ORDER BY a, b, seed"""
        ).fetchall()
        ids = defaultdict(list)
        for player, name in self._connection.execute("SELECT id, name FROM players ORDER BY id"):
            ids[name].append(player)
        labels = {
            player: name if len(players) == 1 else f"{name}@{number}"
            for name, players in ids.items()
            for number, player in enumerate(players, 1)
        }
        played = {player for row in rows for player in row[:2]}
        versions = {
            name: [labels[player] for player in players if player in played]
            for name, players in ids.items()
            if played.intersection(players)
        }
        tallies = [Tally(labels[a], labels[b], *figures) for a, b, *figures, _ in rows]
        return Records(tallies, versions, len({row[-1] for row in rows}))

    def _key(self, fixture: Fixture) -> tuple[int, int, str, str]:
        a, b = self._player(fixture.a), self._player(fixture.b)
        return a, b, fixture.conditions.terms, str(fixture.seed)

    def _player(self, version: Version) -> int:
        self._connection.execute("INSERT OR IGNORE INTO players VALUES (NULL, ?, ?)", version)
        query = "SELECT id FROM players WHERE name = ? AND digest = ?"
        return int(self._connection.execute(query, version).fetchone()[0])


@contextmanager
def open_database(path: Path) -> Iterator[MatchDatabase]:
    """Creates the database if there is none."""
    if path.suffix.lower() == ".json":
        raise UsageError(f"A matches.json such as {path} is only read. Record to a .db file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise UsageError(f"Cannot open {path} as a match database: {error}.") from error
    with closing(connection):
        try:
            _prepare(connection, path)
        except sqlite3.DatabaseError as error:
            raise UsageError(f"Cannot use {path} as a match database: {error}.") from error
        try:
            yield MatchDatabase(connection)
        except sqlite3.DatabaseError as error:
            raise WorkError(f"The match database {path} failed: {error}.") from error


def read_records(path: Path) -> Records:
    if not path.is_file():
        raise UsageError(f"There are no results at {path}. Record some with `match --record`.")
    if path.suffix.lower() == ".json":
        return read_matches_json(path)
    with open_database(path) as database:
        return database.records()


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    def is_empty() -> bool:
        return not connection.execute("SELECT 1 FROM sqlite_master").fetchall()

    if is_empty():
        with _writing(connection):
            # Another process may have got here first.
            for statement in _SCHEMA if is_empty() else ():
                connection.execute(statement)
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise UsageError(f"{path} is some other database. Give --db a file of its own.")
    if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
        raise UsageError(f"{path} was written by a newer openevolve-lite. Upgrade to use it.")


@contextmanager
def _writing(connection: sqlite3.Connection) -> Iterator[None]:
    # Taking the lock first makes writers queue; taking it later can fail at once.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
