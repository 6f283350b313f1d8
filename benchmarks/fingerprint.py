"""The CPU time of an Ashlock fingerprint, beside axelrod's, and how well the two agree."""

import sys
import time
from pathlib import Path

import axelrod as axl
import numpy as np
from measured_runs import tree_cpu

from openevolve_lite.ipd.engine.fingerprint import fingerprint
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.as_axelrod import as_axelrod
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.sandbox import SandboxSettings

# The turns and repetitions are axelrod's defaults.
POINTS, TURNS, REPETITIONS = 21, 50, 10
SEEDS = sorted(Path(__file__).parents[1].glob("seeds/*.py"))


def measure(path):
    entry = read_file(path)
    began = time.process_time()
    found = axl.AshlockFingerprint(as_axelrod(entry)).fingerprint(
        TURNS, REPETITIONS, 1 / (POINTS - 1), progress_bar=False, seed=1
    )
    plain_seconds = time.process_time() - began
    plain = np.reshape(list(found.values()), (POINTS, POINTS)).T

    # This counts the sandbox's processes too, and their start in the first call.
    began = tree_cpu()
    player = as_player(entry, SandboxSettings())
    ours = fingerprint(player, Rules(turns=TURNS), POINTS, REPETITIONS)
    seconds = tree_cpu() - began
    again = fingerprint(player, Rules(turns=TURNS), POINTS, REPETITIONS, seed=1)
    print(
        f"{path.name}: {seconds:.2f} s against {plain_seconds:.1f} s, "
        f"{plain_seconds / seconds:.0f} times as fast. A cell differs from axelrod's by "
        f"{np.abs(ours - plain).mean():.3f} on average, and from ours on another seed by "
        f"{np.abs(ours - again).mean():.3f}."
    )


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:]) if sys.argv[1:] else SEEDS:
        measure(each)
