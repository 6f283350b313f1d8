"""What a task costs on a Dask cluster, and how many steps a second one coordinator can commit.

The ceiling is taken from CPU time: a process that spends t seconds on a step cannot pass 1/t steps
a second, however many workers there are. So it can be measured on one small machine.
"""

import argparse
import contextlib
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from openevolve_lite.commands import runs
from openevolve_lite.config import STARTER, load_config
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew
from openevolve_lite.workers import open_pool

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from dask_cluster import running_cluster

TASKS = 300


def cpu_seconds(cluster):
    """By role. A process that has ended is counted in its parent's time for children."""
    dask_workers = [psutil.Process(each.pid) for each in cluster.workers]
    evaluating = 0.0
    for child in (child for each in dask_workers for child in each.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            evaluating += sum(child.cpu_times()[:4])
    return {
        "coordinator": time.process_time(),
        "scheduler": sum(psutil.Process(cluster.scheduler.pid).cpu_times()[:2]),
        "Dask workers": sum(sum(each.cpu_times()[:2]) for each in dask_workers),
        "the work itself": evaluating,
    }


def each_ms(before, after, count):
    return {role: 1000 * (after[role] - before[role]) / count for role in before}


def round_trip_ms(pool):
    """Of a task that does nothing."""
    times = []
    for _ in range(TASKS):
        began = time.perf_counter()
        pool.submit(int).result()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def show(title, times):
    print(f"{title}: " + ", ".join(f"{role} {ms:.1f}" for role, ms in times.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=96)
    iterations = parser.parse_args().iterations
    config = load_config(STARTER / "config.yaml")[0].changed(
        mutator="builtin",
        max_iterations=iterations,
        evaluator={"fresh_seeds": 0},
        search={"simplify": False, "window": 8},
    )
    with open_pool(1) as pool:
        local = round_trip_ms(pool)
    with tempfile.TemporaryDirectory() as name, running_cluster(Path(name)) as cluster:
        with open_pool(1, cluster.address) as pool:
            for future in [pool.submit(int) for _ in range(20)]:
                future.result()
            before = cpu_seconds(cluster)
            remote = round_trip_ms(pool)
            task = each_ms(before, cpu_seconds(cluster), TASKS)
        print(f"Round trip of an empty task: {remote:.1f} ms, and {local:.2f} ms in the local pool")
        show("CPU ms per empty task", task)

        # The first third of the run is left out, since the workers warm up in it.
        marks, readings = (iterations // 3, iterations), []

        def iterated(progress):
            if progress.iteration in marks:
                readings.append(cpu_seconds(cluster))

        folder = runs.create_run(config, Path(name, "run"), None, print)
        runs.carry_on(folder, config, Observer(iterated=iterated), Crew(scheduler=cluster.address))
    step = each_ms(*readings, marks[1] - marks[0])
    show("CPU ms per keyless step", step)
    ceiling = 1000 / max(step["coordinator"], step["scheduler"])
    cores = ceiling * (step["the work itself"] + step["Dask workers"]) / 1000
    print(f"Ceiling: {ceiling:.0f} steps a second, which keeps {cores:.0f} cores busy")


if __name__ == "__main__":
    main()
