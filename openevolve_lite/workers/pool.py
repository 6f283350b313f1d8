"""What the local pool and the cluster have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Executor, Future
from typing import Any, ParamSpec, TypeVar

from openevolve_lite.workers.task import pack

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Pool(Executor, ABC):
    """Runs top-level functions with picklable arguments. Leaving the context drops open tasks."""

    size: int  # How many tasks can run at once.

    def __init__(self) -> None:
        self._open: set[Future[Any]] = set()
        self._accepting = True

    def submit(
        self,
        function: Callable[_Arguments, _Result],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> Future[_Result]:
        if not self._accepting:
            raise RuntimeError("The pool is closed.")
        task = pack(function, args, kwargs)
        future: Future[_Result] = Future()
        self._open.add(future)
        future.add_done_callback(self._open.discard)
        self._dispatch(task, future)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Without `wait`, running tasks are abandoned too: no process outlives this call."""
        self._accepting = False
        try:
            if cancel_futures or not wait:
                for future in self._open.copy():
                    future.cancel()
            if wait:
                futures.wait(self._open.copy())
        finally:
            self._stop()

    def __exit__(self, *_: object) -> None:
        self.shutdown(wait=False)

    @abstractmethod
    def _dispatch(self, task: bytes, future: Future[Any]) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...
