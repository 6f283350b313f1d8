"""The CPU of an evaluation and of a run, as ratios to baselines, and whether a long run slows.

    python benchmarks/speed.py FOLDER evaluations default long [--earlier PYTHON]

A run that FOLDER already holds is not made again.
"""

import argparse
import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from measured_runs import SEARCH_ONLY, evolve, query, shipped_config, small_game, tree_cpu

from openevolve_lite.config import STARTER
from openevolve_lite.ipd import task

SEEDS = sorted(STARTER.glob("seeds/*.py"))
LONG = 10_000


def baseline(noise):
    """The CPU seconds of one evaluation by `axelrod.Tournament`."""
    script = Path(__file__).with_name("plain_tournament.py")
    command = [sys.executable, script, SEEDS[2], f"--noise={noise}", "--seeds=1"]
    return json.loads(subprocess.check_output(command))["cpu_seconds"]


def first_evaluations(noise, hook):
    """In a process that has imported axelrod and started its sandbox. Each is on a new seed."""
    evaluate, seconds = getattr(task, hook), []
    evaluate(str(SEEDS[0]), 0, {"game": {"turns": 1}})
    for seed, program in enumerate(SEEDS, 1):
        before = tree_cpu()
        evaluate(str(program), seed, {"game": {"noise": noise}})
        seconds.append(tree_cpu() - before)
    return fmean(seconds)


def evaluations(_):
    print("| CPU per evaluation | ms | Tournament's ms | Ratio |\n|---|---|---|---|")
    theirs = {noise: baseline(noise) for noise in (0, 0.05)}
    rows = {"Usual": (0, "evaluate"), "5% noise": (0.05, "evaluate"), "Plain path": (0, "replay")}
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (noise, hook) in rows.items():
            ours, slow = pool.apply(first_evaluations, (noise, hook)), theirs[noise]
            print(f"| {name} | {1000 * ours:,.0f} | {1000 * slow:,.0f} | {slow / ours:.1f} |")


def default(options):
    """With an earlier release, both run at once on a worker each, so they meet the same load."""
    pythons = {"now": sys.executable} | ({"earlier": options.earlier} if options.earlier else {})
    config = shipped_config({"mutator": "builtin"})
    with ThreadPoolExecutor() as threads:
        runs = {
            name: threads.submit(evolve, options.folder / name, config, "--workers=1", python=each)
            for name, each in pythons.items()
        }
    for name, run in runs.items():
        found = run.result()
        starting = max(cpu for done, cpu, _ in found.samples if not done)
        closing = found.cpu_seconds - min(cpu for done, cpu, _ in found.samples if done == 1000)
        print(
            f"{name}: {found.cpu_seconds:.0f} CPU s, of which {starting:.0f} before the first "
            f"iteration and {closing:.0f} after the last; at most {found.peak_mb:.0f} MB"
        )
    [[drafts, scored]] = query(
        options.folder / "now", "SELECT sum(drafts), sum(attempts) FROM steps"
    )
    seconds, theirs = runs["now"].result().cpu_seconds, baseline(0)
    for name, count in (("drafts screened", drafts), ("evaluations", scored)):
        ratio = count * theirs / seconds
        print(f"{count:,} {name}: {ratio:.0f} in the {theirs:.1f} CPU s of one by Tournament")


def long(options):
    """On a small game, where any growth of the bookkeeping would show all the more."""
    changes = {"mutator": "builtin", "max_iterations": LONG, "game": small_game()}
    measured = evolve(options.folder / "long", shipped_config(SEARCH_ONLY, changes), "--workers=1")
    print("| Iterations | CPU ms per step | MB at most |\n|---|---|---|")
    for end in range(1000, LONG + 1, 1000):
        part = [each for each in measured.samples if end - 1000 < each[0] < end]
        (first, began, _), (last, ended, _) = part[0], part[-1]
        step, memory = 1000 * (ended - began) / (last - first), max(each[2] for each in part)
        print(f"| {end - 1000:,} to {end:,} | {step:.0f} | {memory:.0f} |")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (evaluations, default, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--earlier", metavar="PYTHON", help="of an earlier release's environment")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
