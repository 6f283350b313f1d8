"""All that a run's page shows."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Score:
    name: str
    role: Literal["winner", "earlier winner", "library", "seed"]
    # On seeds that the search never saw, rather than on those it selected with.
    fresh: bool
    seeds: int = 0
    # None if the program failed; `failure` then says how.
    mean: float | None = None
    standard_error: float | None = None
    # Half the 95% interval.
    margin: float | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Maker:
    # seed, llm, external (a reply given to `tell`), builtin or tuner.
    mutator: str
    # The seed's name, the model's, the author's, or the operator.
    detail: str = ""

    @property
    def family(self) -> str:
        return {"llm": "LLM", "builtin": "built-in"}.get(self.mutator, self.mutator)

    @property
    def credit(self) -> str:
        """Only a step that a model made carries a model's name."""
        if self.mutator == "llm":
            return f"the model {self.detail}"
        if self.mutator == "external":
            return self.detail or "an outside author"
        return "the built-in mutator" if self.mutator == "builtin" else f"the {self.family}"


@dataclass(frozen=True)
class Call:
    served_by: str
    system: str
    prompt: str
    reply: str


@dataclass(frozen=True)
class Ancestor:
    step: int
    iteration: int
    island: int
    maker: Maker
    score: float
    # Over its parent, on the seeds that both played. None if there are none.
    gain: float | None
    shared_seeds: int
    # By step, the other programs that it could take from.
    mates: dict[int, Maker]
    # None for a seed.
    parent_code: str | None
    code: str
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Lineage:
    # From the seed to the winner. A very long one is cut down to its largest gains.
    ancestors: list[Ancestor]
    # Of the whole lineage, without the seed.
    makers: Counter[Maker]

    @property
    def changes(self) -> int:
        return self.makers.total()

    @property
    def credits(self) -> list[tuple[str, int]]:
        return Counter(maker.credit for maker in self.makers.elements()).most_common()


@dataclass(frozen=True)
class Case:
    name: str
    score: float
    # Over the winner's seed.
    gain: float | None
    # In a game, a letter a turn: R, S, T or P.
    trace: str


@dataclass(frozen=True)
class Trait:
    name: str
    meaning: str
    value: float | None
    low: float | None
    high: float | None
    count: float
    out_of: int
    # The ends of its scale, or None for a share.
    bounds: tuple[float, float] | None


@dataclass(frozen=True)
class Profile:
    games: int
    rounds: int
    traits: list[Trait]
    failure: str | None = None


@dataclass(frozen=True)
class Placing:
    condition: str
    rank: int
    score: float
    rival: str
    rival_score: float


@dataclass(frozen=True)
class Validation:
    # False if other code than the winner's was validated.
    current: bool
    players: int
    repetitions: int
    configured: Placing
    others: list[Placing]
    # By condition, how the winner failed in it.
    failures: dict[str, str]


@dataclass(frozen=True)
class Game:
    rules: str
    holdout: float
    # Then a score is a rating against the run's own champions, and there is no field.
    self_play: bool
    profile: Profile
    validation: Validation | None


@dataclass(frozen=True)
class Winner:
    step: int
    code: str
    # Whether the run's closing work, simplifying and scoring afresh, is of this very step.
    final: bool
    search_score: Score
    fresh_score: Score | None
    rivals: list[Score]
    lineage: Lineage
    cases: list[Case]
    metrics: dict[str, str]
    artifacts: dict[str, str]
    # None for a task that is no game.
    game: Game | None

    @property
    def score(self) -> Score:
        fresh = self.fresh_score
        return fresh if fresh and fresh.mean is not None else self.search_score

    @property
    def simplified(self) -> bool:
        return self.code != self.lineage.ancestors[-1].code

    def best_rival(self, role: str) -> Score | None:
        scored = [each for each in self.rivals if each.role == role and each.mean is not None]
        return max(scored, key=lambda each: each.mean or 0, default=None)


@dataclass(frozen=True)
class Resident:
    """A program that an island keeps, on the archive's two axes."""

    step: int
    score: float
    x: float
    y: float


@dataclass(frozen=True)
class Archive:
    # False if the run has no axes of its own, and these are stand-ins.
    configured: bool
    axes: tuple[str, str]
    bins: tuple[int, int]
    residents: list[Resident]


@dataclass(frozen=True)
class Bill:
    calls: int
    prompt_tokens: int
    completion_tokens: int
    # Of the calls that have a price.
    cost: float | None
    unpriced_calls: int


@dataclass(frozen=True)
class Work:
    maker: Maker
    steps: int
    failed: int
    improved: int
    leaders: int
    ancestors: int
    # The sum of those ancestors' gains.
    gain: float
    bill: Bill | None


@dataclass(frozen=True)
class Failure:
    kind: str
    count: int
    latest_step: int
    latest_message: str


@dataclass(frozen=True)
class Run:
    name: str
    steps: int
    iterations: int
    evaluations: int
    sandboxed: bool
    # None until a program has been scored.
    winner: Winner | None
    # For each island, its leader's score by iteration.
    islands: dict[int, list[tuple[int, float]]]
    archive: Archive
    work: list[Work]
    failures: list[Failure]
    settings: dict[str, str]

    @property
    def mutators(self) -> set[str]:
        return {each.maker.mutator for each in self.work}

    @property
    def bills(self) -> list[Bill]:
        return [each.bill for each in self.work if each.bill]
