"""A contest's SQLite file: its tables, and the way from its earlier format."""

from openevolve_lite.disk.database import Database, Format
from openevolve_lite.server.contest.settings import ContestSettings

FILE = "contest.sqlite"


def _add_settings(database: Database) -> None:
    settings = ContestSettings().model_dump_json()
    database.execute("INSERT INTO contest (settings) VALUES (?)", (settings,))


_FORMAT_1 = (
    """CREATE TABLE contest (
        settings TEXT NOT NULL, organiser_hash TEXT, field INTEGER NOT NULL DEFAULT 1,
        board INTEGER NOT NULL DEFAULT 0, board_field INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE boards (id INTEGER PRIMARY KEY, board TEXT NOT NULL)",
    """CREATE TABLE entrants (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, folded_name TEXT NOT NULL UNIQUE,
        house INTEGER NOT NULL, token_hash TEXT UNIQUE, playing INTEGER REFERENCES uploads)""",
    """CREATE TABLE uploads (
        id INTEGER PRIMARY KEY, entrant INTEGER NOT NULL REFERENCES entrants,
        version INTEGER NOT NULL, time REAL NOT NULL, filename TEXT NOT NULL, digest TEXT NOT NULL,
        state TEXT NOT NULL, trial TEXT, kind TEXT NOT NULL, content BLOB NOT NULL,
        UNIQUE (entrant, version))""",
    "CREATE INDEX waiting_uploads ON uploads (id) WHERE state = 'waiting'",
    # A pair has one row, which counts only while its digests and terms are the present ones.
    """CREATE TABLE pairs (
        a TEXT NOT NULL, b TEXT NOT NULL, digest_a TEXT NOT NULL, digest_b TEXT NOT NULL,
        terms TEXT NOT NULL, showings TEXT NOT NULL, seconds REAL NOT NULL, games TEXT NOT NULL,
        turns BLOB NOT NULL, PRIMARY KEY (a, b))""",
    "CREATE INDEX pairs_by_b ON pairs (b)",
    _add_settings,
)
_TO_FORMAT_2 = (
    "ALTER TABLE entrants ADD salt TEXT",
    "ALTER TABLE entrants ADD deleted INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE contest ADD missing_pairs INTEGER NOT NULL DEFAULT 0",
    # `form` tells a form that is sent again. `edits` is what to write back, to undo the change.
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY, time REAL NOT NULL, done TEXT NOT NULL, form TEXT UNIQUE,
        edits TEXT)""",
    # The board only sums up the pairs, and `serve` makes it anew.
    "DELETE FROM boards",
)

FORMAT = Format(
    "contest",
    tables=(*_FORMAT_1, *_TO_FORMAT_2),
    migrations=[_TO_FORMAT_2],
    mark=b"IPDc",
    write_ahead=True,
)
