"""A pool on a Dask `distributed` cluster."""

import asyncio
import logging
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import Any

import distributed
from distributed.comm.addressing import get_address_host_port

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.workers import node
from openevolve_lite.workers.pool import Pool
from openevolve_lite.workers.task import settle

CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 20.0  # For how long the scheduler may not answer.
_PULSE_SECONDS = 1.0

_dask: Any = distributed  # Its constructors have no annotations.
log = logging.getLogger("openevolve_lite")


class ClusterPool(Pool):
    def __init__(self, address: str, env: Sequence[str] = ()) -> None:
        super().__init__()
        self._address = address
        self._env = tuple(env)
        self._unclaimed: set[Future[Any]] = set()
        self._outage: str | None = None
        self._idle = False
        self._stopped = threading.Event()
        self._client = _connect(address)
        admitted = False
        try:
            self._count_workers()
            self._check_versions()
            admitted = True
        except OSError as error:
            raise WorkError(self._lost) from error
        finally:
            if not admitted:
                self._stop()
        threading.Thread(target=self._watch, name="cluster watch", daemon=True).start()

    @property
    def _lost(self) -> str:
        return f"The connection to the scheduler at {self._address} was lost."

    def _dispatch(self, task: bytes, future: Future[Any]) -> None:
        self._unclaimed.add(future)
        if self._outage is None:
            try:
                remote = self._client.submit(
                    partial(node.relay, task, node.versions(), self._env),
                    key=f"openevolve_lite-{uuid.uuid4().hex}",
                )
            except distributed.client.ClosedClientError:
                self._outage = self._lost
            else:
                remote.add_done_callback(partial(self._collect, future))
                future.add_done_callback(partial(self._forget, remote))
        if self._outage is not None:
            self._abandon(self._outage)

    def _collect(self, future: Future[Any], remote: Any) -> None:
        try:
            outcome = remote.result()
        except (CancelledError, OSError):
            if not future.cancelled():
                self._abandon(self._lost)
        except Exception as error:  # noqa: BLE001 - a future left open would hang its caller
            if self._claim(future):
                failure = WorkError(f"The cluster could not run a task: {error}")
                future.set_exception(error if isinstance(error, WorkError) else failure)
        else:
            if self._claim(future):
                settle(future, outcome)

    def _forget(self, remote: Any, future: Future[Any]) -> None:
        self._claim(future)  # Still unclaimed if it was cancelled.
        remote.release()

    def _claim(self, future: Future[Any]) -> bool:
        """Whether it falls to this thread to finish the future."""
        try:
            self._unclaimed.remove(future)
        except KeyError:
            return False
        return future.set_running_or_notify_cancel()

    def _abandon(self, reason: str) -> None:
        self._outage = self._outage or reason
        for future in self._unclaimed.copy():
            if self._claim(future):
                future.set_exception(WorkError(self._outage))

    def _count_workers(self) -> None:
        """With none, tasks are submitted all the same: they make an adaptive cluster grow."""
        if self._client.status != "running":
            raise ConnectionError
        threads = sum(self._client.nthreads(callback_timeout=SILENCE_SECONDS).values())
        if not threads and not self._idle:
            log.warning(
                f"Waiting for the scheduler at {self._address} to have a worker. "
                f"If it starts none itself, run: dask worker {self._address}"
            )
        self.size, self._idle = max(threads, 1), not threads

    def _check_versions(self) -> None:
        for package, wanted in node.versions().items():
            answers = self._client.run(version, package, on_error="return")
            for worker, answer in sorted(answers.items()):
                found = answer if isinstance(answer, str) else None
                # A worker that has just died answers with an OSError, and will get no task.
                if found != wanted and not isinstance(answer, OSError):
                    raise UsageError(node.mismatch(worker, package, found, wanted))

    def _watch(self) -> None:
        """Dask would wait for ever on a silent scheduler."""
        try:
            while not self._stopped.wait(_PULSE_SECONDS):
                self._count_workers()
        except (OSError, CancelledError, RuntimeError):
            pass
        finally:
            self._abandon(self._lost)

    def _stop(self) -> None:
        self._abandon("The pool was closed before the task had finished.")
        self._stopped.set()
        with suppress(OSError):
            self._client.close(timeout=2)


def _connect(address: str) -> Any:
    # Dask logs tracebacks for the outages that the pool reports in a sentence.
    for logger in ("distributed.client", "distributed.batched"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # Rejects what is no host and port.
        with ThreadPoolExecutor(1) as thread:  # In a notebook, this one has an event loop.
            thread.submit(asyncio.run, _knock(address)).result()
        client = _dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"Cannot use the scheduler {address!r}: {error}. "
            "An address looks like tcp://host:8786, or tls://host:8786 with certificates set."
        ) from error
    except OSError as error:
        raise WorkError(
            f"Cannot reach a scheduler at {address}. Check that `dask scheduler` runs there, "
            "and with TLS that it accepts your certificate."
        ) from error
    # The client's own event loop would log one for each task that fails while it closes.
    client.loop.asyncio_loop.set_exception_handler(lambda *_: None)
    return client


async def _knock(address: str) -> None:
    """A Dask client that fails to connect hangs when it is collected, so try without one."""
    tls = _dask.Security().get_connection_args("client")
    line = await _dask.comm.connect(address, CONNECT_SECONDS, **tls)
    await line.close()
