"""The match database: one SQLite file that several processes may write at once."""

import functools
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, combinations
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import ValidationError

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.integrity import damaged, require_whole
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.records import Records, read_matches_json
from openevolve_lite.ipd.arena.results import Scoreline, Series, Tally
from openevolve_lite.ipd.arena.standings import Pair
from openevolve_lite.section import Section
from openevolve_lite.seeding import derive_seed

FORMAT = 2
_APPLICATION = int.from_bytes(b"IPDa")
_LOCK_SECONDS = 60
_FORMAT_1 = (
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
    "CREATE TABLE tournaments (schedule TEXT PRIMARY KEY, seed TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION}",
)
# Each tournament's latest field. In format 1, it has to be inferred from the results.
_FORMAT_2 = ("CREATE TABLE lineups (schedule TEXT PRIMARY KEY, lineup TEXT NOT NULL)",)
_MIGRATIONS = (_FORMAT_1, _FORMAT_2)


class Version(NamedTuple):
    """A player, with a digest of its file."""

    name: str
    digest: str


class Booking(NamedTuple):
    """Who plays a series, under which conditions and seed: the key of a stored result."""

    a: Version
    b: Version
    conditions: Conditions
    seed: int

    @classmethod
    def in_tournament(cls, a: Version, b: Version, conditions: Conditions, seed: int) -> Self:
        """A pair's seed depends on its names alone, so another entry does not change its luck."""
        return cls(a, b, conditions, derive_seed(seed, "pair", a.name, b.name))


class Lineup(Section):
    """Who was entered in a tournament, and on what terms."""

    conditions: Conditions
    seed: int
    versions: tuple[Version, ...]
    # The name and the fault of each file that could not be read.
    unreadable: tuple[tuple[str, str], ...] = ()


class MatchDatabase:
    """Stored series and tournaments. `open_database` and `read_database` give one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def record(self, booking: Booking, series: Series, *, in_tournament: bool = False) -> None:
        tally = series.tally("", "")
        with _writing(self._connection):
            key = self._key(booking)
            slot = json.dumps([*key[:2], booking.conditions.schedule, booking.seed])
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

    def find(self, booking: Booking) -> Series | None:
        row = self._connection.execute(
            """SELECT games FROM results
            WHERE a = (SELECT id FROM players WHERE name = ? AND digest = ?)
              AND b = (SELECT id FROM players WHERE name = ? AND digest = ?)
              AND conditions = ? AND seed = ?""",
            (*booking.a, *booking.b, booking.conditions.terms, str(booking.seed)),
        ).fetchone()
        if row is None:
            return None
        games = json.loads(row[0])
        return Series(tuple(Scoreline(turns, (*points,), (*why,)) for turns, points, why in games))

    def tournament_pairs(
        self, versions: Iterable[Version], conditions: Conditions, seed: int
    ) -> Iterator[tuple[Pair, Series]]:
        """Those pairs of a round robin that are stored."""
        for a, b in combinations(sorted(versions), 2):
            if series := self.find(Booking.in_tournament(a, b, conditions, seed)):
                yield (a.name, b.name), series

    def tournament_seed(self, conditions: Conditions, chosen: int | None, drawn: int) -> int:
        """The chosen seed, else the stored one for this schedule, else `drawn`. It is stored."""
        conflict, seed = ("IGNORE", drawn) if chosen is None else ("REPLACE", chosen)
        with _writing(self._connection):
            insert = f"INSERT OR {conflict} INTO tournaments VALUES (?, ?)"
            self._connection.execute(insert, (conditions.schedule, str(seed)))
            query = "SELECT seed FROM tournaments WHERE schedule = ?"
            return int(self._connection.execute(query, (conditions.schedule,)).fetchone()[0])

    def enter(self, lineup: Lineup) -> None:
        """Stores a tournament's field, in place of the last one with the same schedule."""
        row = (lineup.conditions.schedule, lineup.model_dump_json())
        with _writing(self._connection):
            self._connection.execute("INSERT OR REPLACE INTO lineups VALUES (?, ?)", row)

    def lineups(self) -> list[Lineup]:
        """One for each set of rules under which a tournament was played, the latest first."""
        known = {}
        if _format(self._connection) >= 2:
            rows = self._connection.execute("SELECT * FROM lineups ORDER BY rowid DESC")
            known = {schedule: Lineup.model_validate_json(text) for schedule, text in rows}
        inferred = (each for each in self._inferred() if each.conditions.schedule not in known)
        return [*known.values(), *inferred]

    def _inferred(self) -> Iterator[Lineup]:
        """Format 1 keeps no field: take each player's last version to play under the last seed."""
        seeds = dict(self._connection.execute("SELECT schedule, seed FROM tournaments"))
        fields: dict[Conditions, dict[str, Version]] = defaultdict(dict)
        parse = functools.cache(Conditions.model_validate_json)
        for terms, seed, *pair in self._connection.execute(
            """SELECT conditions, seed, a.name, a.digest, b.name, b.digest
            FROM results JOIN players a ON a.id = results.a JOIN players b ON b.id = results.b
            WHERE slot NOT NULL ORDER BY results.rowid DESC"""
        ):
            a, b, conditions = Version(*pair[:2]), Version(*pair[2:]), parse(terms)
            booking = Booking.in_tournament(a, b, conditions, int(seeds[conditions.schedule]))
            if booking.seed == int(seed):
                fields[conditions] = {a.name: a, b.name: b} | fields[conditions]
        for conditions, versions in fields.items():
            # Other time limits make other conditions, but not another tournament.
            if (seed := seeds.pop(conditions.schedule, None)) is not None:
                # Nor does it keep the score's unit. Only `prison` plays one game, and it totals.
                shown = conditions.model_copy(update={"rank_by_total": conditions.games == 1})
                yield Lineup(conditions=shown, seed=seed, versions=tuple(versions.values()))

    def labels(self) -> dict[Version, str]:
        """A player with several versions appears as `name@1`, `name@2` and so on."""
        versions = defaultdict(list)
        for row in self._connection.execute("SELECT name, digest FROM players ORDER BY id"):
            versions[row[0]].append(Version(*row))
        return {
            version: name if len(line) == 1 else f"{name}@{number}"
            for name, line in versions.items()
            for number, version in enumerate(line, 1)
        }

    def records(self) -> Records:
        """The results that ratings are made of: all but those of a disqualifying series."""
        # Results first: players are only ever added, so a writer in between does no harm.
        rows = self._connection.execute(
            """SELECT a.name, a.digest, b.name, b.digest, wins_a, wins_b, draws, mean_a, mean_b,
                conditions
            FROM results JOIN players a ON a.id = results.a JOIN players b ON b.id = results.b
            WHERE NOT void ORDER BY results.a, results.b, seed"""
        ).fetchall()
        labels = self.labels()
        tallies = [Tally(labels[row[:2]], labels[row[2:4]], *row[4:-1]) for row in rows]
        played = {name for tally in tallies for name in (tally.a, tally.b)}
        versions = defaultdict(list)
        for version, label in labels.items():
            if label in played:
                versions[version.name].append(label)
        rules = {Conditions.model_validate_json(terms).rules for terms in {row[-1] for row in rows}}
        return Records(tallies, dict(versions), len(rules))

    def _key(self, booking: Booking) -> tuple[int, int, str, str]:
        a, b = self._player(booking.a), self._player(booking.b)
        return a, b, booking.conditions.terms, str(booking.seed)

    def _player(self, version: Version) -> int:
        self._connection.execute("INSERT OR IGNORE INTO players VALUES (NULL, ?, ?)", version)
        query = "SELECT id FROM players WHERE name = ? AND digest = ?"
        return int(self._connection.execute(query, version).fetchone()[0])


