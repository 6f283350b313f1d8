"""Plans a whole book: hands branches to the workers, and keeps what comes back better.

Work is counted in turns. Assignments are made a fixed number ahead and taken in order. So a seed
and an amount of work give the same book on any machine and any number of workers.
"""

import math
import random
import time
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.book.improving import Search, room
from openevolve_lite.ipd.book.lines import (
    TIE,
    Lines,
    below,
    best_of_both,
    drawn_history,
    moves_from,
    own_moves,
    total,
)
from openevolve_lite.ipd.book.samples import Samples, samples_of
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_rng
from openevolve_lite.workers import Pool

_AHEAD = 4
# The shares of the work that go into best responses, at most, and into attempts from the start.
_STUDY, _ATTEMPTS = 0.06, 0.5
# For each of its opponents, the work of an attempt, and of the two kinds of assignment.
_ATTEMPT, _AFRESH, _MENDING = 2_000_000, 250_000, 100_000


@dataclass
class Allowance:
    """Limits on the work, in turns, and on the time. One of them may be infinite."""

    turns: float
    seconds: float
    used: int = 0
    # By `time.time`, since an assignment may run on another machine.
    began: float = field(default_factory=time.time)

    @property
    def deadline(self) -> float:
        return self.began + self.seconds

    @property
    def spent(self) -> float:
        """From 0 to 1. The clock counts only where the work is not limited, or at its end."""
        by_clock = min(1, (time.time() - self.began) / self.seconds)
        return (
            by_clock if self.turns == math.inf or by_clock == 1 else min(1, self.used / self.turns)
        )


class BookTask(NamedTuple):
    """What a book is planned for. It can travel to a worker."""

    core: Entry
    setup: Setup
    seed: int


class Assignment(NamedTuple):
    """One piece of work on the lines that share their first `turn` turns."""

    turn: int
    certain: Lines
    lucky: Lines
    responses: Lines
    # Begin with the other move, even if that loses at first, instead of mending the lines.
    afresh: bool
    work: float
    seed: int
    deadline: float


class Opening(NamedTuple):
    """What planning found."""

    # Each line, with the names of the opponents that it is for.
    book: dict[bytes, list[str]]
    # By name, the best moves found against each deterministic opponent.
    responses: dict[str, bytes]


def plan_book(
    subject: BookTask, budget: Allowance, pool: Pool, advance: Callable[[], None]
) -> Opening:
    """`advance` is called whenever more of the budget is spent."""
    samples, rng = samples_of(*subject), derive_rng(subject.seed, "book")
    if not len(samples.certain):
        return Opening({}, {})
    responses = samples.first_lines()
    own_lines = [line.outcomes for line in responses.values()]
    start, unstudied = responses | samples.with_book(own_lines, samples.lucky)[0], list(responses)

    def assigned(book: Lines) -> Assignment:
        if not unstudied:
            return _assignment(samples, book, responses, budget, rng)
        at, work = unstudied.pop(), min(_STUDY * budget.turns / len(responses), _ATTEMPT / 4)
        own = {at: start[at]}
        return Assignment(0, own, {}, own, False, work, rng.getrandbits(32), budget.deadline)

    def worked_on(book: Lines, work: float) -> Lines:
        book, end = dict(book), min(budget.used + work, budget.turns)
        waiting: deque[tuple[Assignment, Future[tuple[Lines, int]]]] = deque()
        while True:
            promised = budget.used + sum(each.work for each, _ in waiting)
            if len(waiting) < _AHEAD and promised < end and budget.spent < 1:
                assignment = assigned(book)
                waiting.append((assignment, pool.submit(_carry_out, subject, assignment)))
                continue
            if not waiting:
                return book
            assignment, done = waiting.popleft()
            new, used = done.result()
            budget.used += used
            history = next(iter(new.values())).outcomes[: assignment.turn]
            book |= best_of_both(below(history, book), new)
            for at in assignment.certain:
                responses[at] = max(responses[at], new[at], key=lambda line: line.worth)
            advance()

    # A book's first probes are hard to change later, so the best of several attempts goes on.
    best, attempt = start, _ATTEMPT * len(responses)
    while budget.spent < _ATTEMPTS:
        best = max(best, worked_on(start, attempt), key=total)
    book, names = worked_on(best, math.inf), defaultdict(list)
    for at in responses:
        names[book[at].outcomes[: samples.kept_turns]].append(samples.name(at))
    moves = {samples.name(at): own_moves(line.outcomes) for at, line in responses.items()}
    return Opening(dict(names), moves)


def _assignment(
    samples: Samples, book: Lines, responses: Lines, budget: Allowance, rng: random.Random
) -> Assignment:
    """A bold one tends to take a large group, and to begin it afresh."""
    certain, is_bold = {at: book[at] for at in responses}, rng.random() < 0.6
    gaps = room(samples, certain, responses)
    history = drawn_history(certain, 0, gaps, -0.25 if is_bold else -1.0, rng)
    branch = below(history, book)
    certain = {at: branch.pop(at) for at in responses if at in branch}
    afresh = len(certain) > 1 and rng.random() < (0.7 if is_bold else 0.3)
    work = min(len(certain) * (_AFRESH if afresh else _MENDING) + 2 * _MENDING, budget.turns / 20)
    known = {at: responses[at] for at in certain}
    seed = rng.getrandbits(32)
    return Assignment(len(history), certain, branch, known, afresh, work, seed, budget.deadline)


def _carry_out(subject: BookTask, assignment: Assignment) -> tuple[Lines, int]:
    """Other lines for the branch, with what the core then earns against its random opponents."""
    turn, certain, lucky, responses, afresh, work, seed, deadline = assignment
    samples = samples_of(*subject)
    search = Search(samples, responses, certain, seed, deadline)
    new = (search.rival if afresh else search.improved)(certain, turn, work)
    if total(new) <= total(certain) + TIE:
        return certain | lucky, search.work
    old_book, book = (sorted(it.outcomes for it in each.values()) for each in (certain, new))
    changed = [
        at
        for at, (match, _) in lucky.items()
        if moves_from(book, match) != moves_from(old_book, match)
    ]
    replayed, cost = samples.with_book(book, np.array(changed, np.int64))
    return new | lucky | replayed, search.work + cost
