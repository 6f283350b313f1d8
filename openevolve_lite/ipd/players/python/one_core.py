"""Keeps the referee and a guest on one core while they take turns.

They never run at once, and waking an idle core for every turn costs as much as the turn.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def one_core(pid: int) -> Iterator[None]:
    """Pins this thread where it is, and that process there too."""
    if sys.platform != "linux":
        yield
        return
    allowed, here = os.sched_getaffinity(0), {ctypes.CDLL(None).sched_getcpu()}
    with suppress(OSError):
        os.sched_setaffinity(pid, here)
        os.sched_setaffinity(0, here)
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, allowed)
