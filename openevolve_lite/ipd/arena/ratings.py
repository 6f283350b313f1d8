"""Bradley-Terry ratings on the Elo scale, as pure functions of tallies."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.results import Tally

MEAN_ELO = 1500
MAX_PLAYERS = 2000
_ELO_PER_LOGIT = 400 / math.log(10)
_Z_95 = 1.96

_Array = NDArray[np.float64]


@dataclass(frozen=True)
class Rating:
    elo: float
    # Half the 95% interval, relative to the group's mean. None if no game was won or lost.
    interval: float | None
    # Players linked by wins and losses, from 1 for the largest. Ratings compare only within one.
    group: int


def rate(tallies: Sequence[Tally], players: Iterable[str] = ()) -> dict[str, Rating]:
    """Rate everyone in the tallies, and any further `players`. Draws are left out."""
    names = sorted({*players, *(name for tally in tallies for name in (tally.a, tally.b))})
    if len(names) > MAX_PLAYERS:
        raise UsageError(f"Cannot rate {len(names):,} players: the limit is {MAX_PLAYERS:,}.")
    index = {name: number for number, name in enumerate(names)}
    wins = np.zeros((len(names), len(names)))
    for tally in tallies:
        wins[index[tally.a], index[tally.b]] += tally.wins_a
        wins[index[tally.b], index[tally.a]] += tally.wins_b
    np.fill_diagonal(wins, 0)

    count, labels = connected_components(wins > 0, connection="weak")
    groups = sorted(
        (np.flatnonzero(labels == label) for label in range(count)), key=len, reverse=True
    )
    ratings = {}
    for group, members in enumerate(groups, 1):
        strengths, errors = _fit(_bounded(wins[np.ix_(members, members)]))
        for member, strength, error in zip(members, strengths, errors, strict=True):
            interval = float(_Z_95 * _ELO_PER_LOGIT * error) if len(members) > 1 else None
            elo = float(MEAN_ELO + _ELO_PER_LOGIT * strength)
            ratings[names[member]] = Rating(elo, interval, group)
    return ratings


def win_chance(player: Rating, opponent: Rating) -> float:
    """Even between groups, where nothing is known."""
    gap = player.elo - opponent.elo if player.group == opponent.group else 0
    return float(expit(gap / _ELO_PER_LOGIT))


def _bounded(wins: _Array) -> _Array:
    """Where one set of players has never lost to another, lend the losers part of a win.

    Without it their gap has no finite estimate. No set lends or borrows over half a win in all,
    which keeps an unbeaten player above those it beat. Records that need no help are left exact.
    """
    _, tier = connected_components(wins > 0, connection="strong")
    one_sided: _Array = wins * (tier[:, None] != tier)
    won = np.bincount(tier, one_sided.sum(axis=1))[tier]
    lost = np.bincount(tier, one_sided.sum(axis=0))[tier]
    share: _Array = one_sided / np.maximum(won[:, None], lost).clip(1)
    return wins + share.T / 2


def _fit(wins: _Array) -> tuple[_Array, _Array]:
    """Log-strengths with mean zero, by Newton's method, and their standard errors."""
    size = len(wins)

    def loss(strengths: _Array) -> float:
        return float((wins * np.logaddexp(0, strengths - strengths[:, None])).sum())

    strengths: _Array = np.zeros(size)
    for _ in range(200):
        chance = expit(strengths[:, None] - strengths)
        upsets = wins * chance.T
        gradient = (upsets - upsets.T).sum(axis=1)
        weights = (wins + wins.T) * chance * chance.T
        # Adding a constant pins the mean, which the likelihood leaves free.
        information = np.diag(weights.sum(axis=1)) - weights + 1 / size
        step = np.linalg.solve(information, gradient)
        before = loss(strengths)
        while np.abs(step).max() > 1e-9 and loss(strengths + step) > before * (1 + 1e-12):
            step /= 2
        strengths = strengths + step
        if np.abs(step).max() <= 1e-9:
            break
    variances = np.diag(np.linalg.inv(information)) - 1 / size
    return strengths - strengths.mean(), np.sqrt(variances.clip(0))
