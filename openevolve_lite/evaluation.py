"""What the search and an evaluator file say to each other. See docs/reference/evaluators.md."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any


@dataclass
class EvaluationResult:
    """How one program did on one seed. Only `metrics` is required."""

    metrics: dict[str, Any]
    # Shown to the model.
    artifacts: dict[str, Any] = field(default_factory=dict)
    # The score on each case (here, an opponent), and a text that shows how it came about.
    cases: dict[str, float] = field(default_factory=dict)
    traces: dict[str, str] = field(default_factory=dict)
    # How the program acts, as shares scaled to bytes. Near-duplicates are found by it.
    behaviour: bytes = b""


@dataclass(frozen=True)
class Specimen:
    """A program with its results, by seed."""

    code: str
    results: Mapping[int, EvaluationResult]


@dataclass(frozen=True)
class Record:
    """The best that any program has done on a case, where the parent does worse."""

    case: str
    score: float
    gap: float
    # Given for a sample of the records, and empty for the rest.
    trace: str


@dataclass(frozen=True)
class Brief:
    """What a mutator has to go on."""

    parent: Specimen
    # Programs to borrow from: other islands' leaders, or one that is best on other cases.
    mates: tuple[Specimen, ...] = ()
    records: tuple[Record, ...] = ()
    # Whether the island has made no progress for `search.stagnation` iterations.
    stagnant: bool = False
    # Where and when the child is made, so that a mutator can give each island a style of its own.
    island: int = 0
    islands: int = 1
    iteration: int = 0
    # What each further line must add to the score, for the child to lead its island.
    line_price: float = 0


@dataclass(frozen=True)
class Mutation:
    code: str
    # What was done, in a word or two, for the lineage.
    operator: str
    # How many drafts were screened on the way to this child, outside the evaluator.
    drafts: int = 0
    # By statistic that a model defined: what the score falls by without it. 0 if it is not used.
    worths: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """What a task that comes with this package, such as the game, lends to evaluator files.

    It is the `TASK` of a module `openevolve_lite.NAME.task`. Every evaluator that imports from that
    module gets it, whether it passes the module's `evaluate` on or wraps it in its own.
    """

    # By name: the hooks that the search calls unless the file lists its own in `__all__`.
    hooks: Mapping[str, Callable[..., Any]]
    # Within this context the task takes no shortcut. The closing calls the file's own `evaluate`
    # in it, so that a wrapper's score is checked too.
    plain_path: Callable[[], AbstractContextManager[object]]
