"""The baseline: a strategy's score from `axelrod.Tournament` alone, with nothing of ours.

It is also an evaluator for OpenEvolve. The strategy runs unconfined.
"""

import argparse
import json
import runpy
import time
import warnings

import axelrod as axl


def evaluate(program_path, seed=0, noise=0):
    field = [runpy.run_path(program_path)["Evolvo"], *axl.short_run_time_strategies]
    pairs = [(0, opponent) for opponent in range(1, len(field))]
    tournament = axl.Tournament(
        [each() for each in field], turns=200, repetitions=1, noise=noise, edges=pairs, seed=seed
    )
    with warnings.catch_warnings(action="ignore"):
        results = tournament.play(progress_bar=False)
    summaries = dict(zip(results.ranking, results.summarise(), strict=True))
    return {"combined_score": float(summaries[0].Median_score)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--seeds", type=int, default=3, help="play seeds 1 to this")
    options = parser.parse_args()
    began = time.process_time()
    seeds = range(1, options.seeds + 1)
    scores = [evaluate(options.program, seed, options.noise)["combined_score"] for seed in seeds]
    print(json.dumps({"scores": scores, "cpu_seconds": (time.process_time() - began) / len(seeds)}))
