"""A command as the model: the prompt is its standard input, and the reply its standard output."""

import asyncio
import os
import re
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from openevolve_lite.disk import scratch
from openevolve_lite.errors import UsageError
from openevolve_lite.llm import keys
from openevolve_lite.llm.failures import Failure, said_failure
from openevolve_lite.llm.reply import MAX_REPLY_CHARACTERS, Reply, storable_text
from openevolve_lite.llm.route import Route

# Runs the command on the file $0. Beside it a watcher reads a pipe that only we hold, and ends the
# whole process group when that closes: so not even kill -9 leaves a paid call running.
_WATCHED = 'exec 3<&0; ( (read _ <&3; kill -9 0) >/dev/null 2>&1 & ); exec "$@" <"$0" 3<&-'
_MAX_BYTES = 4 * MAX_REPLY_CHARACTERS
_SHOWN_CHARACTERS = 500
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SECRET_VARIABLE = re.compile(r".*(KEY|TOKEN|SECRET|PASSWORD)")


def words_of(route: Route) -> list[str]:
    """The command as it is run. Raises UsageError if there is no such program."""
    words = [keys.expanded(each).replace("{model}", route.name) for each in route.command]
    if not (program := shutil.which(words[0])):
        raise UsageError(
            f"llm.command names {route.command[0]}, which is not a program that can be run. "
            "Install it, or give its whole path."
        )
    return [str(Path(program).absolute()), *words[1:]]


async def run(route: Route, prompt: str, scrub: Callable[[str], str]) -> Reply | Failure:
    """One attempt, in an empty folder. It leaves no process, also when it is cancelled."""
    with scratch.folder() as parent:
        (parent / "prompt").write_text(prompt, encoding="utf-8")
        (folder := parent / "work").mkdir()
        process, output = await asyncio.get_running_loop().subprocess_exec(
            _Output,
            *("/bin/sh", "-c", _WATCHED, parent / "prompt", *words_of(route)),
            cwd=folder,
            # Without a terminal it cannot stop to ask a question.
            start_new_session=True,
        )
        try:
            ended, _ = await asyncio.wait([output.ended], timeout=route.timeout)
        finally:
            _end_family(process.get_pid())
            await asyncio.wait([output.closed], timeout=1)
            process.close()
    if not ended:
        return Failure(f"no reply within {route.timeout:g} s", timed_out=True)
    text, errors = (scrub(_readable(output.streams[each])) for each in (1, 2))
    if len(text) > MAX_REPLY_CHARACTERS or len(output.streams[1]) > _MAX_BYTES:
        return Reply(route.name, route.name, text[:MAX_REPLY_CHARACTERS], "length")
    if (status := process.get_returncode()) or not text.strip():
        how = f"exit status {status}" if status else "no output"
        return said_failure(f"{how}. {errors[-_SHOWN_CHARACTERS:]} {text[-_SHOWN_CHARACTERS:]}")
    return Reply(route.name, route.name, text)


class _Output(asyncio.SubprocessProtocol):
    """Collects what a command prints. Its exit ends the wait, though a child may hold the pipes."""

    def __init__(self) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.ended, self.closed = asyncio.Future[None](), asyncio.Future[None]()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if len(self.streams[1]) > _MAX_BYTES:
            return self.process_exited()
        self.streams[fd] += data
        del self.streams[2][:-_MAX_BYTES]

    def process_exited(self) -> None:
        if not self.ended.done():
            self.ended.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)


def _end_family(pid: int) -> None:
    """Its process group, and the descendants that have left that."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def _readable(output: bytearray) -> str:
    """Without colours, and without the secrets of the environment, which the command inherits."""
    secrets = (
        value
        for name, value in os.environ.items()
        if _SECRET_VARIABLE.fullmatch(name) and len(value) >= keys.SHORTEST_SECRET
    )
    return keys.scrubbed(storable_text(_COLOUR.sub("", output.decode(errors="replace"))), secrets)
