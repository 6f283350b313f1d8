"""The descriptors that the host keeps open for its children."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache

from openevolve_lite.sandbox.system import paths

_OPEN_FILES = 8192
_MOST_HELD = 2048


@cache
def prepare() -> ExitStack:
    """Make room for many children, and hold what all of them may read for this process's life."""
    import resource  # Not on Windows, where the package must still import.

    # Each child costs the host two or three descriptors, and macOS starts with 256.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return held(paths.always_readable(True, True))


def held(granted: Sequence[str]) -> ExitStack:
    """Keep granted paths open until the stack is closed.

    A Landlock rule is tied to an inode. On 9p, which WSL 2 uses for /mnt/c, a path that nobody
    holds open gets a new inode each time it is looked up, and its rule would lapse.
    """
    stack = ExitStack()
    if sys.platform == "linux":
        for path in granted[:_MOST_HELD]:
            with suppress(OSError):
                stack.callback(os.close, os.open(path, os.O_PATH))
    return stack
