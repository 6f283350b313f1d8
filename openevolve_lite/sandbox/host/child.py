"""The host's side of a confined function. Nothing that arrives from the child is trusted."""

import marshal
import os
import select
import signal
import socket
import struct
from contextlib import ExitStack, suppress
from time import monotonic
from typing import Self

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.sandbox.channel import (
    CHUNK,
    DATA,
    FAILED,
    HEADER,
    MAX_FRAME_BYTES,
    READY,
    frame,
)
from openevolve_lite.sandbox.host import descriptors, failures
from openevolve_lite.sandbox.host.budget import Budget
from openevolve_lite.sandbox.host.control import Control, socket_pair
from openevolve_lite.sandbox.order import Order

# No single wait is longer, so a longer gap means that the host was suspended, and is not charged.
_LONGEST_WAIT = 0.1
_READ_TIMEOUT = struct.pack("ll", 0, round(_LONGEST_WAIT * 1e6))
_START_SECONDS = 60.0


class Child:
    """A running child. Leaving the context ends it, and all that it started.

    The last `output_kb` of what it prints are kept, unless it is given `streams` of its own.
    """

    def __init__(
        self,
        control: Control,
        order: Order,
        seconds: float,
        output_kb: int,
        streams: tuple[int, int, int] | None = None,
    ) -> None:
        self._control = control
        self._output_limit = output_kb << 10
        self._output: int | None = None
        self._tail = b""
        self._unread = bytearray()
        self._failure: CandidateError | None = None
        self._running = False
        self._resources = descriptors.held([*order.write, *order.browse, *order.read])
        with self._resources:  # Releases them if the start fails.
            self._fork(order, streams)
            self._budget = Budget(_START_SECONDS, self._pid)
            self._budget = Budget(seconds, self._await_confinement(order))
            self._resources = self._resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._budget.pid

    @property
    def seconds_used(self) -> float:
        """How much of its time it has used so far."""
        return self._budget.used

    @property
    def output(self) -> str:
        """The end of what it wrote to stdout and stderr."""
        self._drain()
        return failures.printable(self._tail)

    def allow(self, seconds: float) -> None:
        """Wait for so long from now on, whatever it has used so far."""
        self._budget = Budget(seconds, self.pid)

    def send(self, message: bytes) -> None:
        self._require_running()
        unsent: bytes | memoryview = frame(DATA, message)
        while True:
            try:
                written = os.write(self._requests, unsent)
            except BlockingIOError:
                self._wait(self._requests, select.POLLOUT)
                continue
            except BrokenPipeError:
                return  # The next `receive` gives its last words, or says how it ended.
            if written == len(unsent):
                return
            unsent = memoryview(unsent)[written:]

    def receive(self) -> bytes:
        self._require_running()
        tag, body = self._next_frame()
        if tag == DATA:
            return body
        raise self._fail(failures.reported(body) if tag == FAILED else failures.garbled())

    def ask(self, message: bytes) -> bytes:
        self.send(message)
        return self.receive()

    def await_program(self) -> None:
        """Return once the child has become another program, which closes its channel."""
        self._wait(self._replies.fileno(), select.POLLIN)
        if self._unread or self._replies.recv(1, socket.MSG_PEEK):
            self.receive()

    def close(self) -> None:
        self._end()
        self._drain()
        self._output = None
        self._resources.close()

    def _fork(self, order: Order, streams: tuple[int, int, int] | None) -> None:
        with ExitStack() as theirs:
            # Requests have a pipe of their own: on a shared socket, the child's read would wake
            # the waiting host for nothing.
            requests, self._requests = os.pipe()
            theirs.callback(os.close, requests)
            self._resources.callback(os.close, self._requests)
            self._replies, replies = socket_pair()
            theirs.enter_context(replies)
            self._resources.enter_context(self._replies)
            os.set_blocking(self._requests, False)
            self._replies.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _READ_TIMEOUT)
            if streams is None:
                nothing = output = os.open(os.devnull, os.O_RDWR)
                theirs.callback(os.close, nothing)
                if self._output_limit:
                    self._output, output = os.pipe()
                    theirs.callback(os.close, output)
                    self._resources.callback(os.close, self._output)
                    os.set_blocking(self._output, False)
                streams = (nothing, output, output)
            stop_signal = signal.SIGTERM if order.kept else signal.SIGKILL
            self._pid = self._control.fork([*streams, requests, replies.fileno()], stop_signal)
            self._running = True
            self._resources.callback(self._end)

    def _await_confinement(self, order: Order) -> int:
        """The pid of the confined process, which is not the forked one if that is a keeper."""
        try:
            self.send(marshal.dumps(tuple(order)))
            tag, body = self._next_frame()
        except CandidateError as error:
            raise WorkError(f"The sandbox could not start a process. {error.message}") from error
        if tag != READY:
            raise WorkError(f"The sandbox could not start a process: {failures.printable(body)}")
        return int(body)

    def _require_running(self) -> None:
        if not self._running:
            raise self._failure or ValueError("The child has been closed.")

    def _next_frame(self) -> tuple[int, bytes]:
        unread = self._unread
        while len(unread) < HEADER.size:
            self._read()
        tag, size = HEADER.unpack_from(unread)
        if not READY <= tag <= FAILED:
            raise self._fail(failures.garbled())
        if size > MAX_FRAME_BYTES:
            message = f"It sent a message of more than {MAX_FRAME_BYTES >> 20} MB."
            raise self._fail(CandidateError("protocol", message))
        end = HEADER.size + size
        while len(unread) < end:
            self._read()
        body = bytes(unread[HEADER.size : end])
        del unread[:end]
        return tag, body

    def _read(self) -> None:
        if self._output is not None:  # A full pipe would stall the child before it has answered.
            self._wait(self._replies.fileno(), select.POLLIN)
        start = monotonic()
        try:
            chunk = self._replies.recv(CHUNK)
        except BlockingIOError:
            self._charge(start)
            return
        if not chunk:
            raise self._fail(failures.ended(self._await_exit()))
        self._unread += chunk
        self._charge(start)

    def _wait(self, descriptor: int, event: int) -> None:
        while not self._watch(_LONGEST_WAIT, (descriptor, event)):
            pass

    def _await_exit(self) -> int:
        while (code := self._control.poll(self._pid)) is None:
            self._watch(0.002)
        self._running = False
        return code

    def _watch(self, seconds: float, wanted: tuple[int, int] | None = None) -> bool:
        """Wait a little for an event on a descriptor, and hold the child to its limits."""
        poll = select.poll()
        if wanted:
            poll.register(*wanted)
        if self._output is not None:
            poll.register(self._output, select.POLLIN)
        start = monotonic()
        ready = poll.poll(1000 * seconds)
        self._drain()
        self._charge(start)
        return wanted is not None and wanted[0] in dict(ready)

    def _charge(self, start: float) -> None:
        if self._budget.charge(min(monotonic() - start, _LONGEST_WAIT)):
            message = f"It took more than {self._budget.seconds:g} seconds."
            raise self._fail(CandidateError("timeout", message))

    def _drain(self) -> None:
        if self._output is None:
            return
        with suppress(BlockingIOError):
            chunk = os.read(self._output, CHUNK)  # All that a pipe can hold.
            self._tail = (self._tail + chunk)[-self._output_limit :]
            if not chunk:
                self._output = None

    def _fail(self, failure: CandidateError) -> CandidateError:
        self._end()
        self._drain()
        self._failure = failure
        return failure

    def _end(self) -> None:
        if self._running:
            self._running = False
            self._control.end(self._pid)
