"""Finds the best of many players without playing every match.

All players meet a small sample of the opponents. The better ones go on to a larger sample, and the
best of those meet everyone.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import metadata
from statistics import fmean

import numpy as np

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.library import catalogue
from openevolve_lite.ipd.players.player import Player

FINALISTS = 3
# For each heat: how many opponents the players meet, and how many players go on.
HEATS = ((32, 60), (96, 12), (math.inf, FINALISTS))


def best(
    players: Sequence[Player], objective: Objective, scores_of: Callable[[Player], list[float]]
) -> dict[str, list[float]]:
    """The finalist whose scores are the highest, by its name. Empty if they all fail."""
    scores = {}
    for at in finalists(players, objective):
        # A file of the field may fail as a candidate, where it meets other players than it did.
        with suppress(CandidateError, WorkError):
            scores[players[at].name] = scores_of(players[at])
    return dict(sorted(scores.items(), key=lambda each: -fmean(each[1]))[:1])


def finalists(players: Sequence[Player], objective: Objective) -> list[int]:
    """The places of the best few. They are remembered, as a report holds a dozen such races."""

    def race() -> list[int]:
        places = list(range(len(players)))
        for heat, (size, go_on) in enumerate(HEATS):
            if len(places) > go_on:
                sets = [_thinned(each, size) for each in objective.matches(heat).values()]
                places.sort(key=lambda at: -_score(players[at], objective, sets))
                del places[go_on:]
        return places

    versions = metadata.version("openevolve-lite"), generated.VERSION, HEATS
    names = [each.name for each in players], objective.opponents.names
    task = type(objective).__name__, objective.setup.game.model_dump_json()
    return list(catalogue.stored(repr((versions, names, task)), race))


def _score(player: Player, objective: Objective, sets: list[Matches]) -> float:
    try:
        own = objective.own_payoff(player, 0)
        return sum(objective.mark(play(player, each), own).score for each in sets)
    except (CandidateError, WorkError):
        return -math.inf


def _thinned(matches: Matches, size: float) -> Matches:
    """Against opponents evenly spaced by weight, so that no family and no heavy one is left out."""
    if size >= len(matches.opponents):
        return matches
    shares = np.cumsum(matches.opponents.weights) / sum(matches.opponents.weights)
    times = Counter(np.searchsorted(shares, (np.arange(size) + 0.5) / size).tolist())
    sample = matches.against(list(times))
    weighted = Opponents(sample.opponents.players, tuple(times.values()))
    return dataclasses.replace(sample, opponents=weighted)
