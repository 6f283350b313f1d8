"""Scores programs on fresh seeds of the default field, on the unseen opponents and on entries.

    python benchmarks/strangers.py ENTRIES PROGRAM ...

ENTRIES is a folder of other people's strategies, which no search may have met.
"""

import argparse
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from openevolve_lite.config import config_from
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import unseen
from openevolve_lite.size import size_of

SETUP = Setup.of({"evaluator": {"timeout": 900}})
# A search derives its own seeds by hashing, so it never meets these.
FIELD_SEEDS, ENTRY_SEEDS = range(1, 11), range(1, 4)


class Scores(NamedTuple):
    field: float
    unseen: float
    entries: float
    lines: int

    HEADINGS = "Field | Unseen | Entries | Lines"

    @staticmethod
    def cells(runs):
        """Each column's median over these runs, and their range if there are several."""
        cells = []
        for values, style in zip(zip(*runs, strict=True), [".3f"] * 3 + [".0f"], strict=True):
            spread = f" ({min(values):{style}} to {max(values):{style}})" if runs[1:] else ""
            cells.append(f"{median(values):{style}}{spread}")
        return " | ".join(cells)


def against(entries):
    """The default setup, with a folder of entries as its field."""
    outside, _ = config_from({"game": {"opponents": [str(entries)]}}, "the options", Path.cwd())
    return SETUP.model_copy(update={"game": outside.game})


def mean_score(player, objective, seeds):
    return fmean(scoring.bare_score(player, objective, seed) for seed in seeds)


def scores_of(program, entries):
    player = load_player(str(program), SETUP.sandbox)
    return Scores(
        mean_score(player, objective_of(SETUP), FIELD_SEEDS),
        mean_score(player, unseen.objective(SETUP), unseen.SEEDS),
        mean_score(player, objective_of(against(entries)), ENTRY_SEEDS),
        size_of(Path(program).read_text(encoding="utf-8")).lines,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=Path)
    parser.add_argument("programs", nargs="+")
    options = parser.parse_args()
    print(f"| Program | {Scores.HEADINGS} |\n{'|---' * 5}|")
    for each in options.programs:
        print(f"| {each} | {Scores.cells([scores_of(each, options.entries)])} |", flush=True)
