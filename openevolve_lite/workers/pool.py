"""What the local pool and the cluster have in common."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, ParamSpec, TypeVar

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
        task = pickle.dumps((function, args, kwargs))
        future: Future[_Result] = Future()
        self._open.add(future)
        future.add_done_callback(self._open.discard)
        self._dispatch(task, future)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Open tasks are always dropped, running ones too: no process outlives this call."""
        self._accepting = False
        try:
            for future in self._open.copy():
                future.cancel()
        finally:
            self._stop()

    @abstractmethod
    def _dispatch(self, task: bytes, future: Future[Any]) -> None: ...

    @abstractmethod
    def _stop(self) -> None: ...
