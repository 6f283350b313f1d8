"""Every reply of a model, stored as it arrives, so that a killed profile pays for none twice."""

import dataclasses
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.integrity import damaged, require_whole
from openevolve_lite.ipd.profile.games import Plan
from openevolve_lite.llm import Reply

FILE_NAME = "replies.sqlite"
VERSION = 1
_SCHEMA = f"""
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS setup (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS replies (
    opponent TEXT, game INTEGER, round INTEGER, attempt INTEGER, move INTEGER, reply TEXT,
    PRIMARY KEY (opponent, game, round, attempt)
);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Question(NamedTuple):
    opponent: str
    game: int
    round: int
    attempt: int


class Answer(NamedTuple):
    """The move is stored too, so that a better parser cannot change a game already played."""

    move: int | None
    reply: Reply


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.answers = {
            Question(*row[:4]): Answer(row[4], Reply(**json.loads(row[5])))
            for row in database.execute("SELECT * FROM replies")
        }

    def add(self, question: Question, answer: Answer) -> None:
        reply = json.dumps(dataclasses.asdict(answer.reply))
        self._database.execute(
            "INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?)", (*question, answer.move, reply)
        )
        self.answers[question] = answer


@contextmanager
def open_journal(folder: Path, model: str, plan: Plan, template: str) -> Iterator[Journal]:
    path = folder / FILE_NAME
    setup = {"model": model, "prompt template": template, **vars(plan)}
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            # The lock lasts until the process ends, however it ends.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            require_whole(database, path)
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise UsageError(f"{path} is from a newer openevolve-lite. Upgrade to read it.")
            database.executescript(_SCHEMA)
            setup["payoffs"] = [float(payoff) for payoff in plan.payoffs.by_outcome]
            _check_setup(database, folder, {name: str(value) for name, value in setup.items()})
            try:
                journal = Journal(database)
            except (ValueError, TypeError) as error:
                raise damaged(path, "a stored reply cannot be read") from error
            yield journal
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise UsageError(f"Another profile is running in {folder}.") from error
        raise WorkError(f"Cannot use {path}: {error}.") from error


def _check_setup(database: sqlite3.Connection, folder: Path, setup: dict[str, str]) -> None:
    if not database.execute("SELECT 1 FROM replies").fetchone():
        database.executemany("REPLACE INTO setup VALUES (?, ?)", setup.items())
    for name, stored in database.execute("SELECT * FROM setup").fetchall():
        if stored != setup.get(name):
            was = "" if name == "prompt template" else f" ({stored})"
            raise UsageError(
                f"{folder} holds replies for another setting of {name}{was}. Repeat the first "
                "command to resume it, or choose another folder with -o."
            )
