"""The life of a child, from the fork to its exit."""

import marshal
import os
import signal
import sys
from contextlib import suppress
from types import ModuleType
from typing import NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox import confinement, keeper, kernel
from openevolve_lite.sandbox.channel import BROKEN, FAILED, READY, Channel, frame, write_all
from openevolve_lite.sandbox.order import Order

# The zygote keeps these two numbers free for its children's channel.
INCOMING, OUTGOING = 3, 4
_MAX_DESCRIPTOR = os.sysconf("SC_OPEN_MAX")
_MAX_REPORT = 1 << 16


def live(module: ModuleType, zygote: int, descriptors: list[int]) -> NoReturn:
    """`descriptors` become 0 to 4: the standard streams, then the channel."""
    status = 1
    try:
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number, inheritable=number < INCOMING)
        channel = Channel(INCOMING, OUTGOING)
        order = Order(*marshal.loads(channel.receive()))
        try:
            function = getattr(module, order.function) if order.function else None
            _settle(order, zygote)
        except (OSError, AttributeError, ValueError) as error:
            write_all(OUTGOING, frame(BROKEN, str(error).encode(errors="replace")))
            raise
        write_all(OUTGOING, frame(READY, b"%d" % os.getpid()))
        try:
            if function is None:
                _execute(order.argv)
            function(channel)
            status = 0
        except SystemExit as error:
            status = error.code & 0xFF if isinstance(error.code, int) else int(bool(error.code))
        except CandidateError as error:
            _report(error.kind, error.message)
        except MemoryError as error:
            error.__traceback__ = None  # Frees what its frames hold, to make room for the report.
            _report("memory", f"It needed more than {order.memory_mb} MB of memory.")
        except BaseException as error:  # noqa: BLE001 - untrusted code can raise anything
            _report("crash", f"{type(error).__name__}: {error}")
    finally:
        os._exit(status)  # Whatever happens, never return into the zygote's loop.


def _settle(order: Order, zygote: int) -> None:
    os.setsid()
    if order.kept:
        keeper.fork_under_keeper(zygote)
    elif sys.platform == "linux":
        kernel.die_with_parent(zygote, signal.SIGKILL)
    if order.cwd:
        os.chdir(order.cwd)
    if order.executes:
        python = sys.executable.rpartition("/")[0]
        os.environ["PATH"] = f"{python}:/usr/local/bin:/usr/bin:/bin"
    if order.env:
        os.environ.update(order.env)
    confinement.confine(order)
    os.closerange(OUTGOING + 1, _MAX_DESCRIPTOR)


def _execute(argv: tuple[str, ...]) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(argv[0], argv)
    except OSError as error:
        raise CandidateError("exit", f"It could not be started: {error.strerror}.") from error


def _report(kind: str, message: str) -> None:
    with suppress(OSError):
        report = f"{kind}\n{message}"[:_MAX_REPORT]
        write_all(OUTGOING, frame(FAILED, report.encode(errors="replace")))
