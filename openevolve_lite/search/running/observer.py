"""How a run tells its caller what is going on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunProgress:
    iteration: int
    total: int
    best_score: float | None
    island_scores: list[float | None]
    # The steps that have failed so far.
    failures: int
    tokens: int


class Observer:
    """This one ignores it all."""

    def notice(self, text: str) -> None:
        """A remark for the user."""

    def began(self) -> None:
        """The workers are ready."""

    def progressed(self, progress: RunProgress) -> None:
        """A step was committed, and every initial program has been scored."""
