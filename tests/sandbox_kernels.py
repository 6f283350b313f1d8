"""Kernels that lack a part of the sandbox, made by a seccomp filter that fails its calls.

The filter holds for a process and for all that it starts:

    subprocess.run([*lacking("landlock", "seccomp"), sys.executable, "-m", "openevolve_lite", ...])
"""

import ctypes
import errno
import os
import platform
import struct
import sys

_SECCOMP, _PRCTL = {"x86_64": (317, 157)}.get(platform.machine(), (277, 167))
_SET_SECCOMP, _NO_NEW_PRIVILEGES, _FILTER_MODE = 22, 38, 2
# A call's number, the first argument with which it fails (None for any), and its error.
_FAILING = {
    "landlock": [(number, None, errno.ENOSYS) for number in (444, 445, 446)],
    "seccomp": [(_SECCOMP, None, errno.ENOSYS), (_PRCTL, _SET_SECCOMP, errno.EINVAL)],
    # As on gVisor, which installs filters but does not say which actions they may take.
    "seccomp's query": [(_SECCOMP, 2, errno.EINVAL)],
}


def lacking(*parts):
    """The words to put before a command, for it to run on a kernel without these parts."""
    return [sys.executable, __file__, ",".join(parts)]


def _take_away(parts):
    load, if_equal, give = 0x20, 0x15, 0x06
    steps = []
    for number, first, code in (row for part in parts for row in _FAILING[part]):
        argument = [] if first is None else [(load, 0, 0, 16), (if_equal, 0, 1, first)]
        steps += [(load, 0, 0, 0), (if_equal, 0, len(argument) + 1, number), *argument]
        steps.append((give, 0, 0, 0x50000 | code))
    steps.append((give, 0, 0, 0x7FFF0000))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in steps))
    header = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_long(0)
    assert prctl(_NO_NEW_PRIVILEGES, ctypes.c_long(1), zero, zero, zero) == 0
    assert prctl(_SET_SECCOMP, ctypes.c_long(_FILTER_MODE), header) == 0


if __name__ == "__main__":
    _take_away(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
