"""All that a run must remember besides its steps. It is stored as JSON with every step."""

from pydantic import BaseModel

from openevolve_lite.search.steps import Plan


class Tuning(BaseModel):
    program: int
    begun: int
    round: int
    planned: int = 0
    scores: list[float | None] = []


class Island(BaseModel):
    # The leader, then the others by their estimates.
    members: list[int] = []
    # A member's score on the leader's scale, as it was judged when it joined.
    estimates: dict[int, float] = {}
    # Ahead of the leader so far, with rounds still to play.
    challengers: list[int] = []
    # Behind the leader, but better on some cases, and not yet crossed with it.
    prospects: list[int] = []
    iterations: int = 0
    improved_at: int = 0
    tuning: Tuning | None = None
    tuned_at: int = 0
    tuned_shape: int | None = None


class Champion(BaseModel):
    round: int
    program: int


class State(BaseModel):
    islands: list[Island]
    # Steps that are planned and not yet committed, in order.
    pending: list[Plan] = []
    committed: int = 0
    iterations: int = 0
    planned_iterations: int = 0
    # By case: the best score yet, and the program and round that got it.
    records: dict[str, tuple[float, int, int]] = {}
    # The best program at the start of each round.
    champions: list[Champion] = []
    # For patience: the best score that counted as progress, and its iteration.
    milestone: tuple[float, int] | None = None
    tokens: int = 0
    cost: float = 0
