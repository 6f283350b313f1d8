"""How long an executable may take over a move, counted so that a busy machine costs it nothing."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from pydantic import Field

from openevolve_lite.section import Section

GLANCE_MS = 5
# However busy the machine, a move is late this long after its deadline.
GRACE_SECONDS = 10

# The states of a process that waits through no choice of its own.
_HELD_UP = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Deadlines(Section):
    first_move_ms: float = Field(default=2000, gt=0, le=3_600_000)
    move_ms: float = Field(default=50, gt=0, le=3_600_000)


def answers_in_time(ready: Callable[[float], object], pid: int, limit_ms: float) -> bool:
    """Wait on `ready(milliseconds)` until the process and its children have used up their time.

    They are charged for computing and for sleeping, but not for waiting for a core or a disk.
    """
    left = limit_ms / 1000
    then = time.monotonic()
    give_up = then + left + GRACE_SECONDS
    cpu_then, asleep_then = _activity(pid)
    while not ready(GLANCE_MS):
        if left <= 0 or then > give_up:
            return False
        now = time.monotonic()
        cpu, asleep = _activity(pid)
        left -= (
            now - then if asleep and asleep_then else min(max(cpu - cpu_then, 0), now - then + 0.01)
        )
        then, cpu_then, asleep_then = now, cpu, asleep
    return True


def _activity(pid: int) -> tuple[float, bool]:
    """The CPU seconds of a process tree, and whether all of it is idle by its own choice."""
    cpu, asleep = 0.0, True
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            # A process that ends under our eyes raises, and shows that the tree is at work.
            asleep_so_far, asleep = asleep, False
            with process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                # macOS calls every process running, so there all of the time is charged.
                held_up = sys.platform != "darwin" and process.status() in _HELD_UP
                asleep = asleep_so_far and not held_up
    return cpu, asleep
