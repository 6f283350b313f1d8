"""Ashlock's fingerprint: a strategy's payoff against a square of probes.

The probe at (x, y) is Tit For Tat with lapses. Where that would defect, it cooperates with chance
x, and where that would cooperate, it defects with chance y. For x + y >= 1 this is the same player
as Ashlock's dual probe, so the quantity is the one that `axelrod.AshlockFingerprint` estimates.

A strategy sees only its opponent's moves, and nearby probes might have made the very same ones.
So each match counts for every probe, by how likely that probe is to have played it (multiple
importance sampling). One match a probe then tells more than ten that count only for their own.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax, xlogy

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.engine.chance import random
from openevolve_lite.ipd.engine.kernel import Seat, kernel
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.player import Player

Floats = NDArray[np.float64]


class Lapses(NamedTuple):
    x: float
    y: float


@kernel
def _probe(me: Seat, table: Lapses) -> int:
    return random(me) >= table.x if me.theirs else random(me) < table.y


def fingerprint(
    player: Player, rules: Rules, points: int, repetitions: int, seed: int = 0
) -> Floats:
    """Payoff per turn, by y and then x, each from 0 to 1 in so many `points`.

    The rules must have a fixed length, and their noise is not applied. Raises CandidateError.
    """
    assert rules.turns
    chances = np.linspace(0, 1, points)
    probes = [CompiledPlayer("Probe", _probe(Lapses(x, y)), True) for y in chances for x in chances]
    quiet = rules.model_copy(update={"noise": 0.0, "prob_end": None})
    matches = Matches.of(Opponents.equal(probes), quiet, seed, repetitions)
    outcomes = play(player, matches.under(rules)).outcomes

    probe_defects = outcomes & 1 == 1
    provoked = np.pad(outcomes[:, :-1] >> 1 == 1, ((0, 0), (1, 0)))
    by_x = _shares(chances, provoked & ~probe_defects, provoked & probe_defects)
    by_y = _shares(chances, ~provoked & probe_defects, ~provoked & ~probe_defects)
    payoffs = np.array(rules.payoffs.by_outcome, float).take(outcomes).mean(-1)
    means: Floats = (by_y.T * payoffs) @ by_x / (by_y.T @ by_x)
    return means


def _shares(chances: Floats, lapsed: NDArray[np.bool_], kept: NDArray[np.bool_]) -> Floats:
    """By match and chance of a lapse: how likely that is to give the match's turns, as a share."""
    lapses, others = lapsed.sum(-1, keepdims=True), kept.sum(-1, keepdims=True)
    shares: Floats = softmax(xlogy(lapses, chances) + xlogy(others, 1 - chances), axis=-1)
    return shares
