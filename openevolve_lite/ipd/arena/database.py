"""The match database: one SQLite file that several processes may write at once."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from openevolve_lite.disk.database import Access, Database, damaged, opened
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.lineup import Lineup, Version
from openevolve_lite.ipd.arena.matches import pair_seed
from openevolve_lite.ipd.arena.records import Records, read_matches_json
from openevolve_lite.ipd.arena.results import Scoreline, Series, Showing, Tally, is_void
from openevolve_lite.ipd.arena.schema import FORMAT, keep_lineup
from openevolve_lite.ipd.arena.standings import Pair, pairs_of


class MatchDatabase:
    """Stored series and tournaments. `open_database` gives one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def record_match(
        self, a: Version, b: Version, conditions: Conditions, seed: int, series: Series
    ) -> bool:
        """False if these very games are stored already, as they must not count twice."""
        with self._database.writing():
            key = (self._enrol(a), self._enrol(b), conditions.terms, str(seed))
            query = "SELECT games FROM results WHERE (a, b, conditions, seed) = (?, ?, ?, ?)"
            if series in [_series(games) for [games] in self._database.execute(query, key)]:
                return False
            self._store(key, None, series)
        return True

    def record_pairs(self, lineup: Lineup, played: Mapping[Pair, Series]) -> None:
        versions = {version.name: version for version in lineup.versions}
        terms, schedule = lineup.conditions.terms, lineup.conditions.schedule
        with self._database.writing():
            for pair, series in played.items():
                a, b = (self._enrol(versions[name]) for name in pair)
                seed = pair_seed(lineup.seed, *pair)
                self._store((a, b, terms, str(seed)), json.dumps([a, b, schedule, seed]), series)

    def pairs(self, lineup: Lineup) -> dict[Pair, tuple[Showing, Showing]]:
        """Those of a tournament's pairs that are stored, and were played under its time limits."""
        known = {version: number for number, version in self._versions().items()}
        ids = {version.name: known[version] for version in lineup.versions if version in known}
        terms, schedule = lineup.conditions.terms, lineup.conditions.schedule
        query, found = "SELECT games FROM results WHERE slot = ? AND conditions = ?", {}
        for a, b in pairs_of(ids, lineup.self_play):
            slot = json.dumps([ids[a], ids[b], schedule, pair_seed(lineup.seed, a, b)])
            if row := self._database.execute(query, (slot, terms)).fetchone():
                found[a, b] = _series(row[0]).showings()
        return found

    def enter(self, lineup: Lineup, is_seed_chosen: bool) -> Lineup:
        """Stores a tournament. A seed that was only drawn gives way to the last on its schedule."""
        query = "SELECT lineup FROM lineups WHERE schedule = ? ORDER BY rowid DESC"
        with self._database.writing():
            last = self._database.execute(query, (lineup.conditions.schedule,)).fetchone()
            if last and not is_seed_chosen:
                lineup = lineup.model_copy(update={"seed": Lineup.model_validate_json(*last).seed})
            keep_lineup(self._database, lineup)
        return lineup

    def lineups(self) -> list[Lineup]:
        """Every tournament, the latest first."""
        rows = self._database.execute("SELECT lineup FROM lineups ORDER BY rowid DESC")
        return [Lineup.model_validate_json(text) for [text] in rows]

    def labels(self) -> dict[Version, str]:
        """A player with several versions appears as `name@1`, `name@2` and so on."""
        lines = defaultdict(list)
        for version in self._versions().values():
            lines[version.name].append(version)
        return {
            version: name if len(line) == 1 else f"{name}@{number}"
            for name, line in lines.items()
            for number, version in enumerate(line, 1)
        }

    def records(self) -> Records:
        """The results that ratings are made of: all but those of a disqualifying series."""
        with self._database.snapshot():
            labels, players = self.labels(), self._versions()
            rows = self._database.execute(
                """SELECT a, b, wins_a, wins_b, draws, mean_a, mean_b, conditions
                FROM results WHERE NOT void ORDER BY a, b, seed"""
            ).fetchall()
        tallies = [Tally(labels[players[a]], labels[players[b]], *row) for a, b, *row, _ in rows]
        played = {name for tally in tallies for name in (tally.a, tally.b)}
        versions = defaultdict(list)
        for version, label in labels.items():
            if label in played:
                versions[version.name].append(label)
        rules = {Conditions.model_validate_json(terms).rules for terms in {row[-1] for row in rows}}
        return Records(tallies, dict(versions), len(rules))

    def _versions(self) -> dict[int, Version]:
        rows = self._database.execute("SELECT id, name, digest FROM players ORDER BY id")
        return {number: Version(*version) for number, *version in rows}

    def _enrol(self, version: Version) -> int:
        self._database.execute("INSERT OR IGNORE INTO players VALUES (NULL, ?, ?)", version)
        query = "SELECT id FROM players WHERE name = ? AND digest = ?"
        return int(self._database.execute(query, version).fetchone()[0])

    def _store(self, key: tuple[int, int, str, str], slot: str | None, series: Series) -> None:
        a, b = showings = series.showings()
        tally = (a.wins, b.wins, a.draws, a.per_game, b.per_game)
        row = (*key, slot, is_void(showings), *tally, json.dumps(series.games))
        self._database.execute("REPLACE INTO results VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", row)


def _series(text: str) -> Series:
    games = json.loads(text)
    return Series(tuple(Scoreline(turns, (*points,), (*why,)) for turns, points, why in games))


@contextmanager
def open_database(path: Path, access: Access = "read") -> Iterator[MatchDatabase]:
    if path.suffix.lower() == ".json":
        raise UsageError(f"A matches.json such as {path} is only read. Record to a .db file.")
    with opened(path, FORMAT, access) as database:
        try:
            yield MatchDatabase(database)
        except (json.JSONDecodeError, ValidationError) as error:
            raise damaged(path, "a stored result cannot be read") from error


def read_records(path: Path) -> Records:
    if not path.is_file():
        raise UsageError(f"There are no results at {path}. Record some with `match --record`.")
    if path.suffix.lower() == ".json":
        return read_matches_json(path)
    with open_database(path) as database:
        return database.records()
