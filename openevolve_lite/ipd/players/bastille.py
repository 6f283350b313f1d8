"""An executable as a player: a sandboxed process for each match, and a byte for each move."""

import codecs
import os
import re
import select
import shutil
import sys
import weakref
from itertools import count
from pathlib import Path

from openevolve_lite.disk import scratch
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.deadlines import Deadlines, answers_in_time
from openevolve_lite.ipd.players.entry import Kind
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.sandbox import Access, Process, SandboxSettings, Zygote

# On the wire 1 cooperates, the other way round from our moves.
_MOVES = {b"\1": COOPERATE, b"\0": DEFECT}
_OPPONENT_BYTE = (b"\1", b"\0", b"\1", b"\0")  # by outcome
_SHOWN_OUTPUT = 500

MAX_BYTES = 64 << 20
# ELF, then Mach-O for one architecture and for several.
_BINARY = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_DEFINES_STRATEGY = re.compile(rb"^[ \t]*(def strategy\b|(import|from) axelrod\b)", re.MULTILINE)
_READS_INPUT = re.compile(rb"^[^#\n]*(stdin|os\.read\(|open\(0)", re.MULTILINE)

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
        folder = str(scratch.new_folder())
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


def _read(path: Path) -> bytes | None:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(_BINARY):
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        return path.read_bytes()
    if not start.removeprefix(codecs.BOM_UTF8).startswith(b"#!"):
        return None
    content = read_text(path).encode()
    # A `#!` line alone does not make a Python strategy a program that plays over pipes.
    imported = _DEFINES_STRATEGY.search(content) and not _READS_INPUT.search(content)
    return None if imported and path.suffix.lower() == ".py" else content


KIND = Kind(
    "bastille",
    "a compiled program, or a script whose first line starts with #!, that plays over its pipes",
    lambda entry, limits: BastillePlayer(
        entry.name, entry.content, limits.sandbox, limits.deadlines
    ),
    _read,
    confined=True,
)
