"""Converted files, played by small loops of the tests' own and without axelrod."""

import json
import random
import subprocess
import sys

import pytest
from arena_support import EXAMPLES, run, write

import openevolve_lite
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.converting import FORMATS, checking, convert
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import Setup

pytestmark = pytest.mark.slow
SETUP = Setup.of({"game": {"turns": 20}})
# Each keeps state in its module, reads its own history, and has what a file must not run.
SOURCES = {
    "axelrod": '''#!/usr/bin/env python3
from __future__ import annotations
from math import *
import axelrod as axl, collections
from axelrod.action import (
    Action,
)
PATTERN = """CD
C"""

class Evolvo(axl.Player):
    """Two lines
    of text."""
    def strategy(self, opponent) -> Action:
        global calls
        calls = calls + 1 if len(self.history) else floor(len(PATTERN) / 2)
        SEEN.append(print("déjà"))
        if len(self.history) == self.match_attributes["length"] - 1:
            return Action.D
        count = calls + len(SEEN) // 3 + self.defections + opponent.history[-2:].count(Action.D)
        return Action.C if count % 3 else Action.C.flip()
SEEN = []
if __name__ == "__main__":
    axl.Match((Evolvo(), axl.Grudger())).play()
''',
    "autoevolve": """SEEN = []
def strategy(mine, theirs):
\tSEEN.append(theirs[-1:])
\treturn (len(SEEN) // 3 + mine.count(False) + theirs.count(False)) % 3 > 0
""",
    "contest": """from axelrod import Action
def strategy(past, count):
    count = (count or 0) + past[:, -1:].sum()
    return (1, "D", Action.D, "cooperate")[count % 4], count
""",
}
# Plays each past in one process, one turn of each after the other, and prints the moves.
DRIVER = """
import contextlib, io, json, runpy, sys
import numpy as np
path, target, pasts = json.loads(sys.argv[1])
sys.modules["openevolve_lite"] = sys.modules["axelrod"] = None
strategy = runpy.run_path(path)["strategy"]
moves, memories = [[] for _ in pasts], [None] * len(pasts)
with contextlib.redirect_stdout(io.StringIO()):
    for turn in range(20):
        for at, past in enumerate(pasts):
            history = [each < 2 for each in past[:turn]], [not each & 1 for each in past[:turn]]
            if target == "contest":
                move, memories[at] = strategy(np.array(history, int), memories[at])
            else:
                move = strategy(*history)
            moves[at].append(int(not move))
print(json.dumps(moves))
"""


@pytest.fixture(autouse=True)
def _few_matches(monkeypatch):
    monkeypatch.setattr(checking, "_TURNS", 200)
    monkeypatch.setattr(checking, "_SCRIPT_TURNS", 30)


def converted(code, target):
    return convert(Entry("mine", "python", code.encode()), target, SETUP)


def moves_of(code, past):
    play = PythonPlayer("mine", code, SETUP.sandbox).play(Rules(turns=20), 0, 0)
    return [int(each) for each in (next(play), *map(play.send, past))]


@pytest.mark.parametrize("target", ["contest", "autoevolve"])
@pytest.mark.parametrize("form", SOURCES)
def test_a_function_makes_the_same_moves_in_matches_that_share_its_module(form, target, tmp_path):
    path = write(tmp_path, "new.py", converted(SOURCES[form], target).code)
    pasts = [random.Random(seed).choices(range(4), k=19) for seed in (0, 0, 1)]
    command = [sys.executable, "-c", DRIVER, json.dumps([str(path), target, pasts])]
    moves = json.loads(subprocess.check_output(command))
    assert moves == [moves_of(SOURCES[form], past) for past in pasts]


