"""The records of a run: a plan says what to do, an outcome what came of it, a step is both."""

import base64
import dataclasses
import functools
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from openevolve_lite.errors import WorkError
from openevolve_lite.evaluation import EvaluationResult

# seed: score an initial program. mutate: ask the run's mutator for a child. tune: try other
# numbers in a program. rescore: let a program play more trials.
Kind = Literal["seed", "mutate", "tune", "rescore"]
# What the two kinds of step that change no program have in place of a mutator's name.
INITIAL, RESCORE = "seed", "rescore"


@dataclass(frozen=True)
class Survey:
    """What the search needs to know about its evaluator."""

    # Whether it takes a seed. If not, there is only one trial.
    seeded: bool = False
    # The ending of the programs' files.
    suffix: str = ".py"
    description: str = ""
    hooks: frozenset[str] = frozenset()
    line_price: float = 0
    # Whether it has a task, whose plain path then serves all of its hooks.
    has_task: bool = False


@dataclass(frozen=True)
class Gap:
    """A case on which `program` did better than the parent."""

    case: str
    score: float
    gap: float
    program: int
    trial: int
    traced: bool


@dataclass(frozen=True)
class Plan:
    """What to do next. A trial is one seed of the evaluator, on which programs are compared."""

    # Counts the run's plans from 1. All chance in carrying out the plan derives from it.
    number: int
    # The iterations up to and including this plan.
    iteration: int
    kind: Kind
    island: int
    trials: tuple[int, ...]
    # The last step that was committed when this was planned. It may see nothing later.
    horizon: int = 0
    parent: int | None = None
    mates: tuple[int, ...] = ()
    top: tuple[int, ...] = ()
    diverse: tuple[int, ...] = ()
    gaps: tuple[Gap, ...] = ()
    stagnant: bool = False
    # For a generation of a tuning: the scores of the samples in earlier ones.
    sample_scores: tuple[float | None, ...] = ()

    @property
    def is_iteration(self) -> bool:
        """Only asking the mutator for a child counts against `max_iterations`."""
        return self.kind == "mutate"


@dataclass(frozen=True)
class TrialEvaluation:
    """One program's result on one trial."""

    trial: int
    score: float
    # The result as compressed JSON: a tenth of the size to store and to send.
    packed: bytes

    @classmethod
    def of(cls, trial: int, score: float, result: EvaluationResult) -> Self:
        fields = vars(result) | {"behaviour": base64.b64encode(result.behaviour).decode()}
        return cls(trial, score, zlib.compress(json.dumps(fields, allow_nan=False).encode(), 3))

    @property
    def result(self) -> EvaluationResult:
        """Shared between callers: read it, never change it."""
        return _unpack(self.packed)


class ResultsBySeed(Mapping[int, EvaluationResult]):
    """Results that stay packed on their way to a hook, which may never look at them."""

    def __init__(self, evaluations: Mapping[int, TrialEvaluation]) -> None:
        self._evaluations = evaluations

    def __getitem__(self, seed: int) -> EvaluationResult:
        return self._evaluations[seed].result

    def __iter__(self) -> Iterator[int]:
        return iter(self._evaluations)

    def __len__(self) -> int:
        return len(self._evaluations)


@functools.lru_cache(maxsize=256)
def _unpack(packed: bytes) -> EvaluationResult:
    try:
        fields = json.loads(zlib.decompress(packed))
    except zlib.error as error:
        raise WorkError("The run's file is damaged: a stored result cannot be read.") from error
    return EvaluationResult(**fields | {"behaviour": base64.b64decode(fields["behaviour"])})


@dataclass(frozen=True)
class Outcome:
    """A program with its scores, or the reason why there are none."""

    mutator: str
    # The operator, the model, the author, or the name of the initial program.
    detail: str = ""
    # None if the mutator made no child.
    code: str | None = None
    evaluations: tuple[TrialEvaluation, ...] = ()
    error_kind: str | None = None
    error: str | None = None
    # Calls of the evaluator, failed ones too.
    attempts: int = 0
    # The program's size, as `size_of` counts it.
    lines: int | None = None
    # Programs that the mutator screened by itself, outside the evaluator.
    drafts: int = 0
    # What the child is meant to try, in its author's sentence.
    idea: str = ""
    # What the mutator wants to read back in later steps.
    note: str = ""

    @property
    def score(self) -> float | None:
        scores = [evaluation.score for evaluation in self.evaluations]
        return sum(scores) / len(scores) if scores else None

    @property
    def failure(self) -> str | None:
        return self.error_kind and f"{self.error_kind}: {self.error}"

    def failed(self, kind: str, message: str) -> "Outcome":
        # An untrusted message may hold what SQLite cannot store.
        text = message[:2000].encode(errors="replace").decode().replace("\0", "?")
        return dataclasses.replace(self, evaluations=(), error_kind=kind, error=text)


@dataclass(frozen=True)
class Step:
    """One outcome of a plan, as the run keeps it. Its id is also that of the program it made."""

    id: int
    plan: Plan
    outcome: Outcome
    # The island's leader once the step was told, and that leader's mean score.
    leader: int | None = None
    leader_score: float | None = None

    @property
    def program(self) -> int:
        """The program that the step scored."""
        return self.plan.parent if self.plan.kind == "rescore" and self.plan.parent else self.id


@dataclass(frozen=True)
class Question:
    """What a plan asks a model. Its attempt 1 asks for the repair of `error`."""

    plan: int
    attempt: int
    system: str
    prompt: str
    error: str | None = None


class Unanswered(Exception):
    """The run can go no further until someone has replied to this question."""

    def __init__(self, question: Question) -> None:
        self.question = question
