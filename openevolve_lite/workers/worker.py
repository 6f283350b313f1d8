"""A worker's own process: tasks arrive on standard input and run on the main thread."""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from openevolve_lite.workers.task import perform


def serve(parent: int) -> None:
    _die_with(parent)
    tasks, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Registered first, so run last: after zygotes are reaped, and before a slow teardown.
    atexit.register(os._exit, 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, _leave)
        with suppress(EOFError, BrokenPipeError):
            while True:
                pickle.dump(perform(pickle.load(tasks)), outcomes)
                outcomes.flush()
        signal.signal(signal.SIGTERM, lambda *_: None)


def _leave(*_: object) -> NoReturn:
    """Unwind the running task, so that it ends and reaps its own children."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt


def _die_with(parent: int) -> None:
    if sys.platform == "linux":
        from openevolve_lite.sandbox.system.kernel import die_with_parent

        die_with_parent(parent, signal.SIGKILL)
    else:
        threading.Thread(target=_watch, args=(parent,), daemon=True).start()


def _watch(parent: int) -> NoReturn:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
