"""An executable as a player: a sandboxed process for each match, and a byte for each move."""

import os
import select
import shutil
import sys
import tempfile
import weakref
from itertools import count
from pathlib import Path

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.deadlines import Deadlines, answers_in_time
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.sandbox import Access, Process, SandboxSettings, Zygote

# On the wire 1 cooperates, the other way round from our moves.
_MOVES = {b"\1": COOPERATE, b"\0": DEFECT}
_OPPONENT_BYTE = (b"\1", b"\0", b"\1", b"\0")  # by outcome
_SHOWN_OUTPUT = 500

_zygote = Zygote("os")


class BastillePlayer:
    # It draws whatever chance it likes, unseeded.
    stochastic = False
    repeatable = False

    def __init__(
        self, name: str, content: bytes, sandbox: SandboxSettings, deadlines: Deadlines
    ) -> None:
        self.name = name
        self._sandbox = sandbox
        self._deadlines = deadlines
        # A copy has the run bit and plain line ends, and keeps the entry out of its own folder.
        folder = tempfile.mkdtemp(prefix="openevolve-lite-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        copy = Path(folder, "entry")
        copy.write_bytes(content)
        copy.chmod(0o700)
        self._argv = [*_interpreter(content), copy.name] if content[:2] == b"#!" else [str(copy)]
        # A shell does little without other programs, and compiled runtimes start threads.
        subprocesses = self._argv[0] != sys.executable
        self._access = Access(read=[folder], cwd=folder, subprocesses=subprocesses)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        process = _zygote.launch(self._argv, self._sandbox, self._access)
        try:
            with process:
                yield from self._converse(process)
        except CandidateError as error:
            if not (output := process.output.strip()[-_SHOWN_OUTPUT:]):
                raise
            message = f"{error.message} Its last error output:\n{output}"
            raise CandidateError(error.kind, message) from None

    def _converse(self, process: Process) -> Play:
        stdin, stdout = process.stdin, process.stdout
        os.set_blocking(stdin, False)
        poll = select.poll()
        poll.register(stdout, select.POLLIN)
        ready = poll.poll
        limit, later_limit = self._deadlines.first_move_ms, self._deadlines.move_ms
        for turn in count(1):
            # Nearly every move comes well in time, and costs no look at the clock.
            if not (ready(limit / 5) or answers_in_time(ready, process.pid, limit)):
                hint = " Does it flush its output?" if turn == 1 else ""
                message = f"It made no move within {limit:g} ms in round {turn}.{hint}"
                raise CandidateError("timeout", message)
            byte = os.read(stdout, 1)
            if byte not in _MOVES:
                raise _refusal(byte, turn)
            outcome = yield _MOVES[byte]
            try:  # noqa: SIM105 - `suppress` would add a tenth to the cost of a round
                os.write(stdin, _OPPONENT_BYTE[outcome])
            except (BrokenPipeError, BlockingIOError):
                pass  # It does not listen. What counts is whether it moves.
            limit = later_limit


def _refusal(byte: bytes, turn: int) -> CandidateError:
    if not byte:
        return CandidateError("exit", f"It exited before its move in round {turn}.")
    return CandidateError(
        "protocol",
        f"It wrote the byte 0x{byte.hex()} ({byte.decode('latin-1')!a}) in round {turn}. "
        "A move is the byte 0x01 to cooperate or 0x00 to defect.",
    )


def _interpreter(script: bytes) -> list[str]:
    """The command of the `#!` line, found by name where this machine keeps it elsewhere."""
    words = script.partition(b"\n")[0][2:256].decode(errors="replace").replace("\0", " ").split()
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    program, *options = words or [""]
    name = Path(program).name
    # Ours is the one Python that the sandbox is sure to be able to read.
    if name == "python" or name.startswith("python3"):
        return [sys.executable, *options]
    if found := shutil.which(program) or shutil.which(name):
        return [found, *options]
    raise CandidateError("syntax", f"Its #! line names {program!r}, which is not installed.")
