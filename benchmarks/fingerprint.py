"""The CPU time of the report's Ashlock fingerprint beside axelrod's, and the error of each."""

import io
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
from measured_runs import tree_cpu

from openevolve_lite.ipd.engine.fingerprint import fingerprint
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.as_axelrod import as_axelrod, axl
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.report.gather.conduct import FINE_POINTS, PRINT_REPETITIONS, PRINT_TURNS
from openevolve_lite.sandbox import SandboxSettings

AXELROD_S_REPETITIONS = 10
ROOT = Path(__file__).parents[1]


def typical(differences):
    return np.sqrt(np.mean(differences**2))


def measure(path):
    entry = read_file(path)
    began = time.process_time()
    with redirect_stderr(io.StringIO()):  # One of its progress bars cannot be turned off.
        found = axl.AshlockFingerprint(as_axelrod(entry)).fingerprint(
            PRINT_TURNS, AXELROD_S_REPETITIONS, 1 / (FINE_POINTS - 1), progress_bar=False, seed=1
        )
    plain_seconds = time.process_time() - began
    plain = np.reshape(list(found.values()), (FINE_POINTS, FINE_POINTS)).T

    # This counts the sandbox's processes too, and their start in the first call.
    began = tree_cpu()
    player, rules = as_player(entry, SandboxSettings()), Rules(turns=PRINT_TURNS)
    ours = fingerprint(player, rules, FINE_POINTS, PRINT_REPETITIONS)
    seconds = tree_cpu() - began
    again = fingerprint(player, rules, FINE_POINTS, PRINT_REPETITIONS, seed=1)
    print(
        f"{path.name}: {seconds:.2f} s against {plain_seconds:.1f} s, "
        f"{plain_seconds / seconds:.0f} times as fast. A cell differs from axelrod's by "
        f"{typical(ours - plain):.3f}, and from ours on another seed by "
        f"{typical(ours - again):.3f} (root mean squares). The mean of all cells differs from "
        f"axelrod's by {np.mean(ours - plain):+.3f}.",
        flush=True,
    )


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(ROOT.glob("seeds/*.py")):
        measure(each)
