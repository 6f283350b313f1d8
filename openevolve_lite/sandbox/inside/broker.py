"""Judges, in the keeper, the system calls that neither Landlock nor a filter can hold to a grant.

Linkers, `touch` and `shutil.copy` change modes and times of files, which Landlock does not guard.
The broker opens the file, checks that it really is beneath a write grant, and acts on that handle.
Before Linux 6.12 Landlock does not guard signals either, so the broker checks whom they are for.
"""

import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
from contextlib import suppress
from pathlib import Path

from openevolve_lite.sandbox.system import kernel, syscalls

_RECEIVE, _RESPOND = 0xC0502100, 0xC0182101
_NOTICE = struct.Struct("QIIiIQ6q")  # id, pid, flags, call, architecture, instruction, arguments
_RESPONSE = struct.Struct("QqiI")
_LET_THROUGH = 1
_CURRENT_FOLDER, _NO_FOLLOW = -100, 0x100
_MAX_PATH, _TWO_TIMES = 4096, 32


def serve(mailbox: socket.socket, grants: tuple[str, ...]) -> None:
    """Answer the calls that arrive on the seccomp listener which the child posts."""
    for listener in socket.recv_fds(mailbox, 1, 1)[1]:
        poll = select.poll()
        poll.register(listener, select.POLLIN)
        while poll.poll()[0][1] == select.POLLIN:
            with suppress(OSError):  # The caller was interrupted or killed.
                _answer(listener, grants)


def _answer(listener: int, grants: tuple[str, ...]) -> None:
    notice = bytearray(_NOTICE.size)
    fcntl.ioctl(listener, _RECEIVE, notice)
    identity, pid, _, number, _, _, *arguments = _NOTICE.unpack(notice)
    code = flags = 0
    try:
        if number in syscalls.SIGNALLING.values():
            _check_signal(pid, ctypes.c_int(arguments[0]).value)
            flags = _LET_THROUGH
        else:
            _perform(pid, number, arguments, grants)
    except OSError as error:
        code = error.errno or errno.EPERM
    fcntl.ioctl(listener, _RESPOND, _RESPONSE.pack(identity, 0, -code, flags))


def _check_signal(sender: int, target: int) -> None:
    """Raise unless the target, as `kill` reads that number, descends from the keeper."""
    if target == -1:
        raise PermissionError
    if target > 0:
        if not _descends(target):
            raise PermissionError
        return
    # No group has both descendants and others in it, so any one member speaks for all.
    group = -target or os.getpgid(sender)
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getpgid(int(entry.name)) == group:
                return _check_signal(sender, int(entry.name))
    raise OSError(errno.ESRCH, "no such group")


def _descends(pid: int) -> bool:
    while pid > 1:
        try:
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
        except FileNotFoundError as error:
            raise OSError(errno.ESRCH, "no such process") from error
        if pid == os.getpid():
            return True
    return False


def _perform(pid: int, number: int, arguments: list[int], grants: tuple[str, ...]) -> None:
    first, second, third, fourth, *_ = arguments
    call = next(name for name, each in syscalls.BROKERED.items() if each == number)
    folder, path, value, flags = {
        "chmod": (_CURRENT_FOLDER, first, second, 0),
        "fchmod": (first, 0, second, 0),
        "fchmodat": (first, second, third, 0),
        "fchmodat2": (first, second, third, fourth),
        "utimensat": (first, second, third, fourth),
    }[call]
    follow = os.O_NOFOLLOW if flags & _NO_FOLLOW else 0
    target = os.open(_locate(pid, folder, path), os.O_PATH | follow)
    try:
        handle = Path(f"/proc/self/fd/{target}")
        if not any(handle.readlink().is_relative_to(grant) for grant in grants):
            raise PermissionError
        if call == "utimensat":
            times = _peek(pid, value, _TWO_TIMES).ljust(_TWO_TIMES, b"\0") if value else 0
            kernel.call("utimensat", _CURRENT_FOLDER, bytes(handle), times, 0)
        else:
            handle.chmod(value & 0o777)
    finally:
        os.close(target)


def _locate(pid: int, folder: int, address: int) -> Path:
    descriptor = folder & 0xFFFFFFFF
    current = descriptor == _CURRENT_FOLDER & 0xFFFFFFFF
    start = Path(f"/proc/{pid}/cwd" if current else f"/proc/{pid}/fd/{descriptor}")
    path = _peek(pid, address, _MAX_PATH).partition(b"\0")[0] if address else b""
    return start / os.fsdecode(path).replace("/proc/self/", f"/proc/{pid}/", 1)


def _peek(pid: int, address: int, size: int) -> bytes:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
