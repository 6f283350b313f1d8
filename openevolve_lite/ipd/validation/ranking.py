"""Ranks a newcomer among the field's players. In every array here, the newcomer is first."""

import numpy as np

from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation.findings import Populations, Ranked, Standing

# Under noise, one match against itself varies by up to a point a turn.
OWN_MATCHES = 100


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


def in_populations(name: str, own: float, payoffs: Scores, setup: Setup) -> Populations:
    """By the scores of `objective: invade` and `resist`. `own` is its payoff against itself.

    Each of the field's players meets the whole field, its own kind included, as a candidate would.
    """
    field, game = field_of(setup), setup.game
    among = np.append(own, moran.own_payoffs(field.players, game.rules))
    mean, process = payoffs.mean(-1) + np.diag(among), (game.population, game.selection_intensity)
    # By mutant and resident. A row at a time, as the formula has an axis for the population.
    fixes = np.array(
        [moran.fixation(it, mean[at], mean[:, at], among, *process) for at, it in enumerate(among)]
    )
    names, shares = [name, *field.names], np.array([0, *field.weights]) / sum(field.weights)
    return Populations(
        size=game.population,
        invader=ranked("invader", names, fixes @ shares),
        resister=ranked("resister", names, 1 - shares @ fixes),
    )
