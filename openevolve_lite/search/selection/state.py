"""All that a run remembers besides its steps. Only the planner changes it; the store saves it."""

from pydantic import BaseModel

from openevolve_lite.search.steps import Plan


class Island(BaseModel):
    # The leader, then the others by their estimates.
    members: list[int] = []
    # Each member's estimated score. It moves with the leader's mean, so that the two compare.
    estimates: dict[int, float] = {}
    # Ahead of the leader so far, with trials still to play.
    challengers: list[int] = []
    iterations: int = 0
    improved_at: int = 0
    # Its iteration at its latest tuning, and a digest of that program without its numbers.
    tuned_at: int = 0
    tuned_shape: int | None = None


class Champion(BaseModel):
    # The trial at whose start it was the best. Scripts read it under this name.
    round: int
    program: int


class State(BaseModel):
    islands: list[Island]
    # The plans whose outcomes have not been told yet, in order.
    pending: list[Plan] = []
    # The number of the newest plan, and the id of the newest step.
    planned: int = 0
    committed: int = 0
    iterations: int = 0
    planned_iterations: int = 0
    # By case: the best score yet, and the program and trial that got it.
    records: dict[str, tuple[float, int, int]] = {}
    champions: list[Champion] = []
    # For patience: the best score that counted as progress, and its iteration.
    milestone: tuple[float, int] | None = None
    # What a line of code must add to the score for the longer of two programs to lead.
    line_price: float = 0
    # Whether a lead must also hold without the trial that gave the most of it. That is so in a
    # model's run, since the model sees one trial's matches and can fit them.
    wary: bool = False
    # The newest trial, and the iteration at which it was opened.
    newest_trial: int = 0
    opened_at: int = 0
    # What the scores rest on; see `running/rescoring.py`. Those on trials before `first_trial` had
    # another basis, and `rescored_at` is the last step of scoring the population again.
    basis: dict[str, str] = {}
    first_trial: int = 0
    rescored_at: int = 0
