from pathlib import Path

import numpy as np
import pytest

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.fingerprint import fingerprint
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.as_axelrod import as_axelrod, axl
from openevolve_lite.ipd.players.sources import Entry, as_player, read_entry
from openevolve_lite.sandbox import SandboxSettings

ROOT = Path(__file__).parents[3]
RULES = Rules(turns=12)
CORNERS = np.s_[::4, ::4]


def ours(entry, rules=RULES, repetitions=40):
    return fingerprint(as_player(entry, SandboxSettings()), rules, 5, repetitions)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["Win-Stay Lose-Shift", str(ROOT / "seeds/seed3.py")])
def test_it_agrees_with_axelrod(spec):
    entry = read_entry(spec)
    player = as_axelrod(entry) if spec.endswith(".py") else axl.WinStayLoseShift()
    found = axl.AshlockFingerprint(player).fingerprint(12, 20, 0.25, progress_bar=False, seed=1)
    theirs, grid = np.reshape(list(found.values()), (5, 5)).T, ours(entry)
    # The probes in the corners leave nothing to chance. Elsewhere a cell's error is about 0.1.
    assert grid[CORNERS] == pytest.approx(theirs[CORNERS])
    assert np.abs(grid - theirs).max() < 0.5 and np.abs(grid - theirs).mean() < 0.15


def test_a_cooperator_s_fingerprint_is_the_probe_s_chance_to_cooperate():
    rules = Rules(turns=200, payoffs=Payoffs(reward=1, sucker=0))
    chances = np.linspace(0, 1, 5)
    # Against a cooperator, a probe defects with chance y, and its dual cooperates with 1 - y.
    assert ours(read_entry("Cooperator"), rules) == pytest.approx(
        np.tile(1 - chances[:, None], 5), abs=0.02
    )


@pytest.mark.slow
def test_two_matches_a_probe_come_close_to_the_exact_payoffs():
    """Win-Stay Lose-Shift and a probe form a Markov chain over the four outcomes."""
    chances, exact = np.linspace(0, 1, 21), np.zeros((21, 21))
    for row, column in np.ndindex(exact.shape):
        x, y = chances[column], chances[row]
        steps = np.array([[1 - y, y, 0, 0], [0, 0, 1 - y, y], [0, 0, x, 1 - x], [x, 1 - x, 0, 0]])
        turns = [steps[0] @ np.linalg.matrix_power(steps, turn) for turn in range(50)]
        exact[row, column] = np.mean(turns, 0) @ [3, 0, 5, 1]
    player = as_player(read_entry("Win-Stay Lose-Shift"), SandboxSettings())
    errors = fingerprint(player, Rules(turns=50), 21, 2) - exact
    assert np.sqrt(np.mean(errors**2)) < 0.06 and abs(errors.mean()) < 0.02


def test_a_failure_is_raised():
    code = b"def strategy(own, other):\n    return 1 / (3 - len(own)) > 0\n"
    with pytest.raises(CandidateError, match="ZeroDivisionError"):
        ours(Entry("broken", "python", code), repetitions=1)
