"""A seccomp filter that allows a list of system calls, assembled here so as to need no library."""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import NamedTuple, Self

from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import kernel, landlock, syscalls

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_KNOWN_CALLS = 453
_INSTRUCTION = struct.Struct("HBBI")
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_KEEP, _IF_AS_KEPT = 0x07, 0x1D
_SET_FILTER, _NEW_LISTENER = 1, 8
_KILL_PROCESS = 0x80000000

# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX. Others can alter a file opened to read.
_HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# F_SETOWN, F_SETSIG, F_SETOWN_EX and F_SETLEASE can signal or stall others; F_SETPIPE_SZ hoards.
_HARMFUL_FCNTLS = (8, 10, 15, 1024, 1031)
_NEW_NAMESPACES_OR_SIBLING = 0x7E028000


def _instruction(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return _INSTRUCTION.pack(code, if_true, if_false, operand)


def _fail(code: int) -> bytes:
    return _instruction(_RETURN, 0x00050000 | code)


_ALLOW = _instruction(_RETURN, 0x7FFF0000)
_DENY = _fail(errno.EPERM)
_ASK_BROKER = _instruction(_RETURN, 0x7FC00000)
_ABSENT = _fail(errno.ENOSYS)  # Makes the C library fall back on an older call.
# For setpgid(pid, group): the group must be 0 or the pid, which both mean a group of its own.
_ALLOW_NEW_GROUP = b"".join(
    [
        _instruction(_LOAD, 16),
        _instruction(_KEEP, 0),
        _instruction(_LOAD, 24),
        _instruction(_IF_EQUAL, 0, 1, 0),
        _instruction(_IF_AS_KEPT, 0, 0, 1),
        _ALLOW,
        _DENY,
    ]
)


class Needs(NamedTuple):
    """What a child's filter must let it do."""

    writes: bool
    network: bool
    subprocesses: bool
    executes: bool
    # A session escapes its owner's `nice`, which an executable entry of a contest must not.
    sessions: bool

    @classmethod
    def of(cls, order: Order) -> Self:
        writes, sessions = bool(order.write), order.subprocesses and not order.argv
        return cls(writes, order.network, order.subprocesses, order.executes, sessions)


def works() -> bool:
    """Install a filter for good on the calling thread, and say whether it has any effect."""
    if platform.machine() not in _ARCHITECTURES or sys.maxsize < 1 << 32:
        return False
    test = _instruction(_LOAD, 0) + _instruction(_IF_EQUAL, syscalls.COMPUTING["getpgid"], 0, 1)
    try:
        kernel.forbid_new_privileges()
        _install(test + _fail(errno.EDOM) + _ALLOW, 0)
        os.getpgid(0)
    except OSError as error:
        return error.errno == errno.EDOM
    return False


def restrict(needs: Needs) -> int | None:
    """Gives the descriptor on which the broker is asked, if there is one."""
    if needs.subprocesses and (needs.writes or landlock.version() < landlock.SIGNALS):
        # Some containers hold the only listener there can be. Brokered calls then just fail.
        with suppress(OSError):
            return _install(program(needs), _NEW_LISTENER)
    _install(program(needs), 0)
    return None


def _install(code: bytes, flags: int) -> int:
    address = ctypes.cast(ctypes.c_char_p(code), ctypes.c_void_p).value
    header = struct.pack("HP", len(code) // _INSTRUCTION.size, address)
    return kernel.call("syscall", syscalls.INSPECTED["seccomp"], _SET_FILTER, flags, header)


def _when(
    argument: int, values: Iterable[int], then: bytes, otherwise: bytes, mask: int = 0xFFFFFFFF
) -> bytes:
    code = _instruction(_LOAD, 16 + 8 * argument) + _instruction(_AND, mask)
    for value in values:
        code += _instruction(_IF_EQUAL, value, 0, len(then) // _INSTRUCTION.size) + then
    return code + otherwise


def _opening(flags: int) -> bytes:
    """The verdict on opening a file, given which argument holds the flags."""
    if not landlock.version():
        return _fail(errno.EACCES)
    # Before Linux 6.2, Landlock lets a file be emptied if it is opened for anything but writing.
    emptying = (os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE)
    return _when(flags, emptying, _fail(errno.EACCES), _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE)


def _verdicts(needs: Needs) -> dict[int, bytes]:
    """By the number of a call, the code that decides on it."""
    allowed, brokered = [syscalls.COMPUTING], []
    inspected = {
        "clone3": _ABSENT,  # Its flags are behind a pointer, where a filter cannot look.
        "fcntl": _when(1, _HARMFUL_FCNTLS, _DENY, _ALLOW),
        "ioctl": _when(1, _HARMLESS_IOCTLS, _ALLOW, _fail(errno.ENOTTY)),
        "open": _opening(1),
        "openat": _opening(2),
        "pidfd_send_signal": _ABSENT,
        "prlimit64": _when(0, [0], _ALLOW, _DENY),
    }
    if landlock.version():
        allowed.append(syscalls.READING_LINKS)
        allowed += [syscalls.WRITING] * needs.writes + [syscalls.EXECUTING] * needs.executes
    if landlock.version() >= landlock.SIGNALS:
        allowed.append(syscalls.SIGNALLING)
        inspected["pidfd_send_signal"] = _ALLOW
    elif needs.subprocesses:
        brokered.append(syscalls.SIGNALLING)
    if needs.subprocesses or needs.network:
        allowed.append(syscalls.WAITING)
        # A datagram pair could send to any address; a connected pair reaches only itself.
        connected = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
        inspected["socketpair"] = _when(1, connected, _ALLOW, _DENY, mask=0xF)
    if needs.subprocesses:
        allowed.append(syscalls.FORKING)
        brokered += [syscalls.BROKERED] * needs.writes
        inspected["clone"] = _when(0, [0], _ALLOW, _DENY, mask=_NEW_NAMESPACES_OR_SIBLING)
        inspected["sched_setaffinity"] = _when(0, [0], _ALLOW, _DENY)
        inspected["setpgid"] = _ALLOW_NEW_GROUP
        inspected["setsid"] = _ALLOW if needs.sessions else _DENY
    if needs.network:
        allowed.append(syscalls.NETWORKING)
        inspected["socket"] = _when(0, (socket.AF_INET, socket.AF_INET6), _ALLOW, _DENY)
    return (
        {number: _ALLOW for calls in allowed for number in calls.values()}
        | {number: _ASK_BROKER for calls in brokered for number in calls.values()}
        | {number: inspected.get(name, _DENY) for name, number in syscalls.INSPECTED.items()}
    )


@cache
def program(needs: Needs) -> bytes:
    verdicts = _verdicts(needs)
    runs = groupby(range(_KNOWN_CALLS), lambda number: verdicts.get(number, _DENY))
    return b"".join(
        [
            _instruction(_LOAD, 4),
            _instruction(_IF_EQUAL, _ARCHITECTURES.get(platform.machine(), 0), 1, 0),
            _instruction(_RETURN, _KILL_PROCESS),
            _instruction(_LOAD, 0),
            _bisection([*((min(run), verdict) for verdict, run in runs), (_KNOWN_CALLS, _ABSENT)]),
        ]
    )


def _bisection(runs: list[tuple[int, bytes]]) -> bytes:
    """Code that finds a call's verdict, from the first number of each run that shares one.

    The kernel tries a new filter on every call's number, so a short search also loads faster.
    """
    if len(runs) == 1:
        return runs[0][1]
    half = len(runs) // 2
    below = _bisection(runs[:half])
    test = _instruction(_IF_AT_LEAST, runs[half][0], len(below) // _INSTRUCTION.size)
    return test + below + _bisection(runs[half:])
