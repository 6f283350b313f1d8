"""What `validate` finds. `--json` prints it, and a run stores it as the fact `validation`.

The fields with defaults are missing from what earlier releases stored.
"""

from pydantic import BaseModel


class Standing(BaseModel):
    name: str
    score: float


class Ranked(BaseModel):
    """The strategy's place among the field's players, by some measure that `name` gives."""

    name: str
    rank: int
    score: float
    # The best of the others.
    rival: Standing


class UnseenScores(BaseModel):
    """Scores against the generated opponents that no search meets."""

    # What the scores are, such as "payoff per turn".
    measure: str
    opponents: int
    # Null if the strategy failed there; `Findings.failures` then says how.
    score: float | None
    # Those that did not fail.
    initial_programs: list[Standing]
    library_best: Standing
    # Of the strategy's lead over the library's best. It covers the choice of opponents.
    lead_standard_error: float | None = None
    # The `generated.VERSION` of the opponents. Scores on two versions do not compare.
    sample: int = 2


class AgainstItself(BaseModel):
    """The payoff per turn against a copy of itself."""

    noise: float
    score: float
    # The same for some well-known strategies.
    others: list[Standing]


class Populations(BaseModel):
    """The mean, over the field, of a probability in the Moran process."""

    size: int
    # That one copy takes over a population of an opponent.
    invader: Ranked
    # That a population of the strategy holds off one opponent.
    resister: Ranked


class Check(BaseModel):
    """A verdict in words."""

    passed: bool
    title: str
    text: str


class Findings(BaseModel):
    # In the round robin under the configured rules.
    rank: int
    score: float
    standings: list[Standing]
    # Against the held-out opponents alone, and under other rules.
    conditions: list[Ranked]
    # By name, the other checks in which the strategy failed, and how.
    failures: dict[str, str]
    seed: int
    repetitions: int
    name: str = ""
    held_out: list[str] = []
    unseen: UnseenScores | None = None
    against_itself: list[AgainstItself] = []
    # Null if a payoff is negative, and there is no `game.selection_intensity`.
    populations: Populations | None = None
    # Whether it is easily exploited, and whether it is fragile.
    checks: list[Check] = []

    @property
    def configured(self) -> Ranked:
        rival = self.standings[1 if self.rank == 1 else 0]
        return Ranked(name="as configured", rank=self.rank, score=self.score, rival=rival)
