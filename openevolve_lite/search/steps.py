"""The records of a run: what a step was asked to do, and what came of it."""

import base64
import dataclasses
import functools
import json
import zlib
from dataclasses import dataclass
from typing import Literal

from openevolve_lite.evaluation import EvaluationResult

Kind = Literal["seed", "mutate", "tune", "rescore"]


@dataclass(frozen=True)
class Gap:
    """A case on which `program` did better than the parent."""

    case: str
    score: float
    gap: float
    program: int
    round: int
    traced: bool


@dataclass(frozen=True)
class Plan:
    """A step's number is also the id of the program that it makes.

    A round is one seed of the evaluator. Programs are only ever compared within rounds.
    """

    step: int
    # The iterations up to and including this step. Not every step is one.
    iteration: int
    kind: Kind
    island: int
    rounds: tuple[int, ...]
    # The last step that was committed when this one was planned. It may see nothing later.
    horizon: int = 0
    is_iteration: bool = False
    parent: int | None = None
    mates: tuple[int, ...] = ()
    top: tuple[int, ...] = ()
    diverse: tuple[int, ...] = ()
    gaps: tuple[Gap, ...] = ()
    stagnant: bool = False
    # For tuning: the step that began it, this trial's number, and the scores of earlier ones.
    tuning: int = 0
    trial: int = 0
    trial_scores: tuple[float | None, ...] = ()

    @property
    def program(self) -> int:
        """The program that the step scores."""
        return self.parent if self.kind == "rescore" and self.parent else self.step


@dataclass(frozen=True)
class Evaluation:
    round: int
    score: float
    # The result as compressed JSON: a tenth of the size to store and to send.
    packed: bytes

    @classmethod
    def of(cls, round: int, score: float, result: EvaluationResult) -> "Evaluation":
        fields = vars(result) | {"behaviour": base64.b64encode(result.behaviour).decode()}
        return cls(round, score, zlib.compress(json.dumps(fields, allow_nan=False).encode(), 3))

    @property
    def result(self) -> EvaluationResult:
        """Shared between callers: read it, never change it."""
        return _unpack(self.packed)


@functools.lru_cache(maxsize=256)
def _unpack(packed: bytes) -> EvaluationResult:
    fields = json.loads(zlib.decompress(packed))
    return EvaluationResult(**fields | {"behaviour": base64.b64decode(fields["behaviour"])})


@dataclass(frozen=True)
class Outcome:
    # seed, builtin, llm, tuner or rescore.
    mutator: str
    # The built-in mutator's operator, or the model's name.
    detail: str = ""
    code: str | None = None
    evaluations: tuple[Evaluation, ...] = ()
    error_kind: str | None = None
    error: str | None = None
    # Calls of the evaluator, failed ones too.
    attempts: int = 0

    @property
    def score(self) -> float | None:
        scores = [evaluation.score for evaluation in self.evaluations]
        return sum(scores) / len(scores) if scores else None

    def failed(self, kind: str, message: str) -> "Outcome":
        # An untrusted message may hold what SQLite cannot store.
        text = message[:2000].encode(errors="replace").decode().replace("\0", "?")
        return dataclasses.replace(self, evaluations=(), error_kind=kind, error=text)
