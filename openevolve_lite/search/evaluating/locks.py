"""Lets an evaluator use multiprocessing's pools, queues and values without /dev/shm.

Their locks are files there, but a grant for that folder would open other programs' shared memory,
and let one candidate leave notes for the next. Forked processes can share anonymous memory instead.
"""

import ctypes
import importlib
import mmap
from typing import Any

_SEMAPHORE_BYTES = 128  # More than any C library's sem_t.
_native: Any = importlib.import_module("_multiprocessing")
# Imported here, and so once in the zygote: they would double the cost of an evaluation.
_contexts: Any = importlib.import_module("multiprocessing.context")
_heap: Any = importlib.import_module("multiprocessing.heap")
# Never freed: Python would close each as if it were a named semaphore.
_made: list[object] = []


class _Lock(_native.SemLock):  # type: ignore[misc]
    def __new__(cls, kind: int, value: int, most: int, name: str, forks: bool) -> Any:
        if not forks:
            return super().__new__(cls, kind, value, most, name, forks)
        memory = mmap.mmap(-1, _SEMAPHORE_BYTES)
        start = ctypes.c_char.from_buffer(memory)
        if ctypes.CDLL(None).sem_init(ctypes.byref(start), 1, value):
            raise ValueError(f"a semaphore cannot start at {value}")
        lock = cls._rebuild(ctypes.addressof(start), kind, most, None)
        _made.append((start, lock))
        return lock


def fork_without_a_server() -> None:
    """Python 3.14's default start method needs a socket, which the sandbox refuses."""
    fork = _contexts._concrete_contexts["forkserver"] = _contexts._concrete_contexts["fork"]
    # Not `set_start_method`, which the evaluator could then no longer call.
    _contexts._default_context._default_context = fork


def keep_in_memory() -> None:
    _native.SemLock = _Lock
    # Shared values and arrays then go to the scratch folder.
    _heap.Arena._dir_candidates = []
