"""Turns a fresh fork into a confined process, with whatever the operating system offers."""

import os
import resource
import sys
from functools import cache
from importlib.machinery import BuiltinImporter, FrozenImporter
from typing import NoReturn

from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import kernel, landlock, paths, seatbelt, seccomp

_OPEN_FILES = 256
# Orders like those of a strategy, an evaluator, and an executable with and without subprocesses.
_USUAL_ORDERS = (
    Order(),
    Order(write=("/",), subprocesses=True),
    Order(argv=("/",), subprocesses=True),
    Order(argv=("/",)),
)


class _NoImports:
    """Stands in for the finder of modules on disk, to say why one cannot be had."""

    @staticmethod
    def find_spec(name: str, *_: object) -> NoReturn:
        raise ModuleNotFoundError(
            f"{name} cannot be imported, since without Landlock the sandbox opens no file",
            name=name,
        )


def prepare() -> None:
    """Do once, in the zygote, what every child would otherwise repeat."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform != "linux":
        return
    kernel.forbid_new_privileges()
    kernel.drop_capabilities()
    if landlock.version():
        _plain_ruleset()
    paths.always_readable(True, False)
    for order in _USUAL_ORDERS:
        seccomp.program(seccomp.Needs.of(order))


def leave_group(order: Order) -> None:
    """Lead a new process group, so that one signal can end it and all that it starts."""
    if sys.platform == "linux" and order.confined:
        # Linux would give a new session a full share of the CPU, however nice its owner is.
        # The filter keeps the child from joining another group of the owner's session.
        os.setpgid(0, 0)
    else:
        os.setsid()


def confine(order: Order) -> int | None:
    """Gives the seccomp listener, if some calls are left to the broker."""
    if sys.platform == "linux":
        _limit_memory(order)
        if order.confined:
            return _restrict(order)
    elif sys.platform == "darwin" and order.confined:
        seatbelt.restrict(order)
    return None


def _restrict(order: Order) -> int | None:
    if landlock.version():
        plain = not (order.read or order.write or order.browse or order.network or order.executes)
        landlock.restrict(_plain_ruleset() if plain else _ruleset(order))
    else:
        sys.meta_path[:] = [BuiltinImporter, FrozenImporter, _NoImports]
    if not order.subprocesses:
        _lower(resource.RLIMIT_NOFILE, _OPEN_FILES)  # Each pipe holds memory of the kernel's.
    return seccomp.restrict(seccomp.Needs.of(order))


def _ruleset(order: Order) -> int:
    return landlock.ruleset(paths.readable(order), paths.writable(order), order.browse)


@cache
def _plain_ruleset() -> int:
    return _ruleset(Order())


def _limit_memory(order: Order) -> None:
    statm = os.open("/proc/self/statm", os.O_RDONLY)
    mapped, _, _, _, _, data, _ = os.read(statm, 256).split()
    os.close(statm)
    # Threads and other languages' runtimes reserve far more addresses than they use, so under a
    # keeper, which watches the memory in use, only writable mappings count.
    limit, pages = (resource.RLIMIT_DATA, data) if order.kept else (resource.RLIMIT_AS, mapped)
    held = 0 if order.argv else int(pages) * resource.getpagesize()
    _lower(limit, held + (order.memory_mb << 20))


def _lower(limit: int, value: int) -> None:
    ceiling = resource.getrlimit(limit)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(limit, (value, value))
