"""What the keyless search reaches on seeds and opponents that it never met.

    python benchmarks/search_quality.py FOLDER PART ... [--entries ENTRIES] [--lengths]

Each part is one `experiment` in FOLDER, so one that was cut short goes on where it stopped. For a
study of your own, add its changes to the shipped config to PARTS.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

import yaml
from measured_runs import shipped_config
from strangers import Scores, scores_of

from openevolve_lite.search import store

ROOT = Path(__file__).parents[1]
# The search was developed on other run seeds.
FIRST_SEED = 201
GAMES = {
    "snowdrift": "snowdrift",
    "stag-hunt": "stag-hunt",
    "donation": {"benefit": 3, "cost": 1},
}
# By part and then by config, the changes to the shipped one.
PARTS = {
    **{
        name: {name: {"game": {"objective": name}}}
        for name in ("field", "general", "invade", "resist")
    },
    "noise": {"noise": {"game": {"noise": 0.05}}},
    "games": {name: {"game": {"payoffs": payoffs}} for name, payoffs in GAMES.items()},
    "formats": {
        Path(path).stem: {"initial_programs": [str(ROOT / "examples" / path)]}
        for path in ("autoevolve/patient.py", "prison/mirror.asm")
    },
    "islands": {"one-island": {"database": {"num_islands": 1}, "search": {"window": 1}}},
}
COLUMNS = {"fresh_score": ".3f", "unseen_score": ".3f", "lines": ".0f", "characters": ",.0f"}


def study(folder, variants, flags):
    """Run each named change to the shipped config, and give `experiment`'s JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    configs = [folder / f"{name}.yaml" for name in variants]
    for path, changes in zip(configs, variants.values(), strict=True):
        path.write_text(yaml.safe_dump(shipped_config({"mutator": "builtin"}, changes)))
    return json_of("experiment", *configs, "-o", folder, "--seed", FIRST_SEED, *flags)


def json_of(*arguments):
    command = [sys.executable, "-m", "openevolve_lite", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command))


def show_lengths(runs):
    """The points of `explain`'s curve, as medians over the winners."""
    curves = [json_of("explain", run["run"])["conditions"] for run in runs]
    for points in zip(*curves, strict=True):
        ours, best = (median(each[key] for each in points) for key in ("score", "library_best"))
        where = f"{points[0]['turns']:,} turns and {points[0]['noise']:.0%} noise"
        print(f"  At {where}: {ours:.3f}, and the library's best {best:.3f}")


def show(group, runs, entries):
    medians = (f"{name} {median(run[name] for run in runs):{it}}" for name, it in COLUMNS.items())
    gap = max((run["search_score"] - run["fresh_score"] for run in runs), key=abs)
    print(f"{group['name']}, medians: {', '.join(medians)}")
    print("  Each run's fresh score:", *(f"{run['fresh_score']:.4f}" for run in runs))
    print(f"  Their mean: {group['score']:.4f}, with a standard error of {group['error'] or 0:.4f}")
    print(f"  The widest gap, search less fresh: {gap:+.3f}")
    with store.opened(Path(runs[0]["run"])) as first:
        for best in first.summary().baselines:
            print(f"  The library's best on the first run's fresh seeds: {best.mean:.4f}")
    if entries:
        winners = (next(Path(run["run"]).glob("best_program.*")) for run in runs)
        print(f"  {Scores.HEADINGS}:", Scores.cells([scores_of(it, entries) for it in winners]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the runs are kept")
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--entries", type=Path, help="other people's strategies, as a check")
    parser.add_argument("--lengths", action="store_true", help="also at other lengths and noise")
    parser.add_argument("--runs", default=5)
    options, flags = parser.parse_known_args()  # Such as -i and --workers, for `experiment`.
    for part in options.parts:
        found = study(options.folder / part, PARTS[part], ["--runs", options.runs, *flags])
        for group in found["groups"]:
            runs = [run for run in found["runs"] if run["group"] == group["name"]]
            show(group, runs, options.entries)
            if options.lengths:
                show_lengths(runs)


if __name__ == "__main__":
    main()
