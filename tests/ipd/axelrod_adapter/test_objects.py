"""What the adapter takes for granted about axelrod's insides."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import openevolve_lite
from openevolve_lite.ipd.axelrod_adapter import objects
from openevolve_lite.ipd.axelrod_adapter.history import play_object
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library


@pytest.mark.parametrize("drive", [objects.play_plainly, play_object])
@pytest.mark.parametrize("name", ["Adaptive", "BackStabber", "ContriteTitForTat", "MetaHunter"])
def test_a_driven_player_moves_as_in_a_match(name, drive):
    axl = library.load()
    match = axl.Match((getattr(axl, name)(), axl.CyclerCCD()), turns=40)
    outcomes = [2 * (own == objects.D) + (other == objects.D) for own, other in match.play()]
    player = getattr(axl, name)()
    objects.prepare(player, objects.match_attributes(*Rules(turns=40).terms), 0)
    play = drive(player)
    assert [next(play), *map(play.send, outcomes[:-1])] == [each >> 1 for each in outcomes]


def test_no_other_folder_touches_axelrods_insides():
    inside = re.compile(r"(?<!self)\._(history|random|module_random|four_vector|lookup)\b")
    files = Path(openevolve_lite.__file__).parent.rglob("*.py")
    touching = {file.parent for file in files if inside.search(file.read_text("utf-8"))}
    assert {folder.name for folder in touching} == {"axelrod_adapter", "library"}


@pytest.mark.slow
def test_a_user_can_import_any_part_of_axelrod_after_we_loaded_some():
    code = """
import sys
from openevolve_lite.ipd.axelrod_adapter import quick_import
tit_for_tat = quick_import.strategies().TitForTat
assert "matplotlib" not in sys.modules
from axelrod.tournament import Tournament
import axelrod
assert Tournament is axelrod.Tournament and tit_for_tat in axelrod.strategies
"""
    subprocess.run([sys.executable, "-c", code], check=True)
