"""A run as it goes: a live panel on a terminal, plain lines when piped."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from openevolve_lite.cli import terminal
from openevolve_lite.search.running.observer import RunProgress

_LIVE_SECONDS = 0.25


@contextmanager
def shown(wanted: bool) -> Iterator[Callable[[RunProgress], None]]:
    """Gives the function to call after each commit."""
    if wanted and sys.stderr.isatty():
        waiting, console = Text("Waiting for the first results"), Console(stderr=True)
        with Live(waiting, console=console, auto_refresh=False, transient=True) as live:
            yield _Display(live)
    else:
        yield _Display(None) if wanted else lambda progress: None


class _Display:
    def __init__(self, live: Live | None) -> None:
        self._live, self._shown, self._due = live, -1, 0.0
        self._first: tuple[float, int] | None = None

    def __call__(self, progress: RunProgress) -> None:
        now, done, total = time.monotonic(), progress.iteration, progress.total
        began, before = self._first = self._first or (now, done)
        is_last = done == total != self._shown
        if now < self._due and not is_last:
            return
        self._shown = done
        rate = (done - before) / (now - began) if now > began else 0
        seconds = min((total - done) / rate if rate else math.inf, progress.seconds_left)
        left = timedelta(seconds=round(max(0, seconds))) if math.isfinite(seconds) else "?"
        scores = ["-" if each is None else f"{each:.4f}" for each in progress.island_scores]
        lines = [
            f"iteration {done:,}/{total:,}, {_rate(rate)}, {left} left",
            f"best per island {' '.join(scores)}",
            f"{progress.failures:,} failures, {progress.tokens:,} tokens",
        ]
        if self._live:
            bar = ProgressBar(total, done, width=50)
            self._live.update(Group(bar, Text(), *map(Text, lines)), refresh=True)
        else:
            terminal.note(" | ".join(lines))
        self._due = now + (_LIVE_SECONDS if self._live else terminal.PLAIN_LINE_SECONDS)


def _rate(per_second: float) -> str:
    if not per_second:
        return "?/s"
    return f"{per_second:,.1f}/s" if per_second >= 1 else f"{60 * per_second:.1f}/min"
