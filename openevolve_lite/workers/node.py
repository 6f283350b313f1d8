"""What runs inside a Dask worker: it hands each task to a local pool, which stays warm."""

import threading
from functools import cache
from importlib.metadata import version

from distributed import get_worker

from openevolve_lite.errors import WorkError
from openevolve_lite.workers.local import LocalPool
from openevolve_lite.workers.task import perform

_lock = threading.Lock()


@cache
def versions() -> dict[str, str]:
    """The packages that decide a score."""
    return {package: version(package) for package in ("openevolve-lite", "axelrod")}


def mismatch(worker: str, package: str, found: str | None, wanted: str) -> str:
    has = f"{package} {found}" if found else f"no {package}"
    return (
        f"The worker at {worker} has {has}, but this machine has {package} {wanted}. "
        "Install the same version there and restart it, or stop it."
    )


def relay(task: bytes, wanted: dict[str, str], env: tuple[str, ...]) -> bytes:
    # Checked with every task, because a worker can join at any time.
    for package, found in versions().items():
        if found != wanted[package]:
            raise WorkError(mismatch(get_worker().address, package, found, wanted[package]))
    with _lock:
        pool = _pool(env)
    return pool.submit(perform, task).result()


@cache
def _pool(env: tuple[str, ...]) -> LocalPool:
    """Dask runs tasks in threads, where caches would be shared and secrets in reach."""
    return LocalPool(get_worker().state.nthreads, env)
