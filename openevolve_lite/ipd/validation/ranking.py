"""Ranks a newcomer among the field's players. In every array here, the newcomer is first."""

import numpy as np

from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.validation.findings import Ranked, Standing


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
