"""The host's hold on one zygote process."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from openevolve_lite.errors import WorkError
from openevolve_lite.sandbox.channel import END, FORK, POLL, REPLY, REQUEST, RUNNING

_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
}
# For zygotes and workers alike, so that results repeat.
ENVIRONMENT = {**_ONE_THREAD, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
# The owner's import path comes last, so that no file of the user's shadows a library.
_BOOTSTRAP = """
import sys
sys.path += [each for each in sys.argv[2:] if each not in sys.path]
from openevolve_lite.sandbox.inside.server import serve
serve(sys.argv[1])
"""


class Control:
    def __init__(self, modules: str) -> None:
        """`modules` are names, apart by spaces. The last has the functions that children call."""
        self._lock = threading.Lock()
        self._socket, theirs = socket_pair()
        inherited = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        import_path = [str(Path(each).absolute()) for each in sys.path]
        with theirs, tempfile.TemporaryFile() as errors:
            # Unbuffered (-u), so that what a child prints survives its sudden death.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-c", _BOOTSTRAP, modules, *import_path],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd="/",
                env=ENVIRONMENT | inherited,
                # Out of reach of the terminal's Ctrl-C. In a session of its own, Linux would give
                # it a full share of the CPU however nice it is.
                process_group=0,
            )
            theirs.close()
            self.close = weakref.finalize(self, _hang_up, self._socket, self._process, os.getpid())
            warm = False
            try:
                warm = all(self._socket.recv(REPLY.size) for _ in ("started", "imported"))
            finally:
                if not warm:
                    self.close()
            if not warm:
                errors.seek(0)
                lines = errors.read().decode(errors="replace").splitlines() or ["it was killed"]
                raise WorkError(f"The sandbox could not import {modules}: {lines[-1]}")

    @property
    def alive(self) -> bool:
        return self.close.alive and self._process.poll() is None

    def fork(self, descriptors: Sequence[int], stop_signal: int) -> int:
        pid = self._request(FORK, stop_signal, descriptors)
        if pid < 0:
            raise WorkError(f"The sandbox could not start a process: {os.strerror(-pid)}.")
        return pid

    def poll(self, pid: int) -> int | None:
        """Reap the child if it has ended, and give its exit code or negated signal."""
        status = self._request(POLL, pid)
        return None if status == RUNNING else os.waitstatus_to_exitcode(status)

    def end(self, pid: int) -> None:
        with suppress(WorkError):  # A zygote that died took its children along.
            self._request(END, pid)

    def _request(self, action: int, value: int, descriptors: Sequence[int] = ()) -> int:
        reply = b""
        with self._lock:
            try:
                with suppress(OSError):
                    request = REQUEST.pack(action, value)
                    if descriptors:
                        socket.send_fds(self._socket, [request], descriptors)
                    else:
                        self._socket.sendall(request)
                    reply = self._socket.recv(REPLY.size)
            finally:
                if not reply:  # Also after Ctrl-C, when the next reply would be a stale one.
                    self.close()
        if not reply:
            raise WorkError("The sandbox's warm process ended unexpectedly.")
        return int(REPLY.unpack(reply)[0])


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """Blocking ones, whatever default timeout the program has set."""
    pair = socket.socketpair()
    if socket.getdefaulttimeout() is not None:
        for end in pair:
            end.setblocking(True)
    return pair


def _hang_up(control: socket.socket, process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    with suppress(OSError):
        control.shutdown(socket.SHUT_RDWR)
    control.close()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