@pytest.mark.parametrize("form", ["axelrod", "autoevolve"])
def test_a_script_needs_only_python(form, tmp_path):
    path = write(tmp_path, "new.py", converted(SOURCES[form], "bastille").code)
    theirs = random.Random(0).choices((0, 1), k=19)
    command = [sys.executable, "-I", "-S", path]
    ran = subprocess.run(command, input=bytes(theirs), capture_output=True, check=True)
    past = [2 * (1 - ours) + 1 - other for ours, other in zip(ran.stdout, theirs, strict=False)]
    assert [1 - each for each in ran.stdout] == moves_of(SOURCES[form], past)


@pytest.mark.parametrize("form", SOURCES)
def test_a_class_plays_in_axelrods_own_match(form, tmp_path):
    from reference import axelrod_player, library

    axl = library.load()
    player = axelrod_player(write(tmp_path, "new.py", converted(SOURCES[form], "axelrod").code))
    turns = axl.Match((player, axl.TitForTat()), turns=20, seed=1).play()
    past = [2 * ours.value + theirs.value for ours, theirs in turns]
    assert [each >> 1 for each in past] == moves_of(SOURCES[form], past[:-1])


def returning(expression):
    return (
        "import random, axelrod as axl\nC, D = axl.Action\nclass Evolvo(axl.Player):\n"
        f"    def strategy(self, opponent):\n        return {expression}\n"
    )


@pytest.mark.parametrize("target", ["contest", "bastille"])
def test_chance_is_checked_draw_for_draw(target, caplog):
    draws = (
        "self._random.randint(1, 6) + self._random.choice([1, 2, 4], p=[0.2, 0.5, 0.3]) "
        "+ self._random.choice(3) + self._random.random_choice(0.3).value + random.randrange(2)"
    )
    assert converted(returning(f"D if ({draws}) % 2 else C"), target).turns > 0
    assert "slow" not in caplog.text


@pytest.mark.parametrize(
    ("expression", "error", "message"),
    [
        ("C if hasattr(self, 'init_kwargs') else D", WorkError, "otherwise.*on turn 1 against"),
        ("self.clone() and C", WorkError, "fails where.*clone"),
        ("axl.Defector().strategy(opponent)", UsageError, "uses axelrod's Defector"),
    ],
)
def test_nothing_is_written_unless_the_moves_are_the_same(expression, error, message, tmp_path):
    with pytest.raises(error, match=message):
        openevolve_lite.convert(returning(expression), "contest", output=tmp_path / "new.py")
    assert not list(tmp_path.iterdir())


def test_the_check_has_noise(monkeypatch):
    """This adapter remembers the move that it meant, and not the one that was played."""
    forgetful = FORMATS["contest"].replace("bool(history[0, -1])", "memory.meant")
    forgetful = forgetful.replace(
        "return int(memory.move())", "memory.meant = memory.move()\n    return memory.meant"
    )
    monkeypatch.setitem(FORMATS, "contest", forgetful)
    with pytest.raises(WorkError, match="moves otherwise"):
        converted(SOURCES["autoevolve"], "contest")


def test_the_command_takes_the_rules_from_the_config(tmp_path, capsys):
    source, new = EXAMPLES / "axelrod/last_word.py", tmp_path / "new.py"
    config = write(tmp_path, "c.yaml", "game: {turns: 7}")
    ran = run(capsys, "convert", source, "--to", "contest", "-o", new, "-c", config, "--json")
    assert (ran.status, ran.json["file"]) == (0, str(new))
    assert "hide_length" in ran.err
    assert moves_of(new.read_text(), [0] * 6) == [0] * 6 + [1]


def test_the_original_is_never_replaced(tmp_path, capsys):
    source = write(tmp_path, "mine.py", SOURCES["axelrod"])
    for spec in (source, f"{source}:Evolvo"):
        assert run(capsys, "convert", spec, "--to", "contest", "-o", source).status == 2
    assert source.read_text() == SOURCES["axelrod"]


def test_the_api_gives_the_matches_as_a_frame():
    result = openevolve_lite.convert(SOURCES["contest"], "autoevolve", {"game": {"turns": 20}})
    assert result.to_frame().groupby("noise").turns.sum().sum() == result.turns
    assert set(result.to_frame().noise) == {0, 0.05, 0.25}
