"""axelrod's summary of one player, as pure functions of its outcomes."""

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.game import MIRRORED, OUTCOMES, Payoffs
from openevolve_lite.ipd.players.player import Moves

Counts = NDArray[np.integer]
Scores = NDArray[np.float64]


def count_outcomes(outcomes: Moves, kinds: int = 4) -> Counts:
    """Replaces the last axis, the turns, by the number of turns with each outcome."""
    return np.stack([(outcomes == kind).sum(-1, dtype=np.int32) for kind in range(kinds)], -1)


def per_turn(counts: Counts, payoffs: Payoffs) -> Scores:
    """Replaces the last axis, the four counts, by the mean payoff per turn."""
    scores: Scores = (counts * np.array(payoffs.by_outcome, float)).sum(-1) / counts.sum(-1)
    return scores


def margins(payoffs: Payoffs) -> Payoffs:
    """The payoffs of a player who counts only its lead over the other."""
    lead = payoffs.temptation - payoffs.sucker
    return Payoffs(reward=0, sucker=-lead, temptation=lead, punishment=0)


def median_score(scores: Scores, weights: Scores) -> Scores:
    """`Median_score`: the weighted mean over opponents, and of that the median over repetitions.

    The last two axes of `scores` are the opponent and the repetition.
    """
    means = (scores * weights[:, None]).sum(-2) / weights.sum()
    return np.asarray(np.median(means, axis=-1))


def shares(counts: Counts) -> Scores:
    """For each opponent, the share of turns with each outcome."""
    totals = counts.sum(1)
    result: Scores = totals / totals.sum(-1, keepdims=True)
    return result


def summary(outcomes: Moves, counts: Counts, payoffs: Payoffs) -> dict[str, float]:
    """The columns of axelrod's summary besides the score. Every opponent counts once."""
    points = np.array(payoffs.by_outcome, float)
    margins = (counts * (points - points[list(MIRRORED)])).sum(-1)
    rates = {
        "Cooperation_rating": counts[..., :2].sum() / counts.sum(),
        "Wins": np.median((margins > 0).sum(0)),
    }
    for name, share in zip(OUTCOMES, shares(counts).mean(0), strict=True):
        rates[f"{name}_rate"] = share
    # Each outcome with the candidate's next move, as 0 to 7. Past a match's end it is 8 or more.
    moves = outcomes[..., 1:] >> 1
    steps = (outcomes[..., :-1] * 2 + moves + 8 * (moves >> 1)).reshape(len(outcomes), -1)
    answers = count_outcomes(steps, 8).reshape(-1, 4, 2)
    for index, name in enumerate(OUTCOMES):
        # axelrod averages only over the opponents against which it happened at all.
        seen = answers[answers[:, index, 0] > 0, index]
        rates[f"{name}_to_C_rate"] = (seen[:, 0] / seen.sum(1)).mean() if len(seen) else 0
    return {name: float(rate) for name, rate in rates.items()}
