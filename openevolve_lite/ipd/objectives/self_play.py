"""Fitness as a Bradley-Terry rating against rivals: a run's seeds and its earlier champions.

The rivals are rated among themselves and then held fixed, so that a candidate's rating rises with
its wins and with nothing else.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.arena.ratings import MEAN_ELO, rate
from openevolve_lite.ipd.arena.results import Tally
from openevolve_lite.ipd.engine.luck import draw_luck, pair_seeds
from openevolve_lite.ipd.engine.match import Lockstep
from openevolve_lite.ipd.game import MIRRORED, Payoffs, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.objectives.result import result_of
from openevolve_lite.ipd.players.player import ENDED, Candidate, Moves, Side
from openevolve_lite.ipd.players.sources import Entry, as_candidate
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

_ELO_PER_LOGIT = 400 / math.log(10)
_MIRROR = np.array([*MIRRORED, ENDED], np.uint8)


def score(candidate: Candidate, setup: Setup, rules: Rules, seed: int) -> EvaluationResult:
    names, games = [rival.name for rival in setup.rivals], setup.game.repetitions
    sides = [_Rival(rival, setup, seat=1) for rival in setup.rivals]
    outcomes = _play(candidate, sides, rules, seed, games)
    leads = _leads(outcomes, rules.payoffs)
    anchors = _ratings(setup, rules)
    won = sum(_credit(each, rules.payoffs) for each in leads) / (len(names) * (games + 1))

    def surplus(elo: float) -> float:
        return float(expit((elo - anchors) / _ELO_PER_LOGIT).mean() - won)

    rating = brentq(surplus, anchors.min() - 4000, anchors.max() + 4000, xtol=1e-9)
    result = result_of(outcomes, fitness.count_outcomes(outcomes), names, leads, rules.payoffs)
    result.metrics = {
        "combined_score": round(rating, 6),
        "win_rate": float((leads > 0).mean()),
        "margin": float(leads.mean()),
    }
    result.artifacts["rivals"] = "\n".join(
        f"{name}, rated {elo:.0f}: we won {sum(each > 0)} and lost {sum(each < 0)} of {games}"
        + (f" (it failed with {side.failure}, and then cooperated)" if side.failure else "")
        for name, elo, each, side in zip(names, anchors, leads, sides, strict=True)
    )
    return result


def _leads(outcomes: Moves, payoffs: Payoffs) -> Scores:
    return fitness.per_turn(fitness.count_outcomes(outcomes), fitness.margins(payoffs))


def _credit(leads: Scores, payoffs: Payoffs) -> float:
    """The wins, with a draw as half of one, and a share of one more game that grows with the lead.

    That share keeps an unbeaten player's rating finite, and ranks those with equal wins.
    """
    widest = abs(fitness.margins(payoffs).temptation) or 1
    return float((1 + np.sign(leads)).sum() / 2 + 0.5 + leads.mean() / widest / 4)


@functools.lru_cache(maxsize=64)
def _ratings(setup: Setup, rules: Rules) -> Scores:
    """The first rival is in every hall of a run, so it is the one that pins the scale."""
    plain, total = setup.model_copy(update={"rivals": ()}), setup.game.repetitions + 1
    tallies = []
    for first, second in itertools.combinations(setup.rivals, 2):
        won = _meeting(first, second, plain, rules)
        tallies.append(Tally(first.name, second.name, won, total - won))
    ratings = rate(tallies, [rival.name for rival in setup.rivals])
    elos: Scores = np.array([ratings[rival.name].elo for rival in setup.rivals])
    return elos + (MEAN_ELO - float(elos[0]))


@functools.lru_cache(maxsize=4096)
def _meeting(first: Entry, second: Entry, setup: Setup, rules: Rules) -> float:
    """The seed depends on the pair alone, so that a new champion costs only its own games."""
    seed = derive_seed("rivals", first.version, second.version) % 2**32
    one, two = _Rival(first, setup, seat=0), _Rival(second, setup, seat=1)
    outcomes = _play(one, [two], rules, seed, setup.game.repetitions)
    return _credit(_leads(outcomes, rules.payoffs)[0], rules.payoffs)


class _Rival:
    """A candidate that cannot fail: from its first fault on, it cooperates.

    A champion may break on moves that it never met before. That must neither stop the run nor count
    against the program that made those moves.
    """

    def __init__(self, entry: Entry, setup: Setup, seat: int) -> None:
        self.name, self._entry, self._setup, self._seat = entry.name, entry, setup, seat
        self.failure: str | None = None
        self._stack = ExitStack()

    def enter(self, rules: Rules, matches: int, seed: int) -> "_Rival":
        self._terms = (rules, matches, seed)
        return self

    def __enter__(self) -> Side:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(CandidateError):
            self._stack.close()

    def first_moves(self) -> Moves:
        return self._attempt(self._start)

    def next_moves(self, outcomes: Moves) -> Moves:
        return self._attempt(lambda: self._side.next_moves(outcomes))

    def _start(self) -> Moves:
        player = as_candidate(self._entry, self._setup.sandbox, self._setup.evaluator.timeout)
        if isinstance(player, Lockstep):
            player = Lockstep(player.player, self._seat)
        self._side = self._stack.enter_context(player.enter(*self._terms))
        return self._side.first_moves()

    def _attempt(self, moves: Callable[[], Moves]) -> Moves:
        if not self.failure:
            try:
                return moves()
            except CandidateError as error:
                self.failure = error.kind
        return np.zeros(self._terms[1], np.uint8)


def _play(
    candidate: Candidate, rivals: Sequence[Candidate], rules: Rules, seed: int, games: int
) -> Moves:
    """Like `play_field`, but with both sides in lockstep: one process a rival, not one a game."""
    seeds = pair_seeds(seed, len(rivals))
    lucks = [luck for each in seeds for luck in draw_luck(rules, each, (False, False), games)]
    lengths = np.array([luck.turns for luck in lucks])
    outcomes = np.zeros((lengths.max(), len(lucks)), np.uint8)
    for match, luck in enumerate(lucks):
        outcomes[: luck.turns, match] = np.frombuffer(luck.flips, np.uint8)
    with ExitStack() as stack:
        ours = stack.enter_context(candidate.enter(rules, len(lucks), derive_seed("ours", seed)))
        theirs = [
            stack.enter_context(rival.enter(rules, games, derive_seed("rival", each)))
            for rival, each in zip(rivals, seeds, strict=True)
        ]
        own, other = ours.first_moves(), [side.first_moves() for side in theirs]
        for turn, row in enumerate(outcomes, 1):
            row ^= own + own + np.concatenate(other)
            if turn < len(outcomes):
                told = np.where(turn < lengths, row, np.uint8(ENDED))
                own = ours.next_moves(told)
                seen = _MIRROR[told].reshape(len(rivals), games)
                other = [side.next_moves(each) for side, each in zip(theirs, seen, strict=True)]
    outcomes[np.arange(len(outcomes))[:, None] >= lengths] = ENDED
    return np.ascontiguousarray(outcomes.T).reshape(len(rivals), games, -1)
