"""Finds the best few of many players without playing every match.

All players meet a small sample of the opponents. The better ones go on to a larger sample, and the
best of those meet everyone.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.players.player import Player

FINALISTS = 3
# For each heat: how many opponents the players meet, and how many players go on.
HEATS = ((24, 60), (96, 12), (math.inf, FINALISTS))


def finalists(players: Sequence[Player], objective: Objective) -> list[int]:
    """The places of the best players, the best first. One that fails comes last."""
    places = list(range(len(players)))
    for heat, (opponents, go_on) in enumerate(HEATS):
        if len(places) > go_on:
            judge = dataclasses.replace(objective, others=_sample(objective.opponents, opponents))
            places.sort(key=lambda at: -_score(players[at], judge, heat))
            del places[go_on:]
    return places


def _score(player: Player, objective: Objective, seed: int) -> float:
    try:
        return scoring.bare_score(player, objective, seed)
    except CandidateError:
        return -math.inf


def _sample(opponents: Opponents, size: float) -> Opponents:
    """Evenly spaced by weight, so that no family and no heavy opponent is left out."""
    if size >= len(opponents):
        return opponents
    shares = np.cumsum(opponents.weights) / sum(opponents.weights)
    times = Counter(np.searchsorted(shares, (np.arange(size) + 0.5) / size).tolist())
    return Opponents(opponents.at(times).players, tuple(times.values()))
