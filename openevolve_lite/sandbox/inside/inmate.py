"""The life of a child, from the fork to its exit."""

import marshal
import os
import signal
import socket
import sys
from types import ModuleType
from typing import NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox.channel import (
    BROKEN,
    INCOMING,
    OUTGOING,
    READY,
    Channel,
    out_of_memory,
    post,
    report_failure,
)
from openevolve_lite.sandbox.inside import confinement, keeper
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import kernel


def live(module: ModuleType, zygote: int, descriptors: list[int], ceiling: int) -> NoReturn:
    """`descriptors` become 0 to 4: the standard streams, then the channel. The rest are closed."""
    status = 1
    try:
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number, inheritable=number < INCOMING)
            os.close(descriptor)
        channel = Channel()
        order = Order(*marshal.loads(channel.receive()))
        try:
            function = getattr(module, order.function) if order.function else None
            _settle(order, zygote)
        except (OSError, AttributeError, ValueError) as error:
            post(BROKEN, str(error).encode(errors="replace"))
            raise
        os.closerange(OUTGOING + 1, ceiling)
        post(READY, b"%d" % os.getpid())
        try:
            if function is None:
                _execute(order.argv)
            function(channel)
            status = 0
        except SystemExit as error:
            status = error.code & 0xFF if isinstance(error.code, int) else int(bool(error.code))
        except CandidateError as error:
            report_failure(error)
        except MemoryError:
            channel.reserve.close()
            report_failure(out_of_memory(order.memory_mb))
        except BaseException as error:  # noqa: BLE001 - untrusted code can raise anything
            report_failure(CandidateError("crash", f"{type(error).__name__}: {error}"))
    finally:
        os._exit(status)  # Whatever happens, never return into the zygote's loop.


def _settle(order: Order, zygote: int) -> None:
    confinement.leave_group(order)
    mailbox = None
    if order.kept:
        mailbox = keeper.fork_under_keeper(order, zygote)
    elif sys.platform == "linux":
        kernel.die_with_parent(zygote, signal.SIGKILL)
    if order.cwd:
        os.chdir(order.cwd)
    if order.executes:
        python = sys.executable.rpartition("/")[0]
        os.environ["PATH"] = f"{python}:/usr/local/bin:/usr/bin:/bin"
    if order.env:
        os.environ.update(order.env)
    listener = confinement.confine(order)
    if mailbox:
        with mailbox:
            if listener is not None:
                socket.send_fds(mailbox, [b"."], [listener])


def _execute(argv: tuple[str, ...]) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(argv[0], argv)
    except OSError as error:
        raise CandidateError("exit", f"It could not be started: {error.strerror}.") from error
