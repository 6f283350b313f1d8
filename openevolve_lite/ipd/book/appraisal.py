"""Turns a planned book into a player, and scores it on seeds that the planning never saw."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.book.cores import Core
from openevolve_lite.ipd.book.planning import Opening
from openevolve_lite.ipd.book.printer import booked_entry
from openevolve_lite.ipd.book.samples import payoff
from openevolve_lite.ipd.book.simulation import Simulation
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import unseen
from openevolve_lite.seeding import derive_seed

FRESH_SEEDS = 10


@dataclass(frozen=True)
class Appraisal:
    """One player's mean payoff per turn."""

    # Against the field, by fresh seed.
    scores: list[float]
    unseen: float


def appraise(core: Core, lines: dict[bytes, str], setup: Setup, seed: int) -> Appraisal:
    entry = booked_entry(core, lines, setup.game.rules)
    player, field = _player(entry, setup), MeanPayoff(setup)
    seeds = [derive_seed(seed, "fresh", at) for at in range(FRESH_SEEDS)]
    return Appraisal(
        [scoring.bare_score(player, field, each) for each in seeds],
        statistics.fmean(unseen.scores(entry, setup)),
    )


def pays(book: Appraisal, core: Appraisal) -> bool:
    """Whether the book gains more than twice the standard error of that gain."""
    gains = np.subtract(book.scores, core.scores)
    return bool(gains.mean() > 2 * gains.std(ddof=1) / len(gains) ** 0.5 + 1e-12)


def require_unchanged_play(entry: Entry, core: Core, setup: Setup) -> None:
    """Behind an empty book, the core must play exactly as the entry does."""
    schedule, bare = MeanPayoff(setup), booked_entry(core, {}, setup.game.rules)
    alone = scoring.play_all(_player(entry, setup), schedule, 0)["configured"]
    try:
        behind = scoring.play_all(_player(bare, setup), schedule, 0)["configured"].outcomes
    except CandidateError:
        behind = None
    if behind is None or not (core.stochastic or np.array_equal(alone.outcomes, behind)):
        raise UsageError(
            f"{entry.name} plays differently as a base class, which a book needs it to be. "
            "If it calls super(Evolvo, self), write super() instead."
        )


def annotated_lines(opening: Opening) -> dict[bytes, str]:
    """Each line that the core would not play by itself, with the opponents that it is for."""
    simulation, book = opening.simulation, opening.book
    own = set() if simulation.core.stochastic else set(opening.before.certain.values())
    names: dict[bytes, dict[str, None]] = defaultdict(dict)
    for line in book.lines - own:
        for at, match in book.matches.items():
            if match.startswith(line[:-1] if line in book.guesses else line):
                names[line][simulation.samples[at].opponent.name] = None
    return {line: f"For {'; '.join(its)}." for line, its in names.items()}


def identity_known(opening: Opening) -> float:
    """The score of a player who is told its opponent's name. A better one may exist.

    Against a random opponent it plays as the core, the book or a table of replies does, whichever
    did best in the planning. That choice is then scored on other seeds.
    """
    planned = opening.simulation
    seed = derive_seed(planned.seed, "identity")
    fresh = Simulation(planned.core, planned.setup, seed, planned.deterministic)
    rules, lucky = planned.rules, list(opening.book.lucky)
    by_name = defaultdict(list)
    for at in lucky:
        by_name[planned.samples[at].opponent.name].append(at)
    before, booked = (fresh.play_book(each.lines, lucky) for each in (opening.before, opening.book))
    total = planned.worth(opening.responses)
    for name, places in by_name.items():
        table = opening.tables[name]
        choices = [
            (opening.before.lucky, before),
            (opening.book.lucky, booked),
            tuple({at: it.samples[at].play(table) for at in places} for it in (planned, fresh)),
        ]
        _, best = max(choices, key=lambda pair: sum(payoff(pair[0][at], rules) for at in places))
        total += fresh.worth({at: best[at] for at in places})
    return total


def _player(entry: Entry, setup: Setup) -> Player:
    return as_player(entry, setup.sandbox, setup.evaluator.timeout)
