"""What the closing of a run found. It is stored as the fact `summary`."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Self

from pydantic import BaseModel, JsonValue

# The names that the evaluator's `examine` hook gives its scores.
UNSEEN, HELD_OUT = "unseen", "held_out"
# Sums of the same points in another order differ by less than this.
_ROUNDING = 1e-9


class FreshScore(BaseModel):
    """A program's score on seeds that the search never saw."""

    name: str
    # Null if the program failed; `error` then says how.
    mean: float | None = None
    standard_error: float | None = None
    error: str | None = None
    # Those of which `mean` is the mean: one for each seed, or in an exam for each opponent.
    scores: list[float] = []
    # Its score on each case, seed by seed.
    cases: dict[str, list[float]] = {}

    @classmethod
    def of(cls, name: str, scores: Sequence[float]) -> Self:
        spread = stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None
        return cls(name=name, mean=fmean(scores), standard_error=spread, scores=list(scores))


class Exam(BaseModel):
    """One kind of score, for the winner, the initial programs and the best known programs."""

    winner: FreshScore | None = None
    seeds: list[FreshScore] = []
    baselines: list[FreshScore] = []


class Replay(BaseModel):
    """The winner's score on one seed, by the usual path and by the plainest."""

    seed: int
    usual: float | None
    # Null if the program failed there; `error` then says how.
    plain: float | None
    error: str | None = None

    @property
    def agrees(self) -> bool:
        if self.usual is None or self.plain is None:
            return False
        return math.isclose(self.usual, self.plain, rel_tol=_ROUNDING, abs_tol=_ROUNDING)

    @property
    def warning(self) -> str:
        """What the user is told if the two do not agree."""
        usual = "failed" if self.usual is None else f"scored {self.usual:.6f}"
        plain = f"fails ({self.error})" if self.plain is None else f"scores {self.plain:.6f}"
        return (
            f"WARNING: THE WINNER'S SCORE DID NOT HOLD. On seed {self.seed} it {usual} in the "
            f"search, but replayed with no shortcut it {plain}. The plain score stands, and the "
            "search may have chosen the wrong winner. Does the program read the clock?"
        )


class FrontEntry(BaseModel):
    """A program that no shorter one matches."""

    program: int
    lines: int
    characters: int
    # On the fresh seeds, if the summary has any and the run is closed; else from the search.
    score: float
    standard_error: float | None = None
    code: str
    # In the run's folder. Empty until the run is closed.
    file: str = ""


class Summary(Exam):
    """Its own exam is the evaluator's score. It is out of date once the run is past `step`."""

    step: int
    program: int
    code: str
    search_score: float
    metrics: dict[str, object]
    # What its scores rest on, as in the run's state.
    basis: dict[str, str] = {}
    # Zero if there are none, or the evaluator takes no seed.
    fresh_seeds: int = 0
    # By the names of the `examine` hook.
    exams: dict[str, Exam] = {}
    # If it disagrees, all of the winner's scores here are those of the plainest path.
    replay: Replay | None = None
    # What the `standing` hook says of the winner.
    standing: dict[str, JsonValue] = {}
    # The shortest first.
    front: list[FrontEntry] = []
    # The winner's, on the first fresh seed.
    traces: dict[str, str] = {}

    def score(self, exam: str | None = None) -> float | None:
        """The winner's mean in one of `exams`, or by default on the fresh seeds."""
        winner = (self.exams.get(exam, Exam()) if exam else self).winner
        return winner.mean if winner else None
