"""The CPU of an evaluation and of a run, as ratios to baselines, and whether a long run slows.

    python benchmarks/speed.py FOLDER evaluations files default long [--earlier PYTHON]

A run that FOLDER already holds is not made again.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measured_runs import SEARCH_ONLY, evolve, query, shipped_config, small_game, tree_cpu

from openevolve_lite.config import STARTER
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.objectives.scoring import bare_score, score
from openevolve_lite.ipd.players.player import kernel_of
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.task import evaluate

SEEDS = sorted(STARTER.glob("seeds/*.py"))
WINNER = Path(__file__).parents[1] / "examples/default_winner.py"
LONG, FILES = 10_000, 2_000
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
    theirs = options.baseline or baseline()
    print(f"| CPU of an evaluation | ms | Times quicker than Tournament's {theirs:.1f} s |")
    print("|---|---|---|")
    for name, (work, times) in rows.items():
        ours = seconds_each(work, times)
        print(f"| {name} | {1000 * ours:.1f} | {theirs / ours:,.0f} |", flush=True)


def files(options):
    """The memory of a run on two workers whose opponents are all files."""
    folder = options.folder / "opponents"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(FILES):
        move = f"theirs[-{number % 7 + 1}:].count(False) <= {number % 3}"
        (folder / f"entry{number}.py").write_text(f"def strategy(mine, theirs): return {move}\n")
    game = {"opponents": [str(folder)], "turns": 10}
    config = shipped_config(SEARCH_ONLY, {"mutator": "builtin", "max_iterations": 2, "game": game})
    config["initial_programs"] = config["initial_programs"][:2]
    found = evolve(options.folder / "files", config, "--workers=2")
    print(f"{FILES:,} files: at most {found.peak_mb:.0f} MB, and {found.cpu_seconds:.0f} CPU s")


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
    seconds, theirs = runs["now"].result().cpu_seconds, options.baseline or baseline()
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
    parts = {each.__name__: each for each in (evaluations, files, default, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--earlier", metavar="PYTHON", help="of an earlier release's environment")
    parser.add_argument("--winner", type=Path, default=WINNER, help="of the built-in mutator")
    parser.add_argument("--baseline", type=float, help="Tournament's seconds, if just measured")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
