"""Results go to standard output, progress to standard error, and all text stays text."""

import io
import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from openevolve_lite.errors import WorkError

PLAIN_LINE_SECONDS = 5
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_warnings() -> None:
    """The package logs what its caller should know, such as a file that it has set aside."""
    logging.getLogger("openevolve_lite").handlers = [_Warnings()]


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(inert(text))


def note(text: str) -> None:
    print(inert(text), file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A heading that starts with `>` makes its column right-aligned."""
    grid = Table(box=None, pad_edge=False)
    for heading in headings:
        justify_right = heading.startswith(">")
        grid.add_column(
            Text(inert(heading.removeprefix(">"))),
            justify="right" if justify_right else "left",
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(Text(inert(cell)) for cell in row))
    return grid


def say_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    Console(width=None if sys.stdout.isatty() else 10_000).print(table(headings, rows))


@contextmanager
def resumable(advice: str) -> Iterator[None]:
    """If the work within is interrupted or fails, the message ends with how to go on."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(inert(advice))
        raise
    except WorkError as error:
        raise WorkError(f"{error}\nNothing is lost. {advice}") from error


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `advance(done, total)`: a bar on a terminal, an occasional plain line when piped."""
    if sys.stderr.isatty():
        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    due = 0.0

    def advance(done: int, total: int) -> None:
        nonlocal due
        if done == total or time.monotonic() >= due:
            due = time.monotonic() + PLAIN_LINE_SECONDS
            note(f"{label}: {done:,}/{total:,}")

    yield advance
