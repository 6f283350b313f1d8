"""A seccomp filter that allows a list of system calls, assembled here so as to need no library."""

import ctypes
import errno
import platform
import socket
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby

from openevolve_lite.sandbox.system import landlock, syscalls
from openevolve_lite.sandbox.system.kernel import call

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_KNOWN_CALLS = 453
_INSTRUCTION = struct.Struct("HBBI")
_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_SET_FILTER, _GET_ACTION = 1, 2
_NEW_LISTENER = 8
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


@cache
def available() -> bool:
    if platform.machine() not in _ARCHITECTURES or sys.maxsize < 1 << 32:
        return False
    action = struct.pack("I", _KILL_PROCESS)
    try:
        call("syscall", syscalls.INSPECTED["seccomp"], _GET_ACTION, 0, action)
    except OSError:
        return False
    return True


def _when(
    argument: int, values: Iterable[int], then: bytes, otherwise: bytes, mask: int = 0xFFFFFFFF
) -> bytes:
    code = _instruction(_LOAD, 16 + 8 * argument) + _instruction(_AND, mask)
    for value in values:
        code += _instruction(_IF_EQUAL, value, 0, len(then) // _INSTRUCTION.size) + then
    return code + otherwise


def _verdicts(writes: bool, network: bool, subprocesses: bool, executes: bool) -> dict[int, bytes]:
    allowed = [syscalls.COMPUTING]
    inspected = {
        "clone3": _ABSENT,  # Its flags are behind a pointer, where a filter cannot look.
        "fcntl": _when(1, _HARMFUL_FCNTLS, _DENY, _ALLOW),
        "ioctl": _when(1, _HARMLESS_IOCTLS, _ALLOW, _fail(errno.ENOTTY)),
        "prlimit64": _when(0, [0], _ALLOW, _DENY),
    }
    if writes:
        allowed.append(syscalls.WRITING)
    if executes:
        allowed.append(syscalls.EXECUTING)
    if subprocesses or landlock.version() >= landlock.SIGNALS:
        allowed.append(syscalls.SIGNALLING)
    if subprocesses or network:
        allowed.append(syscalls.WAITING)
        # A datagram pair could send to any address; a connected pair reaches only itself.
        connected = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
        inspected["socketpair"] = _when(1, connected, _ALLOW, _DENY, mask=0xF)
    if subprocesses:
        allowed.append(syscalls.FORKING)
        inspected["clone"] = _when(0, [0], _ALLOW, _DENY, mask=_NEW_NAMESPACES_OR_SIBLING)
        inspected["sched_setaffinity"] = _when(0, [0], _ALLOW, _DENY)
    if network:
        allowed.append(syscalls.NETWORKING)
        inspected["socket"] = _when(0, (socket.AF_INET, socket.AF_INET6), _ALLOW, _DENY)
    verdicts = {number: _ALLOW for calls in allowed for number in calls.values()}
    if writes and subprocesses:
        verdicts |= dict.fromkeys(syscalls.BROKERED.values(), _ASK_BROKER)
    return verdicts | {syscalls.INSPECTED[name]: code for name, code in inspected.items()}


@cache
def program(writes: bool, network: bool, subprocesses: bool, executes: bool) -> bytes:
    verdicts = _verdicts(writes, network, subprocesses, executes)
    code = [
        _instruction(_LOAD, 4),
        _instruction(_IF_EQUAL, _ARCHITECTURES[platform.machine()], 1, 0),
        _instruction(_RETURN, _KILL_PROCESS),
        _instruction(_LOAD, 0),
    ]
    # One test for each run of numbers with the same verdict: a short filter loads faster.
    for verdict, run in groupby(range(_KNOWN_CALLS), lambda number: verdicts.get(number, _DENY)):
        code += [_instruction(_IF_ABOVE, max(run), len(verdict) // _INSTRUCTION.size), verdict]
    return b"".join([*code, _ABSENT])


def install(code: bytes, brokered: bool) -> int | None:
    """Gives the descriptor on which the broker is asked, if there is one."""
    address = ctypes.cast(ctypes.c_char_p(code), ctypes.c_void_p).value
    header = struct.pack("HP", len(code) // _INSTRUCTION.size, address)
    number = syscalls.INSPECTED["seccomp"]
    if brokered:
        # Some containers hold the only listener there can be. Brokered calls then just fail.
        with suppress(OSError):
            return call("syscall", number, _SET_FILTER, _NEW_LISTENER, header)
    call("syscall", number, _SET_FILTER, 0, header)
    return None
