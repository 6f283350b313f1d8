"""CPU per evaluation as a ratio to `axelrod.Tournament`, and whether a long run slows or swells."""

import json
import multiprocessing
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from measured_runs import SEARCH_ONLY, evolve, query, shipped_config, tree_cpu

from openevolve_lite.config import STARTER
from openevolve_lite.ipd import task
from openevolve_lite.ipd.players import library

SEEDS = sorted(STARTER.glob("seeds/*.py"))
LONG = 10_000


def baseline(noise):
    script = Path(__file__).with_name("plain_tournament.py")
    output = subprocess.check_output([sys.executable, script, SEEDS[2], f"--noise={noise}"])
    return json.loads(output)["cpu_seconds"]


def first_evaluation(program, noise):
    """In a process that has imported axelrod and started its sandbox, and has nothing cached."""
    library.load()
    task.evaluate(program, 0, {"game": {"opponents": ["Cooperator"], "turns": 1}})
    before = tree_cpu()
    task.evaluate(program, 1, {"game": {"noise": noise}})
    return tree_cpu() - before


def per_evaluation(run, measured):
    [[evaluations]] = query(run, "SELECT sum(attempts) FROM steps WHERE error_kind IS NULL")
    return measured.cpu_seconds / evaluations


def keyless(folder, name, *changes, workers=1):
    config = shipped_config({"mutator": "builtin"}, *changes)
    return folder / name, evolve(folder / name, config, f"--workers={workers}")


def ratios(folder):
    print("\n| CPU per evaluation | ms | Tournament's ms | Ratio |\n|---|---|---|---|")

    def row(name, ours, theirs):
        print(f"| {name} | {1000 * ours:.0f} | {1000 * theirs:,.0f} | {theirs / ours:.0f} |")

    plain, noisy = baseline(0), baseline(0.05)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, noise, theirs in (("", 0, plain), (", 5% noise", 0.05, noisy)):
            each = [pool.apply(first_evaluation, (str(seed), noise)) for seed in SEEDS]
            row(f"First evaluation{name}", fmean(each), theirs)
    run, default = keyless(folder, "default", workers=2)
    row("Default run, with start-up, closing and report", per_evaluation(run, default), plain)
    long = keyless(folder, "long", SEARCH_ONLY, {"max_iterations": LONG})
    row(f"{LONG:,} keyless iterations", per_evaluation(*long), plain)
    with_noise = keyless(folder, "noise", SEARCH_ONLY, {"game": {"noise": 0.05}})
    row("1,000 keyless iterations, 5% noise", per_evaluation(*with_noise), noisy)
    print(f"\nThe default run: {default.wall_seconds:.0f} s, at most {default.peak_mb:.0f} MB")

    print("\n| Iterations | CPU ms per step | MB at most |\n|---|---|---|")
    for end in range(1000, LONG + 1, 1000):
        part = [each for each in long[1].samples if end - 1000 < each[0] < end]
        (first, began, _), (last, ended, _) = part[0], part[-1]
        step, memory = 1000 * (ended - began) / (last - first), max(each[2] for each in part)
        print(f"| {end - 1000:,} to {end:,} | {step:.0f} | {memory:.0f} |")
