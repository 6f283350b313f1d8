"""How the planner suits a run to its mutator."""

from dataclasses import dataclass
from typing import Self

# Iterations after which a growing window takes one more.
_ITERATIONS_PER_PLACE = 8


@dataclass(frozen=True)
class Pace:
    # The window is the number of iterations that are planned ahead and carried out at once.
    first_window: int
    widest_window: int
    # Whether the mutator reads the parent's matches, as a model does, and so can fit their luck.
    # Trials then turn over quickly, and a lead must hold without the trial that gave most of it.
    fits_trials: bool = False
    # So many first children are all made from the best program, since a short run has no others.
    united_iterations: int = 0
    # An island's iterations between two tunings of its leader's numbers. Zero for never.
    tuning_interval: int = 0
    # How many of the parent's weak cases the mutator is shown, and how many of those with a trace.
    gaps: int = 24
    traces: int = 4
    # So many iterations in a row may fail before the run stops. Zero for no limit.
    max_failures: int = 0

    @classmethod
    def of_builtin(cls, islands: int) -> Self:
        """Early gains build on each other, so at first children are made one by one."""
        return cls(1, max(2, islands))

    @classmethod
    def of_model(cls, calls: int) -> Self:
        """For a model that answers so many calls at once."""
        return cls(
            first_window=calls,
            # This keeps the model busy while one slow reply holds up the commits.
            widest_window=3 * calls,
            fits_trials=True,
            united_iterations=20,
            tuning_interval=5,
            gaps=60,
            traces=8,
            # More point to a wrong model, prompt or evaluator, and each is paid for.
            max_failures=15,
        )

    def window(self, iteration: int) -> int:
        """Narrow at first, so that even a short run builds on its own results."""
        return min(self.widest_window, self.first_window + iteration // _ITERATIONS_PER_PLACE)
