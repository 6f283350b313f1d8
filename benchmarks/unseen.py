"""Does the unseen score rank strong strategies as the two public fields of strangers.py do?

    python benchmarks/unseen.py ENTRIES PROGRAM ...

The library's best strategies on the default field are ranked together with the programs.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from strangers import FIELD_SEEDS, Scores, payoffs, scores_of

from openevolve_lite.ipd.engine import Opponents
from openevolve_lite.ipd.players import library


def librarys_best(count):
    field = Opponents.equal(library.short_run_time())
    scores = {each.name: payoffs(each, field, FIELD_SEEDS[:3]).mean() for each in field.players}
    return sorted(scores, key=scores.get, reverse=True)[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=Path)
    parser.add_argument("programs", nargs="*")
    parser.add_argument("--library", type=int, default=15, help="how many of the library's best")
    options = parser.parse_args()

    print(f"| Program | {Scores.HEADINGS} |\n{'|---' * 6}|")
    rows = []
    for each in [*options.programs, *librarys_best(options.library)]:
        rows.append(scores_of(each, options.entries))
        print(f"| {each} | {Scores.cells(rows[-1:])} |", flush=True)

    print("\nSpearman's rank correlation with the mean of the two public fields")
    given = len(options.programs)
    for title, group in {"All": rows, "Programs": rows[:given], "Library": rows[given:]}.items():
        if len(group) > 2:
            field, unseen, contest, models, _ = np.array(group).T
            by_unseen, by_field = (spearmanr(it, contest + models)[0] for it in (unseen, field))
            print(f"{title} ({len(group)}): unseen {by_unseen:.2f}, default field {by_field:.2f}")


if __name__ == "__main__":
    main()
