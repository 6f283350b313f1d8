"""Does the unseen score rank strategies as a folder of other people's entries does?

It scores library strategies, and any programs that are given, on the folder, on the unseen
opponents and on the default field, and prints Spearman's rank correlations with the folder.
"""

import argparse
import csv
import sys
from pathlib import Path

import numpy as np
from openevolve_lite.ipd.validation.field_scores import field_scores
from scipy.stats import spearmanr
from strangers import SETUP, against, mean_score

from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives import fitness, scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import load_player
from openevolve_lite.ipd.validation import unseen

# A search's winners are strong on the default field, so these are the ones to tell apart.
STRONG = 50


def on_folder(folder, players, seed):
    """Each player's mean payoff against the folder's entries."""
    entries = field_of(against(folder)).players
    rules, scores = SETUP.game.rules, []
    for at, entry in enumerate(entries):
        # The entry takes the candidate's seat, where its matches may share a process.
        played = play_field(entry, players, rules, pair_seeds(seed + at, len(players)), 1)
        counts = fitness.count_outcomes(played.outcomes)[:, 0, MIRRORED]
        scores.append(fitness.per_turn(counts, rules.payoffs))
        print(f"{at + 1}/{len(entries)}", end="\r", file=sys.stderr, flush=True)
    return np.mean(scores, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of players' files")
    parser.add_argument("programs", nargs="*", help="to be ranked with the library's strategies")
    parser.add_argument(
        "--every", type=int, default=6, help=f"take every Nth strategy below the best {STRONG}"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--csv", type=Path, help="write each strategy's three scores here")
    options = parser.parse_args()

    payoffs = field_scores(SETUP).payoff
    ranked = np.argsort(-payoffs, kind="stable").tolist()
    places = ranked[:STRONG] + ranked[STRONG :: options.every]
    programs = [load_player(path, SETUP.sandbox) for path in options.programs]
    players = [*programs, *(library.short_run_time()[at] for at in places)]
    names = [*options.programs, *(each.name for each in players[len(programs) :])]
    on_field = [scoring.bare_score(each, objective_of(SETUP), options.seed) for each in programs]
    scores = np.column_stack(
        [
            on_folder(options.folder, players, options.seed),
            [mean_score(each, unseen.objective(SETUP), unseen.SEEDS) for each in players],
            [*on_field, *payoffs[places]],
        ]
    )
    if options.csv:
        with options.csv.open("w", encoding="utf-8", newline="") as file:
            rows = ([name, *row] for name, row in zip(names, scores, strict=True))
            csv.writer(file).writerows([["name", "folder", "unseen", "field"], *rows])

    print("Rank correlation with the score on the folder")
    for title, group in {
        "All": scores,
        f"The programs and the library's best {STRONG}": scores[: len(programs) + STRONG],
        "The programs": scores[: len(programs)],
    }.items():
        if len(group) > 2:
            by_unseen, by_field = (spearmanr(group[:, 0], group[:, at])[0] for at in (1, 2))
            print(f"{title} ({len(group)}): unseen {by_unseen:.2f}, default field {by_field:.2f}")
    for name, row in zip(options.programs, scores, strict=False):
        print("{}: folder {:.3f}, unseen {:.3f}, default field {:.3f}".format(name, *row))


if __name__ == "__main__":
    main()
