"""Processes that run trusted functions, on this machine or on a Dask cluster."""

from collections.abc import Sequence
from importlib.util import find_spec

from openevolve_lite.errors import UsageError
from openevolve_lite.workers.local import LocalPool
from openevolve_lite.workers.pool import Pool

__all__ = ["Pool", "open_pool"]


def open_pool(workers: int, scheduler: str | None = None, env: Sequence[str] = ()) -> Pool:
    """A pool of `workers` local processes, or of all that the Dask `scheduler` has.

    Use it in a `with` statement. Tasks see no secrets in their environment, but for the variables
    named in `env`; on a cluster these are each worker's own, and no value is sent.
    """
    if scheduler is None:
        if workers < 1:
            raise UsageError(f"The number of workers must be at least 1, not {workers}.")
        return LocalPool(workers, env)
    if find_spec("distributed") is None:
        raise UsageError("A scheduler needs Dask: pip install 'openevolve-lite[cluster]'")
    from openevolve_lite.workers.cluster import ClusterPool

    return ClusterPool(scheduler, env)
