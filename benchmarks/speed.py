"""The CPU of an evaluation and of a run, as ratios to baselines, and a large field's memory.

    python benchmarks/speed.py FOLDER evaluations files default [--earlier PYTHON]

A run that FOLDER already holds is not made again.
"""

import argparse
import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measured_runs import SEARCH_ONLY, evolve, query, shipped_config, tree_cpu

from openevolve_lite.config import STARTER
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.objectives.scoring import bare_score, score
from openevolve_lite.ipd.players.player import kernel_of
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.task import evaluate

SEEDS = sorted(STARTER.glob("seeds/*.py"))
WINNER = Path(__file__).parents[1] / "examples/default_winner.py"
FILES = 2_000
# SEED makes each a new program.
STRATEGIES = {
    "A short Python strategy": """
import axelrod as axl
C, D = axl.Action.C, axl.Action.D

class Evolvo(axl.Player):
    def strategy(self, opponent):
        if opponent.defections > 5 + SEED:
            return D
        return D if opponent.history[-2:] == [D, D] else C
""",
    "One that computes with NumPy": """
import axelrod as axl
import numpy as np
C, D = axl.Action.C, axl.Action.D

class Evolvo(axl.Player):
    def strategy(self, opponent):
        recent = np.array([move == D for move in opponent.history[-5:]])
        return D if recent.sum() > 1 or opponent.defections > 5 + SEED else C
""",
    "One in the contest's form": """
def strategy(history, memory):
    if history.shape[1] == 0:
        return 1, 0
    memory += history[1, -1] == 0
    return (0 if memory > 5 + SEED else history[1, -1]), memory
""",
}


def baseline():
    """The CPU seconds of one evaluation by `axelrod.Tournament`, without its imports."""
    script = Path(__file__).with_name("plain_tournament.py")
    command = [sys.executable, script, SEEDS[2], "--seeds=1"]
    return json.loads(subprocess.check_output(command))["cpu_seconds"]


def seconds_each(work, times):
    """CPU of all processes. A first call, not counted, loads the kernels and starts the sandbox."""
    work(0)
    before = tree_cpu()
    for seed in range(1, times + 1):
        work(seed)
    return (tree_cpu() - before) / times


def evaluations(options):
    """Each is on a new seed, and each Python strategy is new. `evaluate` is the evaluator's."""
    options.folder.mkdir(parents=True, exist_ok=True)
    setup, winner, program = Setup.of({}), options.winner.read_text(), options.folder / "new.py"
    player = as_player(read_file(options.winner), setup.sandbox)
    if not kernel_of(player, setup.game.rules):
        print(f"{options.winner} is not as the built-in mutator prints it, so it plays as Python.")

    def evaluating(code):
        def work(seed):
            program.write_text(code.replace("SEED", str(seed)))
            evaluate(str(program), seed)

        return work

    rows = {
        "The winner's rules": (lambda seed: score(player, setup, seed), 100),
        "The same, for the score alone": (
            lambda seed: bare_score(player, objective_of(setup), seed),
            100,
        ),
        "The same through `evaluate`": (evaluating(winner), 50),
        **{name: (evaluating(code), 20) for name, code in STRATEGIES.items()},
    }
    theirs = baseline()
    print(f"| CPU of an evaluation | ms | Times quicker than Tournament's {theirs:.1f} s |")
    print("|---|---|---|")
    for name, (work, times) in rows.items():
        ours = seconds_each(work, times)
        print(f"| {name} | {1000 * ours:.1f} | {theirs / ours:,.0f} |", flush=True)


def files(options):
    """The memory of scoring two initial programs at once, against opponents that are all files."""
    folder = options.folder / "opponents"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(FILES):
        move = f"theirs[-{number % 7 + 1}:].count(False) <= {number % 3}"
        (folder / f"entry{number}.py").write_text(f"def strategy(mine, theirs): return {move}\n")
    game = {"opponents": [str(folder)], "turns": 10}
    config = shipped_config(SEARCH_ONLY, {"mutator": "builtin", "max_iterations": 0, "game": game})
    config["evaluator"]["seeds"] = 1
    config["initial_programs"] = config["initial_programs"][:2]
    found = evolve(options.folder / "files", config, "--workers=2")
    print(f"{FILES:,} files: at most {found.peak_mb:.0f} MB, and {found.cpu_seconds:.0f} CPU s")


def default(options):
    """With an earlier release, both run at once on a worker each, so they meet the same load."""
    sides = {"now": (sys.executable, shipped_config({"mutator": "builtin"}))}
    if options.earlier:
        sides["earlier"] = options.earlier, {"mutator": "builtin"}
    with ThreadPoolExecutor() as threads:
        runs = {
            name: threads.submit(evolve, options.folder / name, config, "--workers=1", python=each)
            for name, (each, config) in sides.items()
        }
    for name, run in runs.items():
        found, folder = run.result(), options.folder / name
        [[last]] = query(folder, "SELECT max(iteration) FROM steps")
        [[good]] = query(folder, "SELECT min(iteration) FROM steps WHERE leader_score >= 3.02")
        starting = max(cpu for done, cpu, _ in found.samples if not done)
        searched, reached = (
            min((cpu for done, cpu, _ in found.samples if done >= end), default=math.inf)
            for end in (last, good or math.inf)
        )
        print(
            f"{name}: {found.cpu_seconds:.0f} CPU s, of which {starting:.0f} until the first "
            f"iteration is done and {found.cpu_seconds - searched:.0f} after the last; 3.02 after "
            f"{reached:.0f}; at most {found.peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (evaluations, files, default)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--earlier", metavar="PYTHON", help="of an earlier release's environment")
    parser.add_argument("--winner", type=Path, default=WINNER, help="of the built-in mutator")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
