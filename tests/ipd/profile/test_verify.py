import csv
import tracemalloc

import pytest

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.profile import Design, tables
from openevolve_lite.ipd.profile.games import Game, History, Round, opponent_moves
from openevolve_lite.ipd.profile.metrics import measure
from openevolve_lite.ipd.profile.verify import verify

REPLIES = ["=1+1", "+C", "-D", "@SUM(A1)", "\t=A1", "'C", 'é, "C";\r\n\x1b2', "x" * 200_000, ""]
DESIGN = Design(2, 4, 7, Payoffs(sucker=-0.5))


@pytest.fixture
def history(tmp_path):
    games = []
    for name, number in DESIGN.fixtures:
        letters, rounds = "CD?C" if number == 1 else "DCCD", []
        moves = [int(letter == "D") for letter in letters]
        for turn, other in enumerate(opponent_moves(moves, DESIGN, name, number)):
            reply = REPLIES[len(games) % len(REPLIES)] if turn == 1 else letters[turn]
            rounds.append(Round(moves[turn], other, letters[turn] != "?", ("a;=1;", reply)))
        games.append(Game(name, number, rounds))
    history = History("=cmd|x", DESIGN, games)
    tables.write_tables(tmp_path, history)
    return history


def load(folder, kind):
    (path,) = folder.glob(f"*_{kind}_*.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return path, list(csv.reader(file))


def save(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


@pytest.mark.parametrize("kind", ["history", "opponent_summary", "profile"])
def test_no_cell_is_a_formula(tmp_path, history, kind):
    for cell in (cell for row in load(tmp_path, kind)[1] for cell in row):
        assert cell[:1] not in tuple("=+@\t\r-") or float(cell) < 0
        assert len(cell) < 32_767 and ";=" not in cell


@pytest.mark.parametrize("kind", ["history", "opponent_summary", "profile"])
def test_a_change_to_any_column_is_found(tmp_path, history, kind):
    path, rows = load(tmp_path, kind)
    for column, cell in enumerate(rows[1]):
        changed = {"C": "D", "yes": "no"}.get(cell, cell + "1" if cell.isdigit() else "0.123")
        save(path, [rows[0], [*rows[1][:column], changed, *rows[1][column + 1 :]], *rows[2:]])
        with pytest.raises(WorkError, match="row 2:"):
            verify(tmp_path)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda rows: rows[:-1], "opponent Detective, game 2, round 4 is missing"),
        (lambda rows: rows[:-8], "opponent Detective, game 1, round 1 is missing"),
        (lambda rows: [*rows, rows[3]], "is there twice"),
        (lambda rows: [row[:-1] for row in rows], "column checksum is missing"),
        (lambda rows: rows[:1], "no rounds"),
    ],
)
def test_counts_are_checked(tmp_path, history, change, said):
    path, rows = load(tmp_path, "history")
    save(path, change(rows))
    with pytest.raises(WorkError, match=said):
        verify(path)


def german(cell):
    return f"{float(cell):.2f}".replace(".", ",") if cell.lstrip("-")[:1].isdigit() else cell


@pytest.mark.parametrize(
    ("change", "dialect"),
    [
        (lambda rows: rows, {"quoting": csv.QUOTE_ALL}),
        (lambda rows: rows, {"delimiter": "\t"}),
        (lambda rows: [[*map(german, row)] for row in rows], {"delimiter": ";"}),
        (lambda rows: [["My profile"], [], *rows, ["", ""]], {}),
        (lambda rows: [[*map(str.title, rows[0])], *rows[:0:-1]], {}),
        (lambda rows: [["note", *row[::-1], ""] for row in rows], {}),
        (lambda rows: [[cell.removeprefix("'") for cell in row] for row in rows], {}),
    ],
)
def test_a_spreadsheet_may_save_the_history(tmp_path, history, change, dialect):
    path, rows = load(tmp_path, "history")
    save(path, change(rows), **dialect)
    assert measure(verify(tmp_path)) == measure(history)


def test_a_newer_format_is_refused(tmp_path, monkeypatch, history):
    monkeypatch.setattr(tables, "VERSION", 2)
    tables.write_tables(tmp_path, history)
    with pytest.raises(UsageError, match="newer"):
        verify(tmp_path)


@pytest.mark.parametrize("kind", ["history", "profile"])
@pytest.mark.parametrize("filler", ["x", "a,b\n", "rows"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_huge_wrong_file_is_refused_without_being_held(tmp_path, history, kind, filler, keep):
    path, _ = load(tmp_path, kind)
    text = path.read_text(encoding="utf-8")
    filler = text.splitlines(keepends=True)[1] if filler == "rows" else filler
    path.write_text(text * keep + filler * (8_000_000 // len(filler)), encoding="utf-8")
    tracemalloc.start()
    try:
        with pytest.raises((UsageError, WorkError), match=path.name):
            verify(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()
