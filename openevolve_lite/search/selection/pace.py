"""How a run spends its steps, which depends on what its mutator's children cost."""

from dataclasses import dataclass

# Iterations after which the window takes one more.
_WIDENING = 8


@dataclass(frozen=True)
class Pace:
    """The defaults suit a mutator whose child costs about as much as an evaluation."""

    # Iterations that are planned ahead and carried out at once: at first, and at most.
    first_window: int = 8
    widest_window: int = 8
    # Whether a child costs far more than an evaluation, as a model's reply does. Then only children
    # count as iterations, each plays every open trial, and the leaders are polished in between.
    costly: bool = False
    # An island's iterations between two tunings of its leader's numbers. Zero for never.
    tuning_interval: int = 0
    # How many of the parent's weak cases a mutator is shown, and how many of those with a trace.
    gaps: int = 24
    traces: int = 24
    # How many partly better programs are collected before they are offered as the leader's mates.
    mates: int = 2

    @classmethod
    def of_model(cls, calls: int) -> "Pace":
        # Three times the concurrency keeps a model busy while a slow reply holds up the commits.
        return cls(calls, 3 * calls, costly=True, tuning_interval=5, gaps=60, traces=8, mates=1)

    def window(self, iteration: int) -> int:
        """Narrow at first, so that even a short run builds on its own results."""
        return min(self.widest_window, self.first_window + iteration // _WIDENING)
