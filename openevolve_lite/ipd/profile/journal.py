"""Every reply of a model, stored as it arrives, so that a killed profile pays for none twice."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.disk.database import Database, Format, damaged, opened
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.profile.games import Design
from openevolve_lite.llm import Reply

FILE_NAME = "replies.sqlite"
_TABLES = (
    "CREATE TABLE setup (name TEXT PRIMARY KEY, value TEXT)",
    """CREATE TABLE replies (
        opponent TEXT, game INTEGER, round INTEGER, attempt INTEGER, move INTEGER, reply TEXT,
        PRIMARY KEY (opponent, game, round, attempt))""",
)
FORMAT = Format("profile journal", _TABLES, exclusive=True)


class Call(NamedTuple):
    """Which move the model is asked for, and for which time."""

    opponent: str
    game: int
    round: int
    attempt: int


class Answer(NamedTuple):
    """The move is stored too, so that a better parser cannot change a game already played."""

    move: int | None
    reply: Reply


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.answers = {
            Call(*row[:4]): Answer(row[4], Reply(**json.loads(row[5])))
            for row in database.execute("SELECT * FROM replies")
        }

    def add(self, call: Call, answer: Answer) -> None:
        reply = json.dumps(dataclasses.asdict(answer.reply))
        with self._database.writing():
            row = (*call, answer.move, reply)
            self._database.execute("INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?)", row)
        self.answers[call] = answer


@contextmanager
def open_journal(folder: Path, model: str, design: Design, template: str) -> Iterator[Journal]:
    path = folder / FILE_NAME
    setup = {"model": model, "prompt template": template, **vars(design)}
    setup["payoffs"] = [float(payoff) for payoff in design.payoffs.by_outcome]
    with opened(path, FORMAT, "create") as database:
        _check_setup(database, folder, {name: str(value) for name, value in setup.items()})
        try:
            journal = Journal(database)
        except (ValueError, TypeError) as error:
            raise damaged(path, "a stored reply cannot be read") from error
        yield journal


def _check_setup(database: Database, folder: Path, setup: dict[str, str]) -> None:
    if not database.execute("SELECT 1 FROM replies").fetchone():
        with database.writing():
            database.executemany("REPLACE INTO setup VALUES (?, ?)", setup.items())
    for name, stored in database.execute("SELECT * FROM setup").fetchall():
        if stored != setup.get(name):
            was = "" if name == "prompt template" else f" ({stored})"
            raise UsageError(
                f"{folder} holds replies for another setting of {name}{was}. Repeat the first "
                "command to resume it, or choose another folder with -o."
            )
