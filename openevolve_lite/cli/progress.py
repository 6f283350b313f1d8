"""A run as it goes: a live panel on a terminal, plain lines when piped."""

import math
import sys
import time
from datetime import timedelta
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from openevolve_lite.cli import terminal
from openevolve_lite.search.running.observer import Observer, RunProgress

_LIVE_SECONDS = 0.25


class Notices(Observer):
    def notice(self, text: str) -> None:
        terminal.note(text)


class RunDisplay(Notices):
    def __init__(self, minutes: float | None = None) -> None:
        self._seconds = 60 * minutes if minutes else math.inf
        self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
        self._first: tuple[float, int] | None = None
        self._shown = -1
        self._due = 0.0
        self._deadline = math.inf

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._live.start()
            self._live.update(Text("Starting the workers"), refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        if self._live.is_started:
            self._live.stop()

    def began(self) -> None:
        self._deadline = time.monotonic() + self._seconds
        if self._live.is_started:
            self._live.update(Text("Waiting for the first results"), refresh=True)

    def progressed(self, progress: RunProgress) -> None:
        now, done = time.monotonic(), progress.iteration
        began, before = self._first = self._first or (now, done)
        is_last = done == progress.total != self._shown
        if now < self._due and not is_last:
            return
        self._shown = done
        rate = (done - before) / (now - began) if now > began else 0
        seconds = min((progress.total - done) / rate if rate else math.inf, self._deadline - now)
        left = timedelta(seconds=round(max(0, seconds))) if math.isfinite(seconds) else "?"
        scores = ["-" if each is None else f"{each:.4f}" for each in progress.island_scores]
        lines = [
            f"iteration {done:,}/{progress.total:,}, {_rate(rate)}, {left} left",
            f"best per island {' '.join(scores)}",
            f"{progress.failures:,} failures, {progress.tokens:,} tokens",
        ]
        if self._live.is_started:
            bar = ProgressBar(progress.total, done, width=50)
            self._live.update(Group(bar, Text(), *map(Text, lines)), refresh=True)
        else:
            terminal.note(" | ".join(lines))
        self._due = now + (_LIVE_SECONDS if self._live.is_started else terminal.PLAIN_LINE_SECONDS)


def _rate(per_second: float) -> str:
    if not per_second:
        return "?/s"
    return f"{per_second:,.1f}/s" if per_second >= 1 else f"{60 * per_second:.1f}/min"
