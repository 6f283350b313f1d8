"""The zygote's own process: it imports a module once, then forks and reaps on request."""

import fcntl
import gc
import importlib
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from openevolve_lite.sandbox.channel import END, FORK, INCOMING, OUTGOING, REPLY, REQUEST, RUNNING
from openevolve_lite.sandbox.inside import confinement, inmate

_SPARE_DESCRIPTORS = 16  # More than a child opens before it is confined.


def serve(modules: str) -> NoReturn:
    """Answer the owner on standard input until it hangs up, or dies."""
    control = socket.socket(fileno=fcntl.fcntl(0, fcntl.F_DUPFD_CLOEXEC, OUTGOING + 1))
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in (0, INCOMING, OUTGOING):
        os.dup2(nothing, number)
    # Children must behave alike, whatever signals the owner ignored or blocked.
    for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGIO, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    module = _warm_up(modules, control)
    # Closing up to the system's limit instead can take seconds where close_range is missing.
    ceiling = max(int(entry.name) for entry in Path("/dev/fd").iterdir()) + _SPARE_DESCRIPTORS
    stop_signals: dict[int, int] = {}
    try:
        control.sendall(REPLY.pack(0))
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, REQUEST.size, 5)
            if not request:
                break
            action, value = REQUEST.unpack(request)
            if action == FORK:
                reply = _fork(module, descriptors, ceiling)
                if reply > 0:
                    stop_signals[reply] = value
            else:
                if action == END:
                    os.kill(value, stop_signals[value])
                reply = _reap(value, 0 if action == END else os.WNOHANG)
                if reply != RUNNING:
                    del stop_signals[value]
            control.sendall(REPLY.pack(reply))
    finally:
        for pid, stop_signal in stop_signals.items():
            os.kill(pid, stop_signal)
        for pid in stop_signals:
            _reap(pid, 0)
        os._exit(0)


def _warm_up(modules: str, control: socket.socket) -> ModuleType:
    # An import can take seconds. Should the owner die meanwhile, SIGIO ends this process.
    fcntl.fcntl(control, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(control, fcntl.F_SETFL, os.O_ASYNC)
    control.sendall(REPLY.pack(0))  # Fails if it has died already.
    *_, module = map(importlib.import_module, modules.split())
    fcntl.fcntl(control, fcntl.F_SETFL, 0)
    confinement.prepare()
    gc.collect()
    gc.freeze()  # A collection in a child would copy every page that holds an object.
    return module


def _fork(module: ModuleType, descriptors: list[int], ceiling: int) -> int:
    """The child's pid, or a negated errno."""
    zygote = os.getpid()
    try:
        pid = os.fork()
    except OSError as error:
        pid = -(error.errno or 1)
    if pid == 0:
        inmate.live(module, zygote, descriptors, ceiling)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _reap(pid: int, options: int) -> int:
    """The child's wait status, or RUNNING."""
    ended, status = os.waitpid(pid, options)
    if ended and sys.platform != "linux":
        # Without keepers, the process group is the only hold on a child's descendants.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
    return status if ended else RUNNING
