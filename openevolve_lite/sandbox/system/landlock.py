"""Landlock: Linux's unprivileged limits on files, and on signals to other processes."""

import os
import stat
import struct
from collections.abc import Iterable
from functools import cache

from openevolve_lite.sandbox.system.kernel import call

SIGNALS = 6  # The first version of the interface that guards them, in Linux 6.12.

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_TRUNCATE = 1 << 14
_READ = _EXECUTE | _READ_FILE | _READ_FOLDER
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPE_SOCKETS_AND_SIGNALS = 3


@cache
def version() -> int:
    """The version of the kernel's interface, or 0 if it has none."""
    try:
        return call("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def ruleset(read: Iterable[str], write: Iterable[str], browse: Iterable[str]) -> int:
    """A descriptor for rules that deny all but these paths. Paths that are absent are left out."""
    rights = (1 << {1: 13, 2: 14}.get(version(), 15)) - 1
    scope = _SCOPE_SOCKETS_AND_SIGNALS if version() >= SIGNALS else 0
    attributes = struct.pack("QQQ", rights, 0, scope)
    rules = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path in read:
        _allow(rules, path, _READ)
    for path in browse:
        _allow(rules, path, _READ_FOLDER)
    for path in write:
        _allow(rules, path, rights & ~_MAKE_DEVICES)
    return rules


def _allow(rules: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    if not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= _FOR_FILES
    if rights:
        call("syscall", _ADD_RULE, rules, 1, struct.pack("=Qi", rights, target), 0)
    os.close(target)


def restrict(rules: int) -> None:
    call("syscall", _RESTRICT_SELF, rules, 0)
