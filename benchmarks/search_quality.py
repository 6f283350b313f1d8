"""What the keyless search reaches, on seeds that it never saw."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median

from measured_runs import SEARCH_ONLY, evolve, leader_at, shipped_config

from openevolve_lite.config import Config
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.running import jobs
from openevolve_lite.search.steps import Outcome
from openevolve_lite.seeding import derive_seed

# The search derives its own seeds by hashing, so it never meets these.
FRESH_SEEDS = range(1, 11)
BUDGETS = (250, 500, 1000, 2000, 5000)
LONG_RUNS = range(1, 6)
SHORT_RUNS = range(1, 4)
SHORT = 1000

ONE_SEED = {"evaluator": {"seeds": 1, "seed_interval": 0}}
VARIANTS = {
    "no specialists or crossing": {"search": {"specialists": False}},
    "no records to aim at": {"search": {"records": False}},
    "one seed, no re-scoring": ONE_SEED,
    "one hill-climber": {
        **ONE_SEED,
        "database": {"num_islands": 1, "population_size": 1},
        "search": {"specialists": False, "records": False, "stagnation": 0, "tuning": False},
    },
}


@functools.cache
def fresh_score(code, noise=0):
    setup = Config(game={"noise": noise}).setup
    player = PythonPlayer("winner", code, setup.sandbox)
    scores = (scoring.score(player, setup, seed).metrics["combined_score"] for seed in FRESH_SEEDS)
    return fmean(scores)


def keyless(folder, name, seed, iterations, *changes):
    run = folder / f"{name.replace(',', '').replace(' ', '-')}-{seed}"
    settings = {"mutator": "builtin", "random_seed": seed, "max_iterations": iterations}
    return run, evolve(run, shipped_config(SEARCH_ONLY, settings, *changes), "--workers", "1")


def full_run(folder, seed):
    return keyless(folder, "full", seed, BUDGETS[-1])


def row(name, leaders, noise=0):
    fresh = [fresh_score(code, noise) for code, _ in leaders]
    gaps = [reported - score for (_, reported), score in zip(leaders, fresh, strict=True)]
    each = " ".join(f"{score:.3f}" for score in fresh)
    print(f"| {name} | {median(fresh):.3f} | {each} | {max(gaps, key=abs):+.3f} |", flush=True)


def heading(first):
    print(f"\n| {first} | Median | Each run | Widest gap, reported - fresh |\n|---|---|---|---|")


def budgets(folder):
    runs = [full_run(folder, seed)[0] for seed in LONG_RUNS]
    heading("Iterations")
    for budget in BUDGETS:
        row(f"{budget:,}", [leader_at(run, budget) for run in runs])


def noisy(folder):
    changes = {"game": {"noise": 0.05}, "evaluator": {"seeds": 8}, "max_code_length": 30_000}
    run, _ = keyless(folder, "noisy", 1, 3 * SHORT, changes)
    heading("Iterations with 5% noise")
    for budget in (SHORT, 2 * SHORT, 3 * SHORT):
        row(f"{budget:,}", [leader_at(run, budget)], noise=0.05)


def best_of_n(folder, seed):
    """The best of so many children of the seed strategies, with no selection in between."""
    record = folder / f"best-of-n-{seed}.json"
    if not record.exists():
        config = Config.model_validate(shipped_config())
        path = config.evaluator.file
        evaluator = Evaluator(path, Path(path).read_text(), config.model_dump_json())
        rounds = [jobs.Round(0, derive_seed(seed, "best of n"), {})]
        parents = []
        for name in config.initial_programs:
            scored = jobs.score(evaluator, Outcome("seed", code=Path(name).read_text()), rounds)
            parents.append(jobs.Packed(scored.code, scored.evaluations))
        children = (
            jobs.mutate(
                evaluator, [parents[at % len(parents)]], (), False, derive_seed(seed, at), rounds
            )
            for at in range(SHORT)
        )
        best = max(children, key=lambda child: child.score or 0)
        record.write_text(json.dumps([best.code, best.score]))
    return json.loads(record.read_text())


def ablations(folder):
    heading(f"After {SHORT:,} iterations")
    row("everything", [leader_at(full_run(folder, seed)[0], SHORT) for seed in SHORT_RUNS])
    for name, change in VARIANTS.items():
        runs = [keyless(folder, name, seed, SHORT, change)[0] for seed in SHORT_RUNS]
        row(name, [leader_at(run, SHORT) for run in runs])
    row(f"best of {SHORT:,} samples", [best_of_n(folder, seed) for seed in SHORT_RUNS])

    # A keyless run first tunes after 1,600 iterations, and seldom stagnates before.
    long = BUDGETS[-1]
    heading(f"After {long:,} iterations")
    row("everything", [leader_at(full_run(folder, seed)[0], long) for seed in SHORT_RUNS])
    for name, search in (("no widening", {"stagnation": 0}), ("no tuning", {"tuning": False})):
        runs = [keyless(folder, f"long {name}", n, long, {"search": search})[0] for n in SHORT_RUNS]
        row(name, [leader_at(run, long) for run in runs])


def holdout(folder):
    """What `validate` says of a winner that never met a quarter of the field."""
    run, _ = keyless(folder, "holdout", 1, SHORT, {"game": {"holdout": 0.25}})
    subprocess.run([sys.executable, "-m", "openevolve_lite", "validate", run], check=True)
