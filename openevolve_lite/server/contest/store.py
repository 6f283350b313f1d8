"""All of a contest's SQL. The site, the director and the organiser's commands share the file."""

import functools
import json
import sqlite3
import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from openevolve_lite.ipd.arena.results import Scoreline, Showing
from openevolve_lite.ipd.arena.standings import Pair
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.server.contest import schema
from openevolve_lite.server.contest.records import (
    Entrant,
    PlayedPair,
    Revision,
    TrialReport,
    Upload,
    token_hash,
)
from openevolve_lite.server.contest.settings import ContestSettings

_read_settings = functools.lru_cache(4)(ContestSettings.model_validate_json)
_PRESENT_PAIRS = """
    WITH field AS (SELECT name, digest FROM entrants JOIN uploads ON uploads.id = playing)
    SELECT a, b, showings, seconds {} FROM pairs
    WHERE terms = ? AND (a, digest_a) IN field AND (b, digest_b) IN field {}"""


class ContestStore:
    """Safe to share between threads, each of which gets a connection of its own."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        schema.prepare(folder, create=create)
        self.folder = folder
        self._thread = threading.local()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All or nothing, on one state of the file. Within another, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        self._run("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self._connection:
            yield

    def settings(self) -> ContestSettings:
        [[text]] = self._run("SELECT settings FROM contest")
        return _read_settings(text)

    def save_settings(self, settings: ContestSettings) -> None:
        self._run("UPDATE contest SET settings = ?, field = field + 1", settings.model_dump_json())

    def revision(self) -> Revision:
        waiting = "SELECT count(*) FROM uploads WHERE state = 'waiting'"
        [row] = self._run(f"SELECT field, board, board_field, ({waiting}) FROM contest")
        return Revision(*row)

    def board(self) -> str:
        [[text]] = self._run("SELECT board FROM boards")
        return str(text)

    def save_board(self, text: str, field: int) -> None:
        with self.transaction():
            self._run("INSERT OR REPLACE INTO boards VALUES (1, ?)", text)
            self._run("UPDATE contest SET board = board + 1, board_field = ?", field)

    def is_organiser(self, token: str) -> bool:
        return bool(self._run("SELECT 1 FROM contest WHERE organiser_hash = ?", token_hash(token)))

    def set_organiser(self, token: str) -> None:
        self._run("UPDATE contest SET organiser_hash = ?", token_hash(token))

    def entrants(self) -> list[Entrant]:
        return self._entrants("1")

    def entrant(self, number: int) -> Entrant | None:
        return next(iter(self._entrants("id = ?", number)), None)

    def entrant_named(self, name: str) -> Entrant | None:
        return next(iter(self._entrants("folded_name = ?", _folded(name))), None)

    def entrant_with(self, token: str) -> Entrant | None:
        return next(iter(self._entrants("token_hash = ?", token_hash(token))), None)

    def add_entrant(self, name: str, *, house: bool) -> Entrant:
        insert = "INSERT INTO entrants (name, folded_name, house) VALUES (?, ?, ?)"
        self._run(insert, name, _folded(name), house)
        return self._entrants("folded_name = ?", _folded(name))[0]

    def set_token(self, entrant: Entrant, token: str | None) -> None:
        hashed = token and token_hash(token)
        self._run("UPDATE entrants SET token_hash = ? WHERE id = ?", hashed, entrant.id)

    def withdraw(self, entrant: Entrant) -> None:
        """Takes the entry out of play, with any upload that waits for its trial."""
        with self.transaction():
            self._run(
                """UPDATE uploads SET state = 'removed' WHERE entrant = ?
                AND (state = 'waiting' OR id IN (SELECT playing FROM entrants))""",
                entrant.id,
            )
            self._set_playing(entrant.id, None)

    def add_upload(self, entrant: Entrant, filename: str, entry: Entry) -> Upload:
        with self.transaction():
            [[earlier]] = self._run("SELECT count(*) FROM uploads WHERE entrant = ?", entrant.id)
            self._run(
                "INSERT INTO uploads VALUES (NULL, ?, ?, ?, ?, ?, 'waiting', NULL, ?, ?)",
                *(entrant.id, earlier + 1, time.time(), filename),
                *(entry.version, entry.kind, entry.content),
            )
            return self._uploads("id = last_insert_rowid()")[0]

    def upload(self, number: int) -> Upload | None:
        return next(iter(self._uploads("id = ?", number)), None)

    def uploads_of(self, entrant: Entrant, since: float = 0) -> list[Upload]:
        """Oldest first."""
        return self._uploads("entrant = ? AND time > ?", entrant.id, since)

    def waiting_uploads(self) -> list[Upload]:
        return self._uploads("state = 'waiting'")

    def entry(self, upload: int) -> Entry:
        """An upload as a player, under its entrant's name."""
        query = """SELECT name, kind, content FROM uploads JOIN entrants ON entrants.id = entrant
            WHERE uploads.id = ?"""
        return Entry(*self._run(query, upload)[0])

    def settle_trial(self, upload: Upload, report: TrialReport) -> None:
        """An upload that passed takes the place of its entrant's entry."""
        with self.transaction():
            if self._uploads("id = ? AND state = 'waiting'", upload.id):
                row = ("failed" if report.error else "passed", report.model_dump_json(), upload.id)
                self._run("UPDATE uploads SET state = ?, trial = ? WHERE id = ?", *row)
                if not report.error:
                    self._set_playing(upload.entrant, upload.id)

    def save_pair(self, a: Entry, b: Entry, terms: str, played: PlayedPair) -> None:
        self._run(
            "INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(a.name, b.name, a.version, b.version, terms),
            *(json.dumps(played.showings), played.seconds, json.dumps(played.games), played.turns),
        )

    def pairs(self, name: str | None = None) -> dict[Pair, PlayedPair]:
        """The present entries' results under the present terms, without their games."""
        only, values = ("AND (a = ? OR b = ?)", (name, name)) if name else ("", ())
        rows = self._run(_PRESENT_PAIRS.format("", only), self.settings().terms, *values)
        return {(a, b): _played(*rest) for a, b, *rest in rows}

    def pair(self, pair: Pair) -> PlayedPair | None:
        query = _PRESENT_PAIRS.format(", games, turns", "AND a = ? AND b = ?")
        rows = self._run(query, self.settings().terms, *pair)
        return _played(*rows[0][2:]) if rows else None

    def _set_playing(self, entrant: int, upload: int | None) -> None:
        self._run("UPDATE entrants SET playing = ? WHERE id = ?", upload, entrant)
        self._run("UPDATE contest SET field = field + 1")

    def _entrants(self, condition: str, *values: object) -> list[Entrant]:
        columns = "id, name, house, token_hash NOT NULL, playing"
        query = f"SELECT {columns} FROM entrants WHERE {condition} ORDER BY folded_name"
        return [Entrant(*row) for row in self._run(query, *values)]

    def _uploads(self, condition: str, *values: object) -> list[Upload]:
        columns = "id, entrant, version, time, filename, digest, state, trial"
        rows = self._run(f"SELECT {columns} FROM uploads WHERE {condition} ORDER BY id", *values)
        return [
            Upload._make((*row, trial and TrialReport.model_validate_json(trial)))
            for *row, trial in rows
        ]

    def _run(self, statement: str, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread, "connection"):
            self._thread.connection = schema.connect(self.folder)
        connection: sqlite3.Connection = self._thread.connection
        return connection


def _folded(name: str) -> str:
    """Names that differ only in letter case or in the form of a letter are one name."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def _played(showings: str, seconds: float, games: str = "[]", turns: bytes = b"") -> PlayedPair:
    a, b = map(Showing._make, json.loads(showings))
    lines = (Scoreline(length, (*points,), (*why,)) for length, points, why in json.loads(games))
    return PlayedPair((a, b), seconds, tuple(lines), turns)
