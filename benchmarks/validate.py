"""CPU of a first and a second `validate`, against axelrod.Tournament on the same field."""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import axelrod as axl
import psutil

from openevolve_lite.config import load_config
from openevolve_lite.ipd.opponents.field import field_of

REPETITIONS = 5


def validate(arguments, cache):
    """The result, and the seconds of CPU and of waiting, start-up included."""
    command = [sys.executable, "-m", "openevolve_lite", "validate", "--json", *arguments]
    started, spent = time.monotonic(), {}
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            command, stdout=output, env=os.environ | {"XDG_CACHE_HOME": cache}
        ) as process,
    ):
        # Workers and sandboxes are not all waited for by the command, so each one is watched.
        root = psutil.Process(process.pid)
        while process.poll() is None:
            try:
                for each in (root, *root.children(recursive=True)):
                    spent[each] = sum(each.cpu_times()[:2])
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.05)
        if process.returncode:
            sys.exit("validate failed.")
        output.seek(0)
        return json.load(output), sum(spent.values()), time.monotonic() - started


def axelrods(program, config):
    """Each player's score on one repetition, and the CPU seconds without the import."""
    game = config.game
    opponents = field_of(config.setup).players
    players = [runpy.run_path(program)["Evolvo"](), *(each.strategy() for each in opponents)]
    started = time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = axl.Tournament(
            players, turns=game.turns, noise=game.noise, repetitions=1, seed=0
        ).play(progress_bar=False)
    names = [Path(program).stem, *(each.name for each in opponents)]
    scores = {name: each[0] for name, each in zip(names, results.normalised_scores, strict=True)}
    return scores, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="seeds/seed3.py", help="runs unconfined")
    parser.add_argument("-c", "--config", default="config.yaml")
    options = parser.parse_args()
    usual = [options.program, "-c", options.config]
    bare = [*usual, "--no-robustness"]

    expected, once = axelrods(options.program, load_config(Path(options.config))[0])
    baseline = REPETITIONS * once
    with tempfile.TemporaryDirectory() as cache:
        runs = {
            "First validation, round robin alone": validate(bare, cache),
            "Adding noise and an unknown length": validate(usual, cache),
            "Second validation, with both": validate(usual, cache),
        }
        single = validate([*bare, "--repetitions", "1"], cache)[0]
    print(f"axelrod.Tournament: {once:.1f} CPU s a repetition, so {baseline:.0f} for {REPETITIONS}")
    for name, (_, cpu, wall) in runs.items():
        print(f"{name}: {cpu:.1f} CPU s ({baseline / cpu:.1f} times less), {wall:.1f} s of waiting")
    error = max(abs(each["score"] - expected[each["name"]]) for each in single["standings"])
    print(f"Largest difference from axelrod in {len(expected)} players' scores: {error:.1e}")


if __name__ == "__main__":
    main()
