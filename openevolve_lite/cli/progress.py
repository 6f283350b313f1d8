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
from openevolve_lite.search.history import island_scores
from openevolve_lite.search.running.run import Observer
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.steps import Outcome, Plan

_LIVE_SECONDS = 0.25


class Notices(Observer):
    def notice(self, text: str) -> None:
        terminal.note(text)


class Progress(Notices):
    def __init__(self, total: int, minutes: float | None = None) -> None:
        self._total = total
        self._seconds = 60 * minutes if minutes else math.inf
        self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
        self._failures = 0
        self._first: tuple[float, int] | None = None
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

    def began(self, failures: int) -> None:
        self._failures = failures
        self._deadline = time.monotonic() + self._seconds
        if self._live.is_started:
            self._live.update(Text("Waiting for the first results"), refresh=True)

    def committed(self, plan: Plan, outcome: Outcome, population: Population) -> None:
        now, done = time.monotonic(), plan.iteration
        self._failures += outcome.error_kind is not None
        began, before = self._first = self._first or (now, done)
        is_last = plan.is_iteration and done == self._total
        seeding = population.state.pending[0].kind == "seed"
        if seeding or (now < self._due and not is_last):
            return
        rate = (done - before) / (now - began) if now > began else 0
        seconds = min((self._total - done) / rate if rate else math.inf, self._deadline - now)
        left = timedelta(seconds=round(max(0, seconds))) if math.isfinite(seconds) else "?"
        scores = ["-" if each is None else f"{each:.4f}" for each in island_scores(population)]
        lines = [
            f"iteration {done:,}/{self._total:,}, {_rate(rate)}, {left} left",
            f"best per island {' '.join(scores)}",
            f"{self._failures:,} failures, {population.state.tokens:,} tokens",
        ]
        if self._live.is_started:
            bar = ProgressBar(self._total, done, width=50)
            self._live.update(Group(bar, Text(), *map(Text, lines)), refresh=True)
        else:
            terminal.note(" | ".join(lines))
        self._due = now + (_LIVE_SECONDS if self._live.is_started else terminal.PLAIN_LINE_SECONDS)


def _rate(per_second: float) -> str:
    if not per_second:
        return "?/s"
    return f"{per_second:,.1f}/s" if per_second >= 1 else f"{60 * per_second:.1f}/min"
