"""A profile rebuilt from its history file, and compared with its files cell by cell."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.profile import sheets
from openevolve_lite.ipd.profile.games import (
    OPPONENTS,
    Design,
    Game,
    History,
    Round,
    opponent_moves,
)
from openevolve_lite.ipd.profile.tables import HISTORY, REPLY_COLUMNS, SUMMARIES, VERSION, Table

MAX_PROBLEMS = 10
# So many rows too many are still read, so that the message can name the wrong ones.
_SPARE_ROWS = 1000
_PAYOFFS = re.compile(" ".join(rf"{name}=(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)" for name in "rstp"))
_SETUP = ("player", "games", "rounds", "seed", "payoffs", "version")

Sheet = Mapping[int, Mapping[str, str]]


def verify(place: Path) -> History:
    """The history in a profile's folder, or in one history file. A wrong cell is a WorkError."""
    path = _history_file(place)
    columns = (*_SETUP, *HISTORY.key, "move", "readable", *REPLY_COLUMNS)
    # The first rows say how many there should be, so a huge wrong file is refused unread.
    _, design = _setup(path, dict(islice(sheets.read(path, columns), _SPARE_ROWS)))
    sheet = _sheet(path, columns, design.total_rounds)
    history = _replayed(path, sheet)
    _compare(path, sheet, HISTORY, history)
    if path != place:
        for table in SUMMARIES:
            for summary in table.find(place):
                _compare(summary, _sheet(summary, table.key, len(OPPONENTS)), table, history)
    return history


def _sheet(path: Path, columns: Sequence[str], due: int) -> Sheet:
    sheet = dict(islice(sheets.read(path, columns), due + _SPARE_ROWS))
    if len(sheet) == due + _SPARE_ROWS:
        raise WorkError(f"{path} does not verify: it has far more than its {due:,} rows.")
    return sheet


def _history_file(place: Path) -> Path:
    if not place.is_dir():
        return place
    found = HISTORY.find(place)
    if not found:
        raise UsageError(
            f"{place} has no *_history_*.csv. If its profile was interrupted, repeat its command."
        )
    if len(found) > 1:
        raise UsageError(f"{place} has several history files. Name one, such as {found[0]}.")
    return found[0]


def _replayed(path: Path, sheet: Sheet) -> History:
    """The games that follow from the player's moves and the opponents' rules."""
    player, design = _setup(path, sheet)
    rows = {_key(row, HISTORY.key): row for row in reversed(list(sheet.values()))}
    games = []
    for name, number in design.fixtures:
        found = [rows.get((name.casefold(), number, at + 1), {}) for at in range(design.rounds)]
        moves = [int(sheets.says(row.get("move", ""), "D")) for row in found]
        others = opponent_moves(moves, design, name, number)
        games.append(Game(name, number, list(map(_round, moves, others, found))))
    return History(player, design, games)


def _round(move: int, other: int, row: Mapping[str, str]) -> Round:
    replies = tuple(row.get(each, "").removeprefix("'") for each in REPLY_COLUMNS[::-1])
    return Round(move, other, not sheets.says(row.get("readable", ""), "no"), replies)


def _setup(path: Path, sheet: Sheet) -> tuple[str, Design]:
    """Every row repeats the setup. The majority is believed, so that the odd row is named."""
    if not sheet:
        raise WorkError(f"{path} has no rounds.")
    cells = {c: Counter(row[c] for row in sheet.values()).most_common(1)[0][0] for c in _SETUP}
    games, rounds, seed, version = _key(cells, ("games", "rounds", "seed", "version"))
    if isinstance(version, int) and version > VERSION:
        raise UsageError(f"{path} is from a newer openevolve-lite. Upgrade to read it.")
    found = _PAYOFFS.fullmatch(sheets.essence(cells["payoffs"]))
    try:
        values = map(float, found.groups() if found else ())
        payoffs = Payoffs(**dict(zip(Payoffs.model_fields, values, strict=True)))
        design = Design(int(games), int(rounds), int(seed), payoffs)
    except (ValueError, UsageError) as error:
        raise WorkError(f"{path}: games, rounds, seed or payoffs has been changed.") from error
    return cells["player"].removeprefix("'"), design


def _key(row: Mapping[str, str], columns: Sequence[str]) -> tuple[str | int, ...]:
    def part(text: str) -> str | int:
        whole = [int(number) for number in sheets.readings(text) if number.is_integer()]
        return whole[0] if whole else sheets.essence(text)

    return tuple(part(row[column]) for column in columns)


def _compare(path: Path, sheet: Sheet, table: Table, history: History) -> None:
    problems = list(islice(_problems(sheet, table, history), MAX_PROBLEMS + 1))
    if problems:
        problems[MAX_PROBLEMS:] = ["and more"] * (len(problems) > MAX_PROBLEMS)
        raise WorkError("\n  ".join([f"{path} does not verify:", *problems]))


def _problems(sheet: Sheet, table: Table, history: History) -> Iterator[str]:
    due = {
        _key({column: sheets.shown(row[column]) for column in table.key}, table.key): row
        for row in table.rows(history)
    }
    numbers: dict[tuple[str | int, ...], int] = {}
    for number, row in sheet.items():
        key = _key(row, table.key)
        if key in numbers or key not in due:
            what = "is there twice" if key in numbers else "is no part of this profile"
            yield f"row {number}: {_named(row, table)} {what}"
        numbers.setdefault(key, number)
    for key, right in due.items():
        if key not in numbers:
            yield f"the row for {_named(right, table)} is missing"
            continue
        number = numbers[key]
        row = sheet[number]
        if lost := right.keys() - row.keys():
            yield f"the column {min(lost)} is missing"
            return
        wrong = [column for column, cell in right.items() if not sheets.says(row[column], cell)]
        if wrong == ["checksum"]:
            yield f"row {number}: move, readable, a reply or the checksum has been changed"
        elif wrong:
            column = wrong[0]
            hint = " from this row's move" if "checksum" in wrong and column == "payoff" else ""
            yield (
                f"row {number}: {column} is {row[column][:40] or 'empty'}, "
                f"but {sheets.shown(right[column])[:40] or 'nothing'} follows{hint}"
            )


def _named(row: Mapping[str, object], table: Table) -> str:
    return ", ".join(f"{column} {str(row[column])[:40]}" for column in table.key)
