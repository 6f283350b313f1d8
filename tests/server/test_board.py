import csv
import io
import time
from concurrent.futures import Future
from itertools import combinations

import pytest
from arena_support import COOPERATOR, DEFECTOR, write
from projects import cli

from openevolve_lite.errors import WorkError
from openevolve_lite.ipd.arena.exports import as_csv
from openevolve_lite.ipd.arena.results import Scoreline, Series
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest import director
from openevolve_lite.server.contest.board import make_board, stored_board
from openevolve_lite.server.contest.records import Entrant, PlayedPair
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore


def series(a, b):
    return PlayedPair(Series((Scoreline(1, (a, b)),) * 2).showings(), seconds=0)


def test_an_entry_has_no_rank_until_it_has_played_half_of_its_pairs():
    entrants = {name: Entrant(at, name, False, True, at) for at, name in enumerate("abcz", 1)}
    results = dict.fromkeys(combinations("abc", 2), series(3, 3))

    def rows():
        board, _ = make_board(entrants, results, ContestSettings())
        return [
            (row.name, row.rank, row.score, row.error, row.played, row.to_play, row.provisional)
            for row in board.rows(with_errors=False)
        ]

    results["a", "z"] = series(0, 5)
    assert rows() == [
        ("b", 1, 3, None, 2, 1, True),
        ("c", 1, 3, None, 2, 1, True),
        ("a", 3, 2, 0, 3, 0, True),
        ("z", None, None, None, 1, 2, True),
    ]
    results["b", "z"] = series(0, 5)
    assert rows()[0] == ("z", 1, 5, None, 2, 1, True)
    results["c", "z"] = series(0, 5)
    assert rows()[0] == ("z", 1, 5, 0, 3, 0, False)


class OneWorker:
    size, outage = 1, None

    def submit(self, function, *arguments):
        future = Future()
        if self.outage:
            future.set_exception(WorkError(self.outage))
        else:
            future.set_result(function(*arguments))
        return future


@pytest.fixture
def store(tmp_path):
    cli("organise", "set", tmp_path / "contest", "--games", 1, "--rounds", 2)
    files = write(tmp_path, "dove.asm", COOPERATOR), write(tmp_path, "hawk.asm", DEFECTOR)
    cli("organise", "house", tmp_path / "contest", *files)
    return ContestStore(tmp_path / "contest")


@pytest.fixture
def pool():
    return OneWorker()


@pytest.fixture
def after_play(store, pool, monkeypatch):
    monkeypatch.setattr(director, "_POLL_SECONDS", 0)
    directing = director.Director(store, pool, SandboxSettings())

    def board():
        directing.step(), directing.step()
        return stored_board(store)

    return board


def ranks(board):
    return [(row.name, row.rank, row.provisional) for row in board.rows(with_errors=False)]


def test_standings_say_when_they_are_stale_or_held_up(store, pool, after_play, monkeypatch):
    assert ranks(after_play()) == [("hawk", 1, False), ("dove", 2, False)]
    cli("organise", "set", store.folder, "--rounds", 3)
    assert ranks(stored_board(store)) == [("dove", None, True), ("hawk", None, True)]

    pool.outage = "The cluster is gone."
    cli("organise", "close", store.folder), cli("organise", "publish", store.folder)
    assert "dove against hawk" in after_play().problem and not store.settings().published

    pool.outage, later = None, time.monotonic() + 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert after_play().problem == "" and after_play().pending == 0
    assert store.settings().published


def test_an_entry_that_is_renamed_plays_on_under_its_new_name(store, after_play):
    after_play()
    cli("organise", "rename", store.folder, "hawk", "buzzard")
    assert ranks(after_play()) == [("buzzard", 1, False), ("dove", 2, False)]
    cli("organise", "undo", store.folder)
    assert ranks(after_play()) == [("hawk", 1, False), ("dove", 2, False)]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_separates_cells(separator):
    texts = ["x;=1+1;", " =1", 'x";@a', "x\t+1", "x\n-1", "x,=1", "Müller"]
    content = as_csv([{"name": text, "rank": 1, "why": text} for text in texts]).encode()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    if separator == ",":
        assert [row[0].lstrip("'") for row in rows[1:]] == texts
