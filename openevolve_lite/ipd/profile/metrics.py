"""The eight metrics, as pure functions of a history."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import pvariance

from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.profile.games import OPPONENTS, Design, Game, History

LABELS = {
    "cooperation": "Cooperation",
    "niceness": "Niceness",
    "retaliation": "Retaliation",
    "forgiveness": "Forgiveness",
    "exploitability": "Exploitability",
    "consistency": "Consistency",
    "lag_one_agreement": "Lag-one agreement",
    "payoff": "Payoff",
}

# A game's contribution to a metric: what it counted, and out of how many.
_Share = tuple[float, int]


@dataclass(frozen=True)
class Estimate:
    """`value` is `count / out_of`, with its 95% interval; None where they are undefined."""

    value: float | None
    low: float | None
    high: float | None
    count: float
    out_of: int


def measure(history: History) -> dict[str, Estimate]:
    strata = [games for name in OPPONENTS if (games := history.against(name).games)]
    shares = [[_shares(game, history.design) for game in games] for games in strata]
    payoffs = history.design.payoffs.by_outcome
    estimates = {}
    for metric in LABELS:
        if metric == "consistency":
            pairs = [_agreements(games) for games in strata if games[0].opponent != "Random"]
            estimates[metric] = _estimate(pairs, 0, 1, games_per_case=2)
        else:
            bounds = (min(payoffs), max(payoffs)) if metric == "payoff" else (0, 1)
            estimates[metric] = _estimate([[t[metric] for t in each] for each in shares], *bounds)
    return estimates


def _shares(game: Game, design: Design) -> dict[str, _Share]:
    other = [each.opponent_move for each in game.rounds]
    moves = [(t, each.move) for t, each in enumerate(game.rounds) if each.readable]
    provoked_at = other.index(DEFECT) if DEFECT in other else len(other)
    unprovoked = [move for t, move in moves if t <= provoked_at]
    exposed = moves if game.opponent in ("All Defect", "Detective") else []
    amends = [DEFECT, COOPERATE]
    return {
        "cooperation": _share(move == COOPERATE for _, move in moves),
        "niceness": _share([DEFECT not in unprovoked] if unprovoked else []),
        "retaliation": _share(move == DEFECT for t, move in moves if t and other[t - 1] == DEFECT),
        "forgiveness": _share(
            move == COOPERATE for t, move in moves if t > 1 and other[t - 2 : t] == amends
        ),
        "exploitability": _share((move, other[t]) == (COOPERATE, DEFECT) for t, move in exposed),
        "lag_one_agreement": _share(move == other[t - 1] for t, move in moves if t),
        "payoff": _share(design.payoff(move, other[t]) for t, move in moves),
    }


def _share(cases: Iterable[float]) -> _Share:
    values = list(cases)
    return math.fsum(values), len(values)


def _agreements(games: Sequence[Game]) -> list[_Share]:
    """For each game, how its moves compare with those of all the other games."""
    equal, compared = [0] * len(games), [0] * len(games)
    for rounds in zip(*(game.rounds for game in games), strict=True):
        moves = [each.move for each in rounds if each.readable]
        counts = moves.count(COOPERATE), moves.count(DEFECT)
        for index, each in enumerate(rounds):
            if each.readable:
                equal[index] += counts[each.move] - 1
                compared[index] += len(moves) - 1
    return list(zip(equal, compared, strict=True))


def _estimate(
    strata: list[list[_Share]], lowest: float, highest: float, games_per_case: int = 1
) -> Estimate:
    """A ratio with its stratified jackknife interval.

    The rounds of a game depend on each other, so the game is the unit. The opponents are fixed,
    so games are compared only with others against the same opponent.
    """
    sums = [
        (math.fsum(c for c, _ in each) / games_per_case, sum(n for _, n in each) // games_per_case)
        for each in strata
    ]
    count, out_of = math.fsum(c for c, _ in sums), sum(n for _, n in sums)
    count = int(count) if count.is_integer() else count
    if not out_of:
        return Estimate(None, None, None, count, out_of)
    value = count / out_of
    games = len(strata[0])
    if games <= games_per_case or out_of == max(n for each in strata for _, n in each):
        return Estimate(value, None, None, count, out_of)
    weight = games / (games - games_per_case)
    variances = []
    for shares, (own_count, own_out_of) in zip(strata, sums, strict=True):
        without_one = [
            (count - own_count + weight * (own_count - c))
            / (out_of - own_out_of + weight * (own_out_of - n))
            for c, n in shares
        ]
        variances.append((games - 1) * pvariance(without_one))
    margin = _margin(variances, games - 1)
    low, high = float(max(lowest, value - margin)), float(min(highest, value + margin))
    return Estimate(value, low, high, count, out_of)


def _margin(variances: list[float], freedom_each: int) -> float:
    """Student's t, with Satterthwaite's degrees of freedom."""
    from scipy.special import stdtrit

    total = math.fsum(variances)
    if not total:
        return 0
    freedom = freedom_each / math.fsum((variance / total) ** 2 for variance in variances)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(total)