@contextmanager
def open_database(path: Path) -> Iterator[MatchDatabase]:
    """For writing. Creates the database if there is none, and brings an older one up to date."""
    if path.suffix.lower() == ".json":
        raise UsageError(f"A matches.json such as {path} is only read. Record to a .db file.")
    with _connected(path, writes=True) as connection:
        yield MatchDatabase(connection)


@contextmanager
def read_database(path: Path) -> Iterator[MatchDatabase]:
    """For reading: the file stays as it is, whatever it holds."""
    with _connected(path, writes=False) as connection:
        yield MatchDatabase(connection)


def read_records(path: Path) -> Records:
    if not path.is_file():
        raise UsageError(f"There are no results at {path}. Record some with `match --record`.")
    if path.suffix.lower() == ".json":
        return read_matches_json(path)
    with read_database(path) as database:
        return database.records()


@contextmanager
def _connected(path: Path, *, writes: bool) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        try:
            if writes:
                path.parent.mkdir(parents=True, exist_ok=True)
            # Not `mode=ro`, which cannot roll back the half-written row of a killed writer.
            uri = f"{path.absolute().as_uri()}?mode={'rwc' if writes else 'rw'}"
            connection = sqlite3.connect(uri, _LOCK_SECONDS, isolation_level=None, uri=True)
            stack.callback(connection.close)
            connection.execute(f"PRAGMA query_only = {not writes}")
            require_whole(connection, path)
            _check(connection, path, may_be_empty=writes)
            if writes and _format(connection) < FORMAT:
                _migrate(connection)
        except (OSError, sqlite3.Error) as error:
            raise UsageError(f"Cannot use {path} as a match database: {error}.") from error
        try:
            yield connection
        except sqlite3.DatabaseError as error:
            raise WorkError(f"The match database {path} failed: {error}.") from error
        except (json.JSONDecodeError, ValidationError) as error:
            raise damaged(path, "a stored result cannot be read") from error


def _check(connection: sqlite3.Connection, path: Path, *, may_be_empty: bool) -> None:
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
        if not may_be_empty:
            raise UsageError(f"{path} is empty. Record results with `match --record`.")
    elif connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise UsageError(f"{path} is some other database. Give --db a file of its own.")
    elif _format(connection) > FORMAT:
        raise UsageError(f"{path} was written by a newer openevolve-lite. Upgrade to use it.")


def _migrate(connection: sqlite3.Connection) -> None:
    with _writing(connection):
        # The format is read under the lock, as another process may have got here first.
        for statement in chain(*_MIGRATIONS[_format(connection) :]):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT}")


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def _writing(connection: sqlite3.Connection) -> Iterator[None]:
    # Taking the lock first makes writers queue; taking it later can fail at once.
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield
