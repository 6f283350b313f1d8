"""What `explain` finds. `--json` prints it, and a run stores it as the fact `explanation`."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from openevolve_lite.ipd.validation.findings import Check

PartKind = Literal["rule", "statistic", "statement"]


class Share(BaseModel):
    """What a part adds to the score against one opponent."""

    name: str
    worth: float


class Part(BaseModel):
    """A part of a program. Its worth is the score with it, less the score without."""

    kind: PartKind
    line: int
    last_line: int
    text: str
    worth: float
    standard_error: float | None
    # In payoff per turn: in the longest matches of `conditions`, and under noise. Null for a
    # program that is too slow to be asked.
    worth_long: float | None
    worth_noisy: float | None
    # The few opponents against which it gains most, and those against which it loses most.
    opponents: list[Share]
    costs: list[Share]


class Circumstance(BaseModel):
    """Payoffs per turn against the field, at one length and one level of noise."""

    turns: int
    noise: float
    # Null if the player failed here; `error` then says how.
    score: float | None = None
    standard_error: float | None = None
    error: str | None = None
    library_best: float
    library_best_name: str

    @property
    def label(self) -> str:
        return f"{self.turns:,} turns" + f" with {100 * self.noise:g}% noise" * bool(self.noise)

    @property
    def lead(self) -> float | None:
        return None if self.score is None else self.score - self.library_best


class BestResponse(BaseModel):
    """The opponent that earned most against the player, in payoff per turn and without noise."""

    payoff: float
    standard_error: float | None
    # What the player earns meanwhile.
    leaves: float
    # A letter a turn, C or D: the responder's, and the player's.
    moves: str
    replies: str
    # If not, `payoff` is only a lower bound on what can be taken.
    exact: bool
    # If the player uses chance, the payoffs are means and the moves are those of one match.
    random: bool

    @property
    def trace(self) -> str:
        """The match as the player saw it, in the letters of `engine.traces`."""
        pairs = zip(self.replies, self.moves, strict=True)
        return "".join("RSTP"[2 * (ours == "D") + (theirs == "D")] for ours, theirs in pairs)


class WorstOpponent(BaseModel):
    """The field's opponent against which the player earns least per turn, without noise."""

    name: str
    payoff: float
    leaves: float


class Explanation(BaseModel):
    version: int = 1
    name: str
    # What `score` and each part's `worth` measure, such as "payoff per turn".
    measure: str
    # The mean over so many seeds, counted up from `seed`.
    score: float
    standard_error: float | None
    seed: int
    seeds: int
    # In the order of the code. `needed` has the lines without which the program fails.
    parts: list[Part] = Field(default=[], repr=False)
    needed: list[int] = []
    # The configured length and noise come first.
    conditions: list[Circumstance] = Field(default=[], repr=False)
    # Null if the player failed during the search; a check then says how.
    best_response: BestResponse | None = Field(default=None, repr=False)
    # Its payoff per turn against a copy, under the best response's rules.
    against_itself: float | None = None
    worst_opponent: WorstOpponent | None = None
    checks: list[Check] = []
    # False if time ran out, and some of the above is missing.
    complete: bool = False


def mean_and_error(values: Sequence[float] | NDArray[np.float64]) -> tuple[float, float | None]:
    """One value has no standard error."""
    error = float(np.std(values, ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
    return float(np.mean(values)), error and round(error, 12)
