"""A confined executable, with pipes for a protocol of the caller's own."""

import os
import threading
from contextlib import ExitStack
from typing import Self

from openevolve_lite.sandbox.channel import CHUNK
from openevolve_lite.sandbox.host import failures
from openevolve_lite.sandbox.host.child import Child
from openevolve_lite.sandbox.host.control import Control
from openevolve_lite.sandbox.order import Order

_START_SECONDS = 60.0


class Process:
    """Write to `stdin` and read from `stdout`; both block, and the caller keeps the time.

    Leaving the context ends the process and all that it started, and closes both descriptors.
    """

    def __init__(self, control: Control, order: Order, output_kb: int) -> None:
        self._output_limit = output_kb << 10
        self._tail = b""
        with ExitStack() as ours, ExitStack() as theirs:
            stdin, self.stdin = os.pipe()
            theirs.callback(os.close, stdin)
            ours.callback(os.close, self.stdin)
            self.stdout, stdout = os.pipe()
            theirs.callback(os.close, stdout)
            ours.callback(os.close, self.stdout)
            errors, stderr = os.pipe()
            theirs.callback(os.close, stderr)
            # The caller waits on stdout alone, so a full stderr would stall the process.
            listener = threading.Thread(target=self._listen, args=(errors,), daemon=True)
            listener.start()
            ours.callback(listener.join, 1)
            child = Child(control, order, _START_SECONDS, 0, (stdin, stdout, stderr))
            ours.callback(child.close)
            child.await_program()
            self.pid = child.pid
            self._resources = ours.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def output(self) -> str:
        """The end of what it wrote to stderr; complete once the process is closed."""
        return failures.printable(self._tail)

    def close(self) -> None:
        self._resources.close()

    def _listen(self, errors: int) -> None:
        while chunk := os.read(errors, CHUNK):
            self._tail = (self._tail + chunk)[-self._output_limit :]
        os.close(errors)
