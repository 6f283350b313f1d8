"""Who made a run's programs: the lineage, each mutator's account, and the failures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from openevolve_lite.search.store import CallRow, Charge


@dataclass(frozen=True)
class Maker:
    # seed (an initial program), llm, external (a reply given to `tell`), builtin or tuner.
    mutator: str
    # The initial program's name, the model's, the author's, or the operator.
    detail: str = ""

    @property
    def replies(self) -> bool:
        """Whether it works by answering prompts."""
        return self.mutator in ("llm", "external")

    @property
    def operators(self) -> list[str]:
        """Those of the built-in mutator, which may use several in one step."""
        return self.detail.split(", ") if self.mutator == "builtin" else []

    @property
    def family(self) -> str:
        names = {"llm": "LLM", "builtin": "built-in", "seed": "initial"}
        return names.get(self.mutator, self.mutator)

    @property
    def credit(self) -> str:
        """Its name in a sentence. Only a step that a model made carries a model's name."""
        if self.mutator == "llm":
            return f"the model {self.detail}"
        if self.mutator == "external":
            return self.detail or "an outside author"
        return "the built-in mutator" if self.mutator == "builtin" else f"the {self.family}"


def author(call: Charge) -> Maker:
    """A reply given to `tell` was served by no endpoint."""
    return Maker("llm" if call.served_by else "external", call.model)


@dataclass(frozen=True)
class Ancestor:
    step: int
    iteration: int
    island: int
    maker: Maker
    # What its maker said that it was trying.
    idea: str
    score: float
    # False if the evaluator has changed since it gave that score.
    counts: bool
    # Over its parent, on the seeds that both played. None if there are none.
    gain: float | None
    shared_seeds: int
    # By step, the other programs that it could take from.
    mates: dict[int, Maker]
    # None for an initial program.
    parent_code: str | None
    code: str
    calls: Sequence[CallRow]


@dataclass(frozen=True)
class Invention:
    """A statistic of the winner's that a reply wrote."""

    name: str
    step: int
    maker: Maker
    idea: str
    # What the score fell by without it, once rules had been fitted to it.
    worth: float | None


@dataclass(frozen=True)
class Lineage:
    # From the initial program to the winner. A very long one is cut down to its largest gains.
    ancestors: list[Ancestor]
    # Of the whole lineage: who made its changes, and who repaired a change that another made.
    makers: Counter[Maker]
    repairers: Counter[Maker]

    @property
    def changes(self) -> int:
        return self.makers.total()

    @property
    def credits(self) -> list[tuple[str, int]]:
        return Counter(maker.credit for maker in self.makers.elements()).most_common()


@dataclass(frozen=True)
class Spending:
    calls: int
    prompt_tokens: int
    # Those of the prompts' tokens that the endpoint had in its cache.
    cached_tokens: int
    completion_tokens: int
    # Of the calls that have a price.
    cost: float | None
    unpriced_calls: int


@dataclass(frozen=True)
class Account:
    """What one model, author or operator did in the whole run."""

    maker: Maker
    steps: int
    drafts: int
    failed: int
    repairs: int
    improved: int
    leaders: int
    ancestors: int
    # The sum of those ancestors' gains.
    gain: float
    bill: Spending | None


@dataclass(frozen=True)
class Attempt:
    """A step or a reply that made no ancestor of the winner."""

    step: int
    maker: Maker
    # Its error, or else a line for each program that it made.
    outcome: str
    # For a failed reply, what came after it.
    sequel: str = ""
    calls: Sequence[CallRow] = ()
    parent_code: str | None = None
    code: str | None = None


@dataclass(frozen=True)
class Failures:
    # The number of failed steps, by kind.
    kinds: dict[str, int]
    # The number of failed replies that were given a chance of repair.
    replies: int
    # Of both sorts, the latest first. A very long list loses its oldest.
    listed: list[Attempt]

    @property
    def steps(self) -> int:
        return sum(self.kinds.values())
