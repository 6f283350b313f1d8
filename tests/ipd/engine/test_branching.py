import numpy as np
import pytest
from reference import MIXED, player_file

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.engine.branching import Branching
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.scripted import scripted
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.sandbox import SandboxSettings


def check_branches(players, start):
    matches = Matches.of(Opponents.equal(players), Rules(turns=60, noise=0.05), seed=3)
    moves = (np.random.default_rng(0).random((3, 60)) < 0.3).astype(np.uint8)
    moves[:, :start] = moves[0, :start]
    chosen = np.arange(len(matches))[::-1].copy()
    found = Branching(matches).play(chosen, moves[0, :start].tobytes(), moves[:, start:].copy())
    for branch, script in zip(found, moves, strict=True):
        assert np.array_equal(branch, play(scripted(script), matches).outcomes[chosen, start:])


@pytest.mark.parametrize("start", [0, 1, 25])
def test_a_branch_goes_as_the_whole_match_would(start):
    check_branches(library.short_run_time(), start)


@pytest.mark.slow
def test_an_opponent_without_a_kernel_is_replayed(tmp_path):
    path = player_file(tmp_path, "return D if opponent.defections % 3 else C")
    check_branches([load_player(str(it), SandboxSettings()) for it in (path, *MIXED[:2])], 10)
