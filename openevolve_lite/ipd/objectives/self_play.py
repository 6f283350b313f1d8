"""Self-play: a Bradley-Terry rating against rivals, a run's initial programs and champions.

The rivals are rated among themselves and then held fixed, so that a candidate's rating rises with
its wins and with nothing else.
"""

import functools
import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import Matches, Opponents, Played, play
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.objectives.objective import Marks, Objective, Worth
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.objectives.rivals import Rival
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

_ELO_PER_LOGIT = 400 / math.log(10)
# No rating lies further than this from every rival's.
_WIDEST_GAP = 4000


@dataclass(frozen=True)
class SelfPlay(Objective):
    # The objective that the config names. Its conditions still apply.
    replaced: Objective = field(kw_only=True)

    score_name = "Elo rating"
    case_name = "lead per turn"
    fixed_scale = False

    @property
    def opponents(self) -> Opponents:
        return Opponents.equal([Rival(each, self.setup) for each in self.setup.rivals])

    @property
    def stride(self) -> float:
        return 1000

    @property
    def conditions(self) -> dict[str, Rules]:
        if not self.setup.rivals:
            raise UsageError("Self-play needs rivals, which only a search has.")
        return self.replaced.conditions

    def worth(self, matches: Matches) -> Worth:
        """By the slope of the rating between equals, which is 4 logits for a share of 1."""
        payoffs, repetitions = matches.rules.payoffs, self.setup.game.repetitions

        def credit(counts: Counts) -> Scores:
            leads = _leads(counts, payoffs)[:, None].repeat(repetitions, 1)
            return _credit(leads, payoffs) / (repetitions + 1)

        return lambda chosen, counts, own: 4 * _ELO_PER_LOGIT * credit(counts)

    def mark(self, played: Played, own: float) -> Marks:
        rules = played.matches.rules
        leads = played.by_opponent(_leads(played.counts, rules.payoffs))
        won = _credit(leads, rules.payoffs).mean() / (played.matches.repetitions + 1)
        return Marks(_rating(won, _rivals_ratings(self.setup, rules)), leads.mean(-1))

    def goal(self) -> str:
        return (
            "The score is a Bradley-Terry rating on the Elo scale, from matches with the initial "
            "programs and the earlier champions of this search, each a case. A match is won by "
            "getting more points than the other player; a draw is half a win. A case's score is "
            "our points per turn minus the rival's."
        )

    def caption(self) -> str:
        return "Elo rating against the initial programs and the latest champions"

    def against(self, others: Opponents) -> Objective:
        """Only rivals have ratings, so other opponents give the payoff per turn."""
        return MeanPayoff(self.setup.without_rivals, others)

    def annotate(self, result: EvaluationResult, played: Played) -> None:
        rules = played.matches.rules
        rivals = [each for each in played.matches.opponents.players if isinstance(each, Rival)]
        leads = played.by_opponent(_leads(played.counts, rules.payoffs))
        ratings = _rivals_ratings(self.setup, rules)
        result.metrics |= {"win_rate": float((leads > 0).mean()), "margin": float(leads.mean())}
        result.artifacts["rivals"] = "\n".join(
            f"{rival.name}, rated {elo:.0f}: "
            f"we won {sum(each > 0)} and lost {sum(each < 0)} of {len(each)}"
            + (f" (it failed with {rival.failure}, and then cooperated)" if rival.failure else "")
            for rival, elo, each in zip(rivals, ratings, leads, strict=True)
        )


def _leads(counts: Counts, payoffs: Payoffs) -> Scores:
    """Our points per turn minus the rival's."""
    return fitness.per_turn(counts, fitness.margins(payoffs))


def _credit(leads: Scores, payoffs: Payoffs) -> Scores:
    """The wins along the last axis, with a draw as half of one, plus a share of one more match.

    That share grows with the lead. It keeps an unbeaten player's rating finite, and ranks those
    with equal wins.
    """
    widest = abs(fitness.margins(payoffs).temptation) or 1
    return np.asarray((1 + np.sign(leads)).sum(-1) / 2 + 0.5 + leads.mean(-1) / widest / 4)


def _rating(won: float, rivals: Scores) -> float:
    """The rating that is expected to win this share of its matches against rivals so rated."""
    # SciPy is slow to import, and every config loads this module.
    from scipy.optimize import brentq

    def surplus(elo: float) -> float:
        return float((1 / (1 + np.exp((rivals - elo) / _ELO_PER_LOGIT))).mean() - won)

    bounds = (rivals.min() - _WIDEST_GAP, rivals.max() + _WIDEST_GAP)
    return round(float(brentq(surplus, *bounds, xtol=1e-9)), 6)


@functools.lru_cache(maxsize=64)
def _rivals_ratings(setup: Setup, rules: Rules) -> Scores:
    """From a round robin of the rivals. The first is in every trial, and pins the scale."""
    from openevolve_lite.ipd.arena.ratings import MEAN_ELO, rate
    from openevolve_lite.ipd.arena.results import Tally

    total = setup.game.repetitions + 1
    tallies = []
    for first, second in itertools.combinations(setup.rivals, 2):
        won = _meeting(first, second, setup.without_rivals, rules)
        tallies.append(Tally(first.name, second.name, won, total - won))
    ratings = rate(tallies, [rival.name for rival in setup.rivals])
    elos: Scores = np.array([ratings[rival.name].elo for rival in setup.rivals])
    return elos + (MEAN_ELO - float(elos[0]))


@functools.lru_cache(maxsize=4096)
def _meeting(first: Entry, second: Entry, setup: Setup, rules: Rules) -> float:
    """The first rival's credit against the second.

    The seed depends on the pair alone, so that a new champion costs only its own matches.
    """
    seed = derive_seed("rivals", first.version, second.version)
    other = Opponents.equal([Rival(second, setup)])
    played = play(Rival(first, setup), Matches.of(other, rules, seed, setup.game.repetitions))
    return float(_credit(_leads(played.counts, rules.payoffs), rules.payoffs))
