"""Runs the command line as a user would, and watches its CPU and memory."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil
import yaml

from openevolve_lite.config import STARTER

# Without the closing stage: the benchmarks score the winners themselves.
SEARCH_ONLY = {"evaluator": {"fresh_seeds": 0}, "search": {"simplify": False}}


@dataclass
class Measurement:
    cpu_seconds: float = 0
    wall_seconds: float = 0
    peak_mb: float = 0
    # Twice a second: iterations done, CPU seconds and resident MB of all processes.
    samples: list[tuple[int, float, float]] = field(default_factory=list)


def tree_cpu(root=None):
    """Of a process and its descendants. One that has ended is counted in its parent's times."""
    root, seconds = root or psutil.Process(), 0
    for each in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(each.cpu_times()[:4])
    return seconds


def watch(command, progress=lambda: 0, stdout=subprocess.DEVNULL, **options):
    """CPU includes start-up, every worker and every sandboxed process."""
    result, began = Measurement(), time.monotonic()
    with subprocess.Popen(command, stdout=stdout, **options) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                cpu, tree = tree_cpu(root), [root, *root.children(recursive=True)]
                memory = sum(each.memory_info().rss for each in tree) / 2**20
                result.cpu_seconds = max(result.cpu_seconds, cpu)
                result.peak_mb = max(result.peak_mb, memory)
                result.samples.append((progress(), cpu, memory))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed.")
    result.wall_seconds = time.monotonic() - began
    return result


def query(run, sql, *parameters):
    with closing(sqlite3.connect(f"file:{run / 'run.sqlite'}?mode=ro", uri=True)) as database:
        return database.execute(sql, parameters).fetchall()


def shipped_config(*changes):
    config = yaml.safe_load((STARTER / "config.yaml").read_text())
    config["initial_programs"] = [str(STARTER / each) for each in config["initial_programs"]]
    config["evaluator"]["file"] = str(STARTER / "evaluator.py")
    for change in changes:
        for key, value in change.items():
            config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
    return config


def evolve(run: Path, config, *flags, python=sys.executable):
    """A run that was measured before is not made again."""
    record = run.with_suffix(".json")
    if not record.exists():
        shutil.rmtree(run, ignore_errors=True)
        run.parent.mkdir(parents=True, exist_ok=True)
        run.with_suffix(".yaml").write_text(yaml.safe_dump(config))

        def iterations():
            with suppress(sqlite3.Error):
                newest = query(run, "SELECT iteration FROM steps ORDER BY id DESC LIMIT 1")
                return newest[0][0] if newest else 0
            return 0

        command = ["evolve", "-c", run.with_suffix(".yaml"), "-o", run, *flags]
        with run.with_suffix(".log").open("w") as log:
            command = [python, "-m", "openevolve_lite", *command]
            measured = watch(command, iterations, stderr=log, cwd=run.parent)
        record.write_text(json.dumps(asdict(measured)))
    return Measurement(**json.loads(record.read_text()))
