"""The frames that pass between host and child, and the child's end of the line."""

import os
import struct

HEADER = struct.Struct("<BI")  # The frame's tag, and the length of its body.
MAX_FRAME_BYTES = 64 << 20
CHUNK = 1 << 16

# READY or BROKEN comes first, before any untrusted code has run, and only there is it believed.
READY, BROKEN, DATA, FAILED = range(0xF5, 0xF9)


def frame(tag: int, body: bytes) -> bytes:
    return HEADER.pack(tag, len(body)) + body


class Channel:
    """Whole messages from and to the host."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._unread = bytearray()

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
        write_all(self._outgoing, frame(DATA, message))

    def _read(self) -> None:
        chunk = os.read(self._incoming, CHUNK)
        if not chunk:
            os._exit(0)  # The host is gone.
        self._unread += chunk


def write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, memoryview(data)[written:])
