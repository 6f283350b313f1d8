"""Keeps the referee and a guest on one core while they take turns.

They never run at once, and waking an idle core for every turn costs as much as the turn.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def one_core() -> Iterator[Callable[[int], None]]:
    """Pins this thread where it is, and gives a function that pins a process there too."""
    if sys.platform != "linux":
        yield lambda pid: None
        return
    allowed, here = os.sched_getaffinity(0), {psutil.Process().cpu_num()}

    def pin(pid: int) -> None:
        with suppress(OSError):
            os.sched_setaffinity(pid, here)

    pin(0)
    try:
        yield pin
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, allowed)
