"""The rows that the store gives its readers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepRow:
    """A step without its code."""

    id: int
    iteration: int
    island: int
    parent: int | None
    mates: list[int]
    mutator: str
    detail: str
    score: float | None
    error_kind: str | None
    error: str | None
    attempts: int
    leader: int | None
    leader_score: float | None
    lines: int | None
    drafts: int
    # For a further child of one reply: the first child's step, which has the calls.
    variant_of: int | None
    idea: str
    note: str


@dataclass(frozen=True)
class Charge:
    """A call without its texts."""

    # None until the reply has been scored and committed.
    step: int | None
    # 1 is the repair.
    attempt: int
    # The model, or the author of a reply that `tell` brought.
    model: str
    # Empty for a reply that `tell` brought.
    served_by: str
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int
    cost: float | None


@dataclass(frozen=True)
class CallRow(Charge):
    finish_reason: str | None
    # For a repair: the error of the reply before it.
    repairs: str | None
    refusal: str | None
    text: str | None
    system: str
    prompt: str
