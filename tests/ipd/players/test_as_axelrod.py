import pickle
from pathlib import Path

import axelrod as axl
import pytest

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.as_axelrod import as_axelrod
from openevolve_lite.ipd.players.sources import as_player, read_entry
from openevolve_lite.sandbox import SandboxSettings

ROOT = Path(__file__).parents[3]


@pytest.mark.slow
@pytest.mark.parametrize(
    "file",
    [
        "seeds/seed3.py",
        "examples/axelrod/last_word.py",
        "examples/autoevolve/patient.py",
        "examples/prison/three_strikes.asm",
    ],
)
def test_it_plays_in_axelrod_as_it_does_here(file):
    entry = read_entry(str(ROOT / file))
    ours, theirs = (as_player(it, SandboxSettings()) for it in (entry, read_entry("Cycler DDC")))
    expected = play(ours, Matches.of(Opponents.equal([theirs]), Rules(turns=15), 0)).trace(0)
    player = as_axelrod(entry)
    assert isinstance(player, axl.Player)
    for each in (player, player, player.clone(), pickle.loads(pickle.dumps(player.clone()))):
        played = axl.Match((each, axl.CyclerDDC()), 15, seed=1).play()
        assert bytes(2 * own.value + other.value for own, other in played) == expected
    player.reset()
    assert player == player.clone()
