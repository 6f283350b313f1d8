"""A 10,000-round match of two executables, against a bare pipe loop. The target is 2 times or less.

Run it with `python benchmarks/bastille.py`. It needs a C compiler.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.sources import read_entry
from openevolve_lite.sandbox import SandboxSettings

ROUNDS = 10_000
REPEATS = 15
SAMPLES = Path(__file__).parents[1] / "examples" / "bastille"


def bare(argv: list[str]) -> None:
    """No sandbox, deadlines, checks or scores."""
    start = partial(subprocess.Popen, argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with start() as a, start() as b:
        assert a.stdin and a.stdout and b.stdin and b.stdout
        to_a, from_a, to_b, from_b = (p.fileno() for p in (a.stdin, a.stdout, b.stdin, b.stdout))
        for _ in range(ROUNDS):
            move_a, move_b = os.read(from_a, 1), os.read(from_b, 1)
            os.write(to_a, move_b)
            os.write(to_b, move_a)
        a.kill()
        b.kill()


def ours(path: str) -> None:
    entry = read_entry(path)
    conditions = Conditions(games=1, rules=Rules(turns=ROUNDS))
    [game] = play_series(entry, entry, conditions, 1, SandboxSettings()).games
    assert game.points == (3 * ROUNDS, 3 * ROUNDS), game


def cpu_seconds() -> float:
    """Of this process and all that it started. The sandbox's warm process reaps the entries."""
    host = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (host, *host.children()))


def cost(match: Callable[[], None]) -> tuple[float, float]:
    cpu, wall = cpu_seconds(), time.perf_counter()
    match()
    wall = time.perf_counter() - wall
    return cpu_seconds() - cpu, wall


def compare(label: str, argv: list[str]) -> None:
    ours(argv[-1])  # Starts the warm process, which a tournament does once.
    costs = [(*cost(partial(bare, argv)), *cost(partial(ours, argv[-1]))) for _ in range(REPEATS)]
    bare_cpu, bare_wall, cpu, wall = map(statistics.fmean, zip(*costs, strict=True))
    print(
        f"{label:7}CPU {cpu:.3f} s / {bare_cpu:.3f} s = {cpu / bare_cpu:.2f}    "
        f"wall {wall:.3f} s / {bare_wall:.3f} s = {wall / bare_wall:.2f}"
    )


def main() -> None:
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores; ours / bare loop")
    with tempfile.TemporaryDirectory() as folder:
        echo = f"{folder}/echo"
        subprocess.run(["cc", "-O2", "-o", echo, SAMPLES / "echo.c"], check=True)
        compare("C", [echo])
    compare("bash", ["bash", str(SAMPLES / "grudge.sh")])
    compare("Python", [sys.executable, str(SAMPLES / "pavlov.py")])


if __name__ == "__main__":
    main()
