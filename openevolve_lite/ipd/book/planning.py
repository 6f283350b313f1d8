"""Plans a whole book: hands branches to the workers, and keeps what comes back better.

Assignments are made a fixed number ahead and taken in order. So a seed and a number of matches give
the same book on any number of workers.
"""

import math
import random
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from openevolve_lite.ipd.book import branches, improving, responses
from openevolve_lite.ipd.book.branches import Branch, Matches
from openevolve_lite.ipd.book.cores import Core
from openevolve_lite.ipd.book.improving import Assignment
from openevolve_lite.ipd.book.samples import payoff, samples_of
from openevolve_lite.ipd.book.scripts import Script, memory_one
from openevolve_lite.ipd.book.simulation import Simulation
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_rng
from openevolve_lite.workers import Pool

_AHEAD = 8
# The matches for one opponent's best response, and the most that all may take of the budget.
_RESPONSE_MATCHES = 300
_RESPONSE_SHARE = 0.1
_SMALLEST_ASSIGNMENT = 400
TIT_FOR_TAT = Script(b"", memory_one(0b1010))


class Budget:
    """How much work is left, in simulated matches and in time. Either may be infinite."""

    def __init__(self, matches: float, seconds: float) -> None:
        self.matches, self._seconds = matches, seconds
        self._began = time.monotonic()
        self.played = 0

    @property
    def seconds_left(self) -> float:
        return self._began + self._seconds - time.monotonic()

    @property
    def spent(self) -> float:
        """From 0 to 1. The clock counts only where the matches are not limited, or at its end."""
        by_clock = min(1, (time.monotonic() - self._began) / self._seconds)
        if self.matches == math.inf or by_clock == 1:
            return by_clock
        return min(1, self.played / self.matches)


@dataclass(frozen=True)
class Opening:
    """What planning found."""

    simulation: Simulation
    # The core's own matches, and the book.
    before: Branch
    book: Branch
    # The best match found against each deterministic opponent, and by name the best table of
    # replies against each other one.
    responses: Matches
    tables: dict[str, Script]


def plan_book(
    core: Core, setup: Setup, seed: int, budget: Budget, pool: Pool, advance: Callable[[], None]
) -> Opening:
    """`advance` is called whenever more of the budget is spent."""
    best, tables = _study_opponents(setup, seed, budget, pool, advance)
    simulation = Simulation(core, setup, seed, frozenset(best))
    before = book = pool.submit(_core_alone, simulation).result()
    known = {at: best[simulation.samples[at].opponent.name] for at in book.certain}
    rng, tries = derive_rng(seed, "book"), Counter[bytes]()
    waiting: deque[tuple[Assignment, Future[tuple[Branch, int]]]] = deque()
    while True:
        while len(waiting) < _AHEAD and _can_afford(budget, [each for each, _ in waiting]):
            assignment = _assignment(simulation, book, known, tries, budget, rng)
            tries.update(assignment.branch.certain.values())
            waiting.append((assignment, pool.submit(improving.improve, simulation, assignment)))
        if not waiting:
            return Opening(simulation, before, book, known, tables)
        new, played = waiting.popleft()[1].result()
        budget.played += played
        old = book.below(new.history)
        # An earlier assignment may have led the book past this history, or improved on it.
        if old.matches.keys() == new.matches.keys() and improving.gain(simulation, old, new) > 0:
            book = book.with_branch(new)
        for at, match in new.certain.items():
            known[at] = max(known[at], match, key=lambda each: payoff(each, simulation.rules))
        advance()


def _can_afford(budget: Budget, under_way: list[Assignment]) -> bool:
    promised = budget.played + sum(each.matches for each in under_way)
    return promised < budget.matches and budget.seconds_left > 0


def _assignment(
    simulation: Simulation,
    book: Branch,
    known: Matches,
    tries: Counter[bytes],
    budget: Budget,
    rng: random.Random,
) -> Assignment:
    """`tries` counts the assignments that each line has been part of. New lines come first.

    Large groups are begun afresh early on, since that throws away the work within them.
    """
    early = 0.05 < budget.spent < 0.6
    if book.certain and rng.random() < 0.95:
        room = improving.room(simulation, book.certain, known)
        room = {at: room[at] / (1 + tries[line] / 4) for at, line in book.certain.items()}
        history = branches.drawn_history(book.certain, 0, room, -0.8 if early else -1.1, rng)
    else:
        match = rng.choice(list(book.matches.values()))
        history = match[: rng.randint(0, min(3, len(match) - 1))]
    branch = book.below(history)
    size = len(branch.certain)
    afresh = size > 1 and rng.random() < (0.7 if early else 0.3)
    matches = max(_SMALLEST_ASSIGNMENT, size * (250 if afresh else 40))
    return Assignment(
        branch,
        {at: known[at] for at in branch.certain},
        int(min(matches, budget.matches / 20 + 1)),
        afresh,
        rng.getrandbits(32),
        time.time() + budget.seconds_left,
    )


def _study_opponents(
    setup: Setup, seed: int, budget: Budget, pool: Pool, advance: Callable[[], None]
) -> tuple[dict[str, bytes], dict[str, Script]]:
    """By name: the best match against each deterministic opponent, and table against the rest."""
    names = field_of(setup).part(held_out=False).names
    matches = int(min(_RESPONSE_MATCHES, _RESPONSE_SHARE * budget.matches / len(names)))
    deadline = time.time() + 2 * _RESPONSE_SHARE * budget.seconds_left
    studies = [pool.submit(_study, setup, seed, at, matches, deadline) for at in range(len(names))]
    best, tables = {}, {}
    for name, study in zip(names, studies, strict=True):
        found = study.result()
        if isinstance(found, Script):
            tables[name] = found
        else:
            best[name] = found
        budget.played += matches
        advance()
    return best, tables


def _study(setup: Setup, seed: int, place: int, matches: int, deadline: float) -> bytes | Script:
    opponent = field_of(setup).part(held_out=False).players[place]
    samples = samples_of(opponent, setup.game.rules, seed)
    rng, hurried = derive_rng(seed, "response", opponent.name), time.time() > deadline
    if responses.seems_deterministic(samples[: 2 if hurried else 4], rng):
        start = samples[0].play(TIT_FOR_TAT)
        return responses.best_response(samples[0], start, 0 if hurried else matches, rng)
    return TIT_FOR_TAT if hurried else responses.best_table(samples[:4])


def _core_alone(simulation: Simulation) -> Branch:
    """The book that plays as the core does."""
    names = [each.opponent.name for each in simulation.samples]
    certain = [at for at, name in enumerate(names) if name in simulation.deterministic]
    matches = simulation.play_book((), certain)
    if not branches.is_consistent(matches):
        # A core that draws random numbers has no one line, so the book begins from a plain one.
        matches = {at: simulation.samples[at].play(TIT_FOR_TAT) for at in certain}
    lucky = [at for at in range(len(names)) if at not in matches]
    return Branch(b"", matches, simulation.play_book(set(matches.values()), lucky))
