"""All of a contest's SQL. The site, the director and the organiser's commands share the file."""

import functools
import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from openevolve_lite.disk.database import Access, Database, connect, damaged
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.results import Scoreline, Showing
from openevolve_lite.ipd.arena.standings import Pair
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.server.contest import folders
from openevolve_lite.server.contest.names import folded
from openevolve_lite.server.contest.records import (
    Admission,
    Change,
    Edit,
    Entrant,
    PlayedPair,
    Revision,
    Upload,
    derived_token,
    new_token,
    token_hash,
)
from openevolve_lite.server.contest.schema import FILE, FORMAT
from openevolve_lite.server.contest.settings import ContestSettings

_read_settings = functools.lru_cache(4)(ContestSettings.model_validate_json)
_PRESENT_PAIRS = """
    WITH field AS (SELECT name, digest FROM entrants JOIN uploads ON uploads.id = playing)
    SELECT a, b, showings, seconds {} FROM pairs
    WHERE terms = ? AND (a, digest_a) IN field AND (b, digest_b) IN field {}"""
# The columns that the organiser's jobs write to, besides the settings.
_EDITABLE = {
    "entrants": ("name", "folded_name", "token_hash", "salt", "playing", "deleted"),
    "uploads": ("state",),
}


class ContestStore:
    """Safe to share between threads: each borrows a connection for as long as it needs one."""

    def __init__(self, folder: Path, access: Access = "write") -> None:
        self.folder, self._access = folder, access
        self._idle: list[Database] = []
        self._thread = threading.local()
        if not folders.holds(folder, FILE):
            if access != "create":
                raise UsageError(f"There is no contest in {folder}. `invite` starts one.")
            folders.require_free(folder)
            with suppress(OSError):  # Connecting fails too, and says why.
                folder.mkdir(parents=True, exist_ok=True)
                (folder / FILE).touch(0o600)
        try:
            self.settings()
        except ValueError as error:
            raise damaged(folder / FILE, "its settings cannot be read") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, all or nothing. Within another, it is part of that one."""
        with self._database() as database, database.writing():
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reading within sees one state of the file."""
        with self._database() as database, database.snapshot():
            yield

    def settings(self) -> ContestSettings:
        [[text]] = self._run("SELECT settings FROM contest")
        return _read_settings(text)

    def save_settings(self, settings: ContestSettings) -> None:
        if settings != self.settings():
            update = "UPDATE contest SET settings = ?, field = field + 1"
            self._write(update, settings.model_dump_json())

    def revision(self) -> Revision:
        waiting = "SELECT count(*) FROM uploads WHERE state = 'waiting'"
        query = f"SELECT field, board, board_field, missing_pairs, ({waiting}) FROM contest"
        return Revision(*self._run(query)[0])

    def board(self) -> str:
        [[text]] = self._run("SELECT board FROM boards")
        return str(text)

    def save_board(self, text: str, field: int, missing_pairs: int) -> None:
        with self.writing():
            self._run("INSERT OR REPLACE INTO boards VALUES (1, ?)", text)
            update = "UPDATE contest SET board = board + 1, board_field = ?, missing_pairs = ?"
            self._run(update, field, missing_pairs)

    def is_organiser(self, token: str) -> bool:
        return bool(self._run("SELECT 1 FROM contest WHERE organiser_hash = ?", token_hash(token)))

    def new_organiser_token(self) -> str:
        """The earlier one stops working."""
        token = new_token()
        self._write("UPDATE contest SET organiser_hash = ?", token_hash(token))
        return token

    def entrants(self) -> list[Entrant]:
        return self._entrants("1")

    def field(self) -> dict[str, Entrant]:
        """The entrants who have an entry playing, by name."""
        return {each.name: each for each in self._entrants("playing")}

    def entrant(self, number: int) -> Entrant | None:
        return next(iter(self._entrants("id = ?", number)), None)

    def entrant_named(self, name: str) -> Entrant | None:
        return next(iter(self._entrants("folded_name = ?", folded(name))), None)

    def entrant_with(self, token: str) -> Entrant | None:
        return next(iter(self._entrants("token_hash = ?", token_hash(token))), None)

    def add_entrant(self, name: str, *, house: bool) -> Entrant:
        insert = "INSERT INTO entrants (name, folded_name, house) VALUES (?, ?, ?)"
        self._write(insert, name, folded(name), house)
        return self._entrants("folded_name = ?", folded(name))[0]

    def rename(self, entrant: Entrant, name: str) -> None:
        self._set("entrants", entrant.id, name=name, folded_name=folded(name))

    def delete(self, entrant: Entrant) -> None:
        """The row is only hidden, so that this can be undone. No name folds to a leading space."""
        self.withdraw(entrant)
        self._set("entrants", entrant.id, deleted=True, folded_name=f" {entrant.id}")

    def make_link(self, entrant: Entrant, secret: str) -> None:
        salt = new_token()
        hashed = token_hash(derived_token(secret, salt))
        update = "UPDATE entrants SET salt = ?, token_hash = ? WHERE id = ?"
        self._write(update, salt, hashed, entrant.id)

    def revoke(self, entrant: Entrant) -> None:
        self._write("UPDATE entrants SET token_hash = NULL WHERE id = ?", entrant.id)

    def tokens(self, secret: str) -> dict[str, str]:
        """By name, the working tokens that were made with this secret."""
        query = "SELECT name, salt, token_hash FROM entrants WHERE salt NOT NULL AND NOT deleted"
        rows = self._run(f"{query} ORDER BY folded_name")
        tokens = ((name, derived_token(secret, salt), hashed) for name, salt, hashed in rows)
        return {name: token for name, token, hashed in tokens if token_hash(token) == hashed}

    def withdraw(self, entrant: Entrant) -> None:
        """Takes the entry out of play, with any upload that waits for its trial."""
        with self.writing():
            self._run(
                """UPDATE uploads SET state = 'removed' WHERE entrant = ?
                AND (state = 'waiting' OR id IN (SELECT playing FROM entrants))""",
                entrant.id,
            )
            self._set("entrants", entrant.id, playing=None)

    def add_upload(self, entrant: Entrant, filename: str, entry: Entry) -> Upload:
        with self.writing():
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

    def last_uploads(self) -> dict[int, Upload]:
        """By the entrant's id."""
        last = self._uploads("id IN (SELECT max(id) FROM uploads GROUP BY entrant)")
        return {each.entrant: each for each in last}

    def waiting_uploads(self) -> list[Upload]:
        return self._uploads("state = 'waiting'")

    def entry(self, upload: int) -> Entry:
        """An upload as a player, under its entrant's name."""
        query = """SELECT name, kind, content FROM uploads JOIN entrants ON entrants.id = entrant
            WHERE uploads.id = ?"""
        return Entry(*self._run(query, upload)[0])

    def settle_trial(self, upload: Upload, report: Admission) -> None:
        """An upload that passed takes the place of its entrant's entry."""
        with self.writing():
            if self._uploads("id = ? AND state = 'waiting'", upload.id):
                row = ("failed" if report.error else "passed", report.model_dump_json(), upload.id)
                self._run("UPDATE uploads SET state = ?, trial = ? WHERE id = ?", *row)
                if not report.error:
                    self._set("entrants", upload.entrant, playing=upload.id)

    def save_pair(self, a: Entry, b: Entry, terms: str, played: PlayedPair) -> None:
        self._write(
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

    def editable_values(self) -> dict[tuple[str, int, str], object]:
        """All that the organiser can change, by table, row and column."""
        settings = self.settings().model_dump(
            mode="json", exclude={"rules_are_own", "rules_changed"}
        )
        values = {("settings", 1, name): value for name, value in settings.items()}
        for table, columns in _EDITABLE.items():
            for row, *cells in self._run(f"SELECT id, {', '.join(columns)} FROM {table}"):
                values |= {(table, row, name): v for name, v in zip(columns, cells, strict=True)}
        return values

    def add_change(self, done: str, form: str | None, edits: Sequence[Edit]) -> Change:
        row = (time.time(), done, form, json.dumps(edits) if edits else None)
        self._write("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", *row)
        return self.changes()[0]

    def changes(self, form: str | None = None) -> list[Change]:
        """Newest first: all, or the one that this form made."""
        query = "SELECT id, time, done, edits NOT NULL FROM changes WHERE ? IS NULL OR form = ?"
        return [Change(*row) for row in self._run(f"{query} ORDER BY id DESC", form, form)]

    def revert(self, change: Change) -> bool:
        """Writes back what the change replaced, unless any of that has changed again since."""
        [[text]] = self._run("SELECT edits FROM changes WHERE id = ?", change.id)
        edits, values = list(map(Edit._make, json.loads(text))), self.editable_values()
        if any(values[edit[:3]] != edit.after for edit in edits):
            return False
        settings = {edit.column: edit.before for edit in edits if edit.table == "settings"}
        self.save_settings(self.settings().changed(**settings))
        try:
            for table, row, column, before, _ in edits:
                if column in _EDITABLE.get(table, ()):
                    self._set(table, row, **{column: before})
        except sqlite3.IntegrityError:  # Someone else has the name now.
            return False
        self._write("UPDATE changes SET edits = NULL WHERE id = ?", change.id)
        return True

    def _set(self, table: str, row: int, **values: object) -> None:
        """For values that the director must hear of."""
        with self.writing():
            columns = ", ".join(f"{name} = ?" for name in values)
            self._run(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), row)
            self._run("UPDATE contest SET field = field + 1")

    def _entrants(self, condition: str, *values: object) -> list[Entrant]:
        columns = "id, name, house, token_hash NOT NULL, ifnull(playing, 0)"
        query = f"SELECT {columns} FROM entrants WHERE {condition} AND NOT deleted"
        return [Entrant(*row) for row in self._run(f"{query} ORDER BY folded_name", *values)]

    def _uploads(self, condition: str, *values: object) -> list[Upload]:
        columns = "id, entrant, version, time, filename, digest, state, trial"
        rows = self._run(f"SELECT {columns} FROM uploads WHERE {condition} ORDER BY id", *values)
        return [
            Upload._make((*row, trial and Admission.model_validate_json(trial)))
            for *row, trial in rows
        ]

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._database() as database:
            return database.execute(statement, values).fetchall()

    def _write(self, statement: str, *values: object) -> None:
        with self.writing():
            self._run(statement, *values)

    @contextmanager
    def _database(self) -> Iterator[Database]:
        """Connections are kept for reuse, since opening one checks the whole file."""
        if borrowed := getattr(self._thread, "database", None):
            yield borrowed
            return
        try:
            self._thread.database = self._idle.pop()
        except IndexError:
            self._thread.database = connect(self.folder / FILE, FORMAT, self._access)
        try:
            yield self._thread.database
        finally:
            self._idle.append(self._thread.database)
            del self._thread.database


def _played(showings: str, seconds: float, games: str = "[]", turns: bytes = b"") -> PlayedPair:
    a, b = map(Showing._make, json.loads(showings))
    lines = (Scoreline(length, (*points,), (*why,)) for length, points, why in json.loads(games))
    return PlayedPair((a, b), seconds, tuple(lines), turns)
