"""Functions for the pools' tests to run."""

import itertools
import os
import threading
import time

from openevolve_lite.errors import CandidateError

_calls = itertools.count()


class Unportable(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def whereabouts():
    time.sleep(0.01)
    return os.getpid(), next(_calls), threading.current_thread() is threading.main_thread()


def environment():
    return dict(os.environ)


def fail(portable):
    raise CandidateError("move", "no move") if portable else Unportable(1, 2)


def die_once(mark):
    if not mark.exists():
        mark.touch()
        os._exit(1)
    return "second try"


def hang_once(mark):
    if not mark.exists():
        mark.write_text(str(os.getpid()))
        time.sleep(1000)
    return "second try"


def hang_in_c(mark):
    mark.touch()
    return sum(range(10**15))


def hang_in_sandbox(mark):
    from openevolve_lite.sandbox import SandboxSettings, Zygote

    with Zygote("sandbox_guest").spawn("run", SandboxSettings(), 1000) as child:
        child.ask(b"import time\nwhile time.process_time() < 1: pass")
        mark.touch()
        child.ask(b"time.sleep(1000)")
