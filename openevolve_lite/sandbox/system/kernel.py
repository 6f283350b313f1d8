"""Linux calls for which Python has no wrapper."""

import ctypes
import os
import struct
from functools import cache

_SET_DEATH_SIGNAL, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION = 0x20080522
_OVERRIDE_FILE_MODES = 1 << 1


@cache
def _function(name: str) -> "ctypes._NamedFuncPointer":
    return ctypes.CDLL(None, use_errno=True)[name]


def call(name: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char]) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = _function(name)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def die_with_parent(parent: int, signal: int) -> None:
    """Have `signal` sent when the thread that started this process ends."""
    call("prctl", _SET_DEATH_SIGNAL, signal, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


def adopt_orphans() -> None:
    call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def forbid_new_privileges() -> None:
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_capabilities() -> None:
    """Take root's powers away, but for that of opening granted files that others own."""
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    held = ctypes.create_string_buffer(24)
    call("capget", header, held)
    kept = struct.unpack_from("I", held)[0] & _OVERRIDE_FILE_MODES
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
