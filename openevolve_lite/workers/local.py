"""Long-lived worker processes on this machine."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from openevolve_lite.errors import WorkError
from openevolve_lite.sandbox.host.control import ENVIRONMENT
from openevolve_lite.workers.pool import Pool
from openevolve_lite.workers.task import settle

_INHERITED = """
    PATH HOME USER LOGNAME LANG LC_ALL LC_CTYPE TZ TMPDIR TEMP TMP XDG_CACHE_HOME MPLCONFIGDIR
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH PYTHONHOME PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX
"""
# Not multiprocessing, which would import the user's main script and leave a tracker running.
_BOOTSTRAP = """
import sys
sys.path[:] = sys.argv[2:]
from openevolve_lite.workers.worker import serve
serve(int(sys.argv[1]))
"""
_ATTEMPTS = 2
_GRACE_SECONDS = 1.0

_Tasks = SimpleQueue[tuple[bytes, Future[Any]] | None]


class LocalPool(Pool):
    def __init__(self, workers: int, env: Sequence[str] = ()) -> None:
        super().__init__()
        self.size = workers
        names = [*_INHERITED.split(), *env]
        environment = ENVIRONMENT | {name: os.environ[name] for name in names if name in os.environ}
        self._tasks: _Tasks = SimpleQueue()
        self._seats = [_Seat(self._tasks, environment) for _ in range(workers)]
        for seat in self._seats:
            seat.start()

    def _dispatch(self, task: bytes, future: Future[Any]) -> None:
        self._tasks.put((task, future))

    def _stop(self) -> None:
        for seat in self._seats:
            seat.dismiss()
            self._tasks.put(None)
        deadline = time.monotonic() + _GRACE_SECONDS
        try:
            for seat in self._seats:
                seat.join(max(0, deadline - time.monotonic()))
        finally:
            for seat in self._seats:
                seat.kill()
        for seat in self._seats:
            seat.join(_GRACE_SECONDS)


class _Seat(threading.Thread):
    """Starts, feeds and reaps one worker, whose life Linux ties to the thread that started it."""

    def __init__(self, tasks: _Tasks, environment: dict[str, str]) -> None:
        super().__init__(name="worker seat", daemon=True)
        self._tasks = tasks
        self._environment = environment
        self._lock = threading.Lock()
        self._dismissed = False
        self._process: subprocess.Popen[bytes] | None = None

    def run(self) -> None:
        with suppress(WorkError):  # The first task will try again, and report it.
            self._worker()
        while entry := self._tasks.get():
            task, future = entry
            if future.set_running_or_notify_cancel():
                try:
                    settle(future, self._perform(task))
                except WorkError as error:
                    future.set_exception(error)
        self._reap()

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            if self._process:
                self._process.terminate()

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def _perform(self, task: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            process = self._worker()
            assert process.stdin and process.stdout
            try:
                pickle.dump(task, process.stdin)
                process.stdin.flush()
                return bytes(pickle.load(process.stdout))
            except (OSError, EOFError, pickle.UnpicklingError):
                code = self._reap()
        ending = f"signal {-code}" if code < 0 else f"exit status {code}"
        raise WorkError(
            f"A worker died twice on the same task ({ending}). "
            "If the machine is short of memory, use fewer workers."
        )

    def _worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._dismissed:
                raise WorkError("The pool was closed before the task had finished.")
            if self._process and self._process.poll() is not None:
                self._reap()  # It died while idle, which is no task's fault.
            try:
                self._process = self._process or subprocess.Popen(
                    [sys.executable, "-u", "-c", _BOOTSTRAP, str(os.getpid()), *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=self._environment,
                    # Out of reach of the terminal's Ctrl-C. In a session of its own, Linux would
                    # give it a full share of the CPU however nice it is.
                    process_group=0,
                )
            except OSError as error:
                raise WorkError(f"Cannot start a worker: {error.strerror}.") from error
            return self._process

    def _reap(self) -> int:
        if self._process is None:
            return 0
        with suppress(OSError), self._process as process:  # Closes its pipes.
            pass
        code = process.wait()
        self._process = None
        return code
