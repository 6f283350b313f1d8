"""Waiting for processes to start and to end."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
    return result


def gone(*processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


@contextmanager
def running_script(code):
    """A program in a process group of its own, as a shell starts it, and its descendants.

    They are listed once it has printed a line.
    """
    with subprocess.Popen(
        [sys.executable, "-u", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        start_new_session=True,
    ) as script:
        family = []
        try:
            assert script.stdout.readline()
            family = psutil.Process(script.pid).children(recursive=True)
            yield script, family
        finally:
            script.kill()
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
