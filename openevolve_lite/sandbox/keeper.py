"""The unconfined parent of a child that may start processes. It lets none of them outlive it."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from openevolve_lite.sandbox import kernel

_WAKERS = {signal.SIGCHLD, signal.SIGTERM}


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int


def fork_under_keeper(zygote: int) -> None:
    """Return in a new process. The calling one stays behind as its keeper."""
    keeper = os.getpid()
    signal.pthread_sigmask(signal.SIG_BLOCK, _WAKERS)
    kernel.die_with_parent(zygote, signal.SIGTERM)
    kernel.adopt_orphans()
    child = os.fork()
    if child:
        _keep(child)
    os.setsid()
    kernel.die_with_parent(keeper, signal.SIGKILL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _WAKERS)


def _keep(child: int) -> NoReturn:
    os.closerange(0, os.sysconf("SC_OPEN_MAX"))
    status = None
    while status is None and signal.sigwait(_WAKERS) == signal.SIGCHLD:
        status = _reap().get(child)
    _end_descendants()
    code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        os.kill(os.getpid(), -code)
    os._exit(code)


def _reap() -> dict[int, int]:
    statuses = {}
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]
    return statuses


def _end_descendants() -> None:
    """Kill generation by generation: the pid of one's own unreaped child cannot be reused."""
    keeper = os.getpid()
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            children = [entry for entry in _processes() if entry.parent == keeper]
            for entry in children:
                os.kill(entry.pid, signal.SIGKILL)
                if entry.group != keeper:
                    with suppress(ProcessLookupError):
                        os.killpg(entry.group, signal.SIGKILL)
            for entry in children:
                os.waitpid(entry.pid, 0)


def _processes() -> list[_Entry]:
    entries = []
    for folder in Path("/proc").iterdir():
        if folder.name.isdigit():
            with suppress(OSError, IndexError):
                fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
                entries.append(_Entry(int(folder.name), int(fields[1]), int(fields[2])))
    return entries
