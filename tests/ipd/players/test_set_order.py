"""The order of a set counts as chance, but only where a strategy can see it."""

import pytest

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.sandbox import SandboxSettings

CODE = """import axelrod as axl
class Evolvo(axl.Player):
    classifier = {"makes_use_of": {"game", "length"}}
    def strategy(self, opponent):
        return axl.Action.C if MOVE else axl.Action.D
"""


@pytest.mark.parametrize(
    ("move", "is_chance"),
    [
        ("'game' in self.classifier['makes_use_of']", False),
        ("list(self.classifier['makes_use_of'])[0] == 'game'", True),
    ],
)
def test_a_copy_of_a_set_is_no_chance_until_it_is_read_in_order(move, is_chance):
    player = PythonPlayer("mine", CODE.replace("MOVE", move), SandboxSettings())
    with player.side(Rules(), range(20)) as side:
        moves = set(side.first_moves())
    assert (player.drew_chance, moves) == (is_chance, {0, 1} if is_chance else {0})
