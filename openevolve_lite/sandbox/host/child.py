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
from openevolve_lite.sandbox.host import failures
from openevolve_lite.sandbox.host.budget import Budget
from openevolve_lite.sandbox.host.control import Control, socket_pair
from openevolve_lite.sandbox.order import Order

# A quick reply costs one blocking read. Only after this long do we also watch the child's output.
_QUICK = struct.pack("ll", 0, 20_000)
# No single wait is longer, so a longer gap means that the host was suspended, and is not charged.
_LONGEST_WAIT = 0.1
_START_SECONDS = 60.0


class Child:
    """A running child. Leaving the context ends it, and all that it started."""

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
        self._output_size = 0
        self._verbose = order.verbose
        self._tail = b""
        self._unread = bytearray()
        self._failure: CandidateError | None = None
        self._running = self._closed = False
        self._resources = ExitStack()
        with self._resources:  # Releases them if the start fails.
            self._fork(order, streams)
            self._budget = Budget(_START_SECONDS, self._pid)
            self._budget.restart(seconds, self._await_confinement(order))
            self._resources = self._resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close()
        # Output is not watched on the quick path. Checking here makes the verdict the same
        # whether or not the child happened to be slow.
        unjudged = self._failure is None and (kind is None or kind is CandidateError)
        if unjudged and self._floods:
            raise self._flooded()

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
        self._budget.renew(seconds)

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
        self._closed = True
        self._resources.close()

    def _fork(self, order: Order, streams: tuple[int, int, int] | None) -> None:
        with ExitStack() as theirs:
            # Requests have a pipe of their own: on a shared socket, the child's read would wake
            # the waiting host for nothing.
            requests, self._requests = os.pipe()
            theirs.callback(os.close, requests)
            self._resources.callback(os.close, self._requests)
            self._output, output = os.pipe()
            theirs.callback(os.close, output)
            self._resources.callback(os.close, self._output)
            self._replies, replies = socket_pair()
            theirs.enter_context(replies)
            self._resources.enter_context(self._replies)
            self._output_open = True
            os.set_blocking(self._requests, False)
            os.set_blocking(self._output, False)
            self._replies.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _QUICK)
            if streams is None:
                nothing = os.open(os.devnull, os.O_RDONLY)
                theirs.callback(os.close, nothing)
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
        start = monotonic()
        try:
            chunk = self._replies.recv(CHUNK)
        except BlockingIOError:
            self._charge(start)
            self._wait(self._replies.fileno(), select.POLLIN)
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
        if self._output_open:
            poll.register(self._output, select.POLLIN)
        start = monotonic()
        ready = poll.poll(1000 * seconds)
        self._drain()
        if self._floods:
            raise self._fail(self._flooded())
        self._charge(start)
        return any(descriptor != self._output for descriptor, _ in ready)

    def _charge(self, start: float) -> None:
        if self._budget.charge(min(monotonic() - start, _LONGEST_WAIT)):
            message = f"It took more than {self._budget.seconds:g} seconds."
            raise self._fail(CandidateError("timeout", message))

    def _drain(self) -> None:
        if self._closed or not self._output_open:
            return
        with suppress(BlockingIOError):
            chunk = os.read(self._output, CHUNK)  # All that a pipe can hold.
            self._output_open = bool(chunk)
            self._output_size += len(chunk)
            self._tail = (self._tail + chunk)[-self._output_limit :]

    @property
    def _floods(self) -> bool:
        return self._output_size > self._output_limit and not self._verbose

    def _flooded(self) -> CandidateError:
        return CandidateError("output", f"It printed more than {self._output_limit >> 10} KB.")

    def _fail(self, failure: CandidateError) -> CandidateError:
        self._end()
        self._drain()
        self._failure = self._flooded() if self._floods else failure
        return self._failure

    def _end(self) -> None:
        if self._running:
            self._running = False
            self._control.end(self._pid)
