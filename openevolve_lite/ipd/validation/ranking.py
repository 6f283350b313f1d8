"""Ranks a newcomer among the field's players. In every array here, the newcomer is first."""

import numpy as np

from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.validation.findings import Populations, Ranked, Standing


def round_robin_scores(payoffs: Scores, weights: Scores) -> Scores:
    """Each player's `Median_score`, from payoffs by player, opponent and repetition.

    `weights` are by opponent. As in axelrod, a player's match against itself does not count.
    """
    met = weights.sum() - weights
    return np.asarray(np.median((payoffs * weights[:, None]).sum(1) / met[:, None], axis=1))


def standings(names: list[str], scores: Scores) -> tuple[int, list[Standing]]:
    """The newcomer's rank, and all players from the best to the worst."""
    # Rounded, so that the order of a sum cannot break a tie. A tie goes to the earlier player.
    order = np.argsort(-scores.round(12), kind="stable").tolist()
    return order.index(0) + 1, [Standing(name=names[at], score=scores[at]) for at in order]


def ranked(title: str, names: list[str], scores: Scores) -> Ranked:
    rank, table = standings(names, scores)
    return Ranked(name=title, rank=rank, score=scores[0], rival=table[1 if rank == 1 else 0])


def populations(
    names: list[str], payoffs: Scores, own: Scores, weights: Scores, size: int
) -> Populations:
    """`own` is each player's payoff against its own kind.

    Every player is measured over the field alone, as `objective: invade` and `resist` would do.
    """
    mean = payoffs.mean(-1) + np.diag(own)
    # By mutant and resident. A row at a time, since the formula has an axis as long as `size`.
    fixes = np.array(
        [moran.fixation(own[at], mean[at], mean[:, at], own, size) for at in range(len(own))]
    )
    return Populations(
        size=size,
        invader=ranked("invader", names, np.average(fixes[:, 1:], 1, weights[1:])),
        resister=ranked("resister", names, 1 - np.average(fixes[1:], 0, weights[1:])),
    )
