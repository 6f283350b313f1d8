"""A file with several players."""

import pytest
from arena_support import write

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.sources import as_player, read_entries, read_entry
from openevolve_lite.sandbox import SandboxSettings

TWO = """from axelrod import Action, Player
class Bird(Player):
    pass
class Hawk(Bird):
    def strategy(self, opponent):
        return Action.D
class Dove(Bird):
    def strategy(self, opponent):
        return Action.C
"""


def first_move(entry):
    return next(as_player(entry, SandboxSettings()).play(Rules(), 0, 0))


def test_each_class_is_an_entry(tmp_path):
    path = write(tmp_path, "two.py", TWO)
    entries = read_entries(str(path))
    assert {each.name: first_move(each) for each in entries} == {"Hawk": 1, "Dove": 0}
    assert [read_entry(f"{path}:{name}") for name in ("Hawk", "Dove")] == entries


@pytest.mark.parametrize(
    ("ending", "message"),
    [("", r"Hawk, Dove.*two\.py:Hawk"), (":Owl", "no player Owl.*Hawk, Dove")],
)
def test_where_one_player_is_wanted_the_message_shows_how_to_choose(ending, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        read_entry(f"{write(tmp_path, 'two.py', TWO)}{ending}")


@pytest.mark.parametrize(
    "code", [TWO.replace("Hawk", "Evolvo"), TWO + "Evolvo = Hawk", TWO.replace("Dove", "_Dove")]
)
def test_evolvo_or_the_only_public_class_needs_no_choice(code, tmp_path):
    assert first_move(read_entry(str(write(tmp_path, "one.py", code)))) == 1
