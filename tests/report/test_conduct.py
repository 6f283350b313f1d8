"""The matches that a page plays, held against those that the evaluator played."""

from dataclasses import astuple

import pytest
from projects import SMALL_GAME

from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.from_code import entry_of_code
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.report.gather import conduct
from openevolve_lite.report.gather.cases import Traced

pytestmark = pytest.mark.slow

MOODY = """\
import random
def strategy(my, opp):
    if random.random() < 0.3:
        return False
    return True
"""
TIT_FOR_TAT = "def strategy(my, opp):\n    return not opp or opp[-1]\n"


def gathered(code, seed=7, replayed_seed=7, patience=30, **game):
    setup = Setup.of({"game": SMALL_GAME | game})
    player = as_player(entry_of_code("winner", code), setup.sandbox)
    traces = scoring.score(player, setup, seed).traces
    traced = Traced(replayed_seed, tuple(traces.items()))
    initial = ("initial", TIT_FOR_TAT)
    return traces, conduct.gather_conduct(code, initial, traced, ".py", setup, patience, True)


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(conduct, "FINE_POINTS", 5)
    monkeypatch.setattr(conduct, "COARSE_POINTS", 3)
    monkeypatch.setattr(conduct, "profile_player", lambda *_: {})


def test_a_random_program_s_moves_are_explained_under_noise_and_other_rules():
    traces, found = gathered(MOODY, objective="robust")
    assert found.errors == {} and found.readings.keys() == traces.keys()
    for case, trace in traces.items():
        reading = astuple(found.readings[case])
        meant_to_defect = [letter in "TPrs" for letter in trace.replace("'", "")]
        assert reading == (trace, tuple(4 if each else 5 for each in meant_to_defect))
    assert any(trace != trace.upper() for trace in traces.values())


def test_a_replay_that_makes_other_moves_explains_nothing():
    _, found = gathered(MOODY, replayed_seed=8)
    assert not any(each.lines for each in found.readings.values())


def test_tit_for_tat_falls_out_with_itself_under_noise_and_a_hurried_page_is_coarse():
    _, found = gathered(TIT_FOR_TAT, patience=1e-9, turns=200)
    assert [(each.noise, each.score) for each in found.against_itself] == [
        (0, 3),
        (0.05, pytest.approx(2.3, abs=0.15)),
    ]
    assert [len(grid) for grid in found.fingerprints.grids.values()] == [3, 3]
    assert found.readings == {}
