"""What passes between host, zygote and child, and the child's end of the line."""

import mmap
import os
import struct
from contextlib import suppress

from openevolve_lite.errors import CandidateError

# Between host and zygote.
REQUEST = struct.Struct("ii")  # An action, with a pid or, for FORK, the signal that ends the child.
REPLY = struct.Struct("i")
FORK, POLL, END = range(3)
RUNNING = -1

# Between host and child.
INCOMING, OUTGOING = 3, 4  # The child's descriptors.
HEADER = struct.Struct("<BI")  # The frame's tag, and the length of its body.
MAX_FRAME_BYTES = 64 << 20
CHUNK = 1 << 16

# READY or BROKEN comes first, before any untrusted code has run, and only there is it believed.
READY, BROKEN, DATA, FAILED = range(0xF5, 0xF9)


def frame(tag: int, body: bytes) -> bytes:
    return HEADER.pack(tag, len(body)) + body


class Channel:
    """Whole messages from and to the host."""

    def __init__(self) -> None:
        self._unread = bytearray()
        # To be closed on a failure, so that a child with no memory left has room to report it.
        self.reserve = mmap.mmap(-1, 4 << 20, mmap.MAP_PRIVATE)

    def receive(self) -> bytes:
        unread = self._unread
        while len(unread) < HEADER.size:
            self._read()
        end = HEADER.size + HEADER.unpack_from(unread)[1]
        while len(unread) < end:
            self._read()
        message = bytes(unread[HEADER.size : end])
        del unread[:end]
        return message

    def send(self, message: bytes) -> None:
        post(DATA, message)

    def _read(self) -> None:
        chunk = os.read(INCOMING, CHUNK)
        if not chunk:
            os._exit(0)  # The host is gone.
        self._unread += chunk


def post(tag: int, body: bytes) -> None:
    data = frame(tag, body)
    written = os.write(OUTGOING, data)
    while written < len(data):
        written += os.write(OUTGOING, memoryview(data)[written:])


def report_failure(failure: CandidateError) -> None:
    with suppress(OSError):
        post(FAILED, f"{failure.kind}\n{failure.message}"[:CHUNK].encode(errors="replace"))


def out_of_memory(limit_mb: int) -> CandidateError:
    return CandidateError("memory", f"It needed more than {limit_mb} MB of memory.")
