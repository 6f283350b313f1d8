"""How a run tells its caller what is going on."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class RunProgress:
    iteration: int
    total: int
    best_score: float | None
    island_scores: list[float | None]
    # So far, and those of them that failed.
    steps: int
    failures: int
    tokens: int
    # Until `max_minutes` is spent. Infinite if it is not set.
    seconds_left: float


@dataclass(frozen=True)
class Observer:
    # Gets each remark for the user.
    notice: Callable[[str], None] = lambda text: None
    # Once the initial programs are scored, these are called after each commit, and each iteration.
    progressed: Callable[[RunProgress], None] = lambda progress: None
    iterated: Callable[[RunProgress], None] = lambda progress: None
