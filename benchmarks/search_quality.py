"""What the keyless search reaches on seeds and opponents that it never met.

Each table is one `experiment`, so a table that was cut short goes on where it stopped. For an
ablation of your own, call `study` with the changes to the shipped config.
"""

import json
import subprocess
import sys
from statistics import median

import yaml
from measured_runs import shipped_config

BUDGETS = (250, 500, 1000, 2000)
ABLATIONS = {
    "everything": {},
    "one-island": {"database": {"num_islands": 1}},
    "no-migration": {"database": {"migration_interval": 0}},
    "no-archive": {"database": {"archive_size": 0}},
    "one-seed": {"evaluator": {"seeds": 1, "seed_interval": 0}},
}
COLUMNS = {"fresh_score": ".3f", "unseen_score": ".3f", "held_out_score": ".3f", "lines": ".0f"}


def study(folder, variants, *flags, runs=5, iterations=1000):
    """Run each named change to the shipped config, and give `experiment`'s JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    configs = [folder / f"{name}.yaml" for name in variants]
    for path, changes in zip(configs, variants.values(), strict=True):
        path.write_text(yaml.safe_dump(shipped_config({"mutator": "builtin"}, changes)))
    command = ["experiment", *configs, "--runs", runs, "-i", iterations, "-o", folder, *flags]
    command = [sys.executable, "-m", "openevolve_lite", *map(str, command), "--json"]
    return json.loads(subprocess.check_output(command))


def table(first, rows):
    """Print medians over runs. `rows` holds each line's runs, by its name."""
    everyone = [run for runs in rows.values() for run in runs]
    columns = [name for name in COLUMNS if all(run[name] is not None for run in everyone)]
    headings = [first, *columns, "Each run's fresh score", "Widest gap, search - fresh"]
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, runs in rows.items():
        medians = [format(median(run[each] for run in runs), COLUMNS[each]) for each in columns]
        each_run = " ".join(f"{run['fresh_score']:.3f}" for run in runs)
        gap = max((run["search_score"] - run["fresh_score"] for run in runs), key=abs)
        print(f"| {name} | {' | '.join(medians)} | {each_run} | {gap:+.3f} |", flush=True)


def by_group(found):
    names = [group["name"] for group in found["groups"]]
    return {name: [run for run in found["runs"] if run["group"] == name] for name in names}


def growing(folder, changes, budgets, runs):
    """The same runs, taken to each budget in turn. A run cannot go back, so each result is kept."""
    rows = {}
    for budget in budgets:
        record = folder / f"after-{budget}.json"
        if not record.exists():
            found = study(folder, {"search": changes}, runs=runs, iterations=budget)
            record.write_text(json.dumps(found["runs"]))
        rows[f"{budget:,}"] = json.loads(record.read_text())
    return rows


def budgets(folder):
    table("Iterations", growing(folder / "budgets", {}, BUDGETS, 5))


def noisy(folder):
    changes = {"game": {"noise": 0.05}, "evaluator": {"seeds": 8}}
    table("Iterations with 5% noise", growing(folder / "noisy", changes, BUDGETS[2:], 1))


def ablations(folder):
    table("After 1,000 iterations", by_group(study(folder / "ablations", ABLATIONS, runs=3)))


def holdout(folder):
    """Winners that never met a quarter of the field, with each quarter held out in turn."""
    found = study(folder / "holdout", {"four-folds": {}}, "--folds", 4, runs=1)
    table("After 1,000 iterations", by_group(found))
