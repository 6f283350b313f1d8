"""The unconfined parent of a child that may start processes.

It holds them to their limits together, and lets none of them outlive the child or the zygote.
"""

import _thread
import os
import resource
import signal
import socket
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox.channel import OUTGOING, out_of_memory, report_failure
from openevolve_lite.sandbox.inside import broker, confinement
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import kernel

_WAKERS = {signal.SIGALRM, signal.SIGCHLD, signal.SIGTERM}
_PATROL_SECONDS = 0.2
_PROGRAM_PATROL_SECONDS = 2.0  # Hundreds of programs may be alive at once, each with a keeper.
_MAX_THREADS = 512


class _Entry(NamedTuple):
    pid: int
    parent: int
    group: int
    threads: int
    born: int
    resident: int


def fork_under_keeper(order: Order, zygote: int) -> socket.socket:
    """Return in a new process, with a mailbox for the broker. The caller stays as its keeper."""
    keeper = os.getpid()
    signal.pthread_sigmask(signal.SIG_BLOCK, _WAKERS)
    kernel.die_with_parent(zygote, signal.SIGTERM)
    kernel.adopt_orphans()
    inbox, outbox = socket.socketpair()
    strangers = _pids() - {keeper}
    child = os.fork()
    if child:
        outbox.close()
        # A program's start is signalled by the end of its channel, so that must not be held open.
        os.closerange(0, OUTGOING + 1 if order.argv else OUTGOING)
        _thread.start_new_thread(broker.serve, (inbox, order.write))
        _keep(child, order, strangers)
    inbox.close()
    confinement.leave_group(order)
    kernel.die_with_parent(keeper, signal.SIGKILL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _WAKERS)
    return outbox


def _keep(child: int, order: Order, strangers: set[int]) -> NoReturn:
    status = excess = None
    interval = _PROGRAM_PATROL_SECONDS if order.argv else _PATROL_SECONDS
    signal.setitimer(signal.ITIMER_REAL, interval, interval)
    while status is None and excess is None:
        cause = signal.sigwait(_WAKERS)
        if cause == signal.SIGTERM:
            break
        if cause == signal.SIGALRM:
            excess = _excess(_descendants(strangers), order.memory_mb)
        status = _reap().get(child)
    if status is None:
        _end_group(child)
    _end_descendants()
    if excess and not order.argv:
        os.set_blocking(OUTGOING, False)
        report_failure(excess)
    code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-code})
        signal.raise_signal(-code)
    os._exit(code)


def _excess(family: list[_Entry], memory_mb: int) -> CandidateError | None:
    if sum(entry.threads for entry in family) > _MAX_THREADS:
        return CandidateError("memory", f"It ran more than {_MAX_THREADS} processes and threads.")
    limit = memory_mb << 20
    # Resident sizes are cheap to read, but count pages that forks share many times over.
    if sum(entry.resident for entry in family) > limit:
        warm = _memory(os.getpid(), (b"Anonymous:",))
        used = sum(_memory(entry.pid, (b"Pss_Anon:", b"Pss_Shmem:")) for entry in family)
        if used - warm > limit:
            return out_of_memory(memory_mb)
    return None


def _memory(pid: int, fields: tuple[bytes, ...]) -> int:
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_bytes().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) << 10 for line in lines if line.startswith(fields))


def _reap() -> dict[int, int]:
    statuses = {}
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = ended[1]
    return statuses


def _end_group(child: int) -> None:
    """Mostly this ends them all, and saves a search through every process of the machine."""
    with suppress(ProcessLookupError, ChildProcessError):
        os.killpg(child, signal.SIGKILL)
        for _ in range(10):
            if not os.waitpid(-child, os.WNOHANG)[0]:
                signal.sigtimedwait({signal.SIGCHLD}, 0.01)


def _end_descendants() -> None:
    """Orphans fall to the keeper, so it has no child only once every descendant is gone."""
    keeper = os.getpid()
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            family = _descendants(strangers=set())
            for entry in family:
                now = _entry(entry.pid)
                if now and now.born == entry.born:  # Else the pid is another's by now.
                    with suppress(ProcessLookupError):
                        # A group dies at one stroke, which no chain of forks can outrun.
                        os.kill(now.pid if now.group == keeper else -now.group, signal.SIGKILL)
            if family:
                os.waitpid(-1, 0)
                _reap()


def _pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208 - faster


def _descendants(strangers: set[int]) -> list[_Entry]:
    """`strangers` are known to be none, and are not looked at. The set is kept up to date."""
    pids = _pids() - {os.getpid()}
    strangers &= pids
    children = defaultdict(list)
    for entry in filter(None, map(_entry, sorted(pids - strangers))):
        if entry.parent in strangers:
            strangers.add(entry.pid)
        else:
            children[entry.parent].append(entry)
    family = children.pop(os.getpid(), [])
    for entry in family:
        family += children.pop(entry.pid, [])
    return family


def _entry(pid: int) -> _Entry | None:
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        parent, group, threads, born, pages = (int(fields[each]) for each in (1, 2, 17, 19, 21))
    except (OSError, IndexError):
        return None
    if group <= 1:  # One that is being reaped shows -1.
        return None
    return _Entry(pid, parent, group, threads, born, pages * resource.getpagesize())
