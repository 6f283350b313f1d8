"""Prints the tables of docs/reference/benchmarks.md. It reuses the folder's finished runs."""

import argparse
from pathlib import Path

import search_quality
import speed
import versus_openevolve

PARTS = {
    "speed": speed.ratios,
    "budgets": search_quality.budgets,
    "noise": search_quality.noisy,
    "ablations": search_quality.ablations,
    "holdout": search_quality.holdout,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the runs are kept")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--openevolve", metavar="PYTHON", help="one with OpenEvolve and axelrod")
    options = parser.parse_args()
    if options.openevolve:
        versus_openevolve.compare(Path(options.openevolve).absolute())
    for part in options.only:
        PARTS[part](options.folder.absolute())
