"""Ashlock's fingerprint: a strategy's payoff against a square of probes.

The probe at (x, y) is Tit For Tat, but cooperates instead with chance x and defects with chance y.
Where x + y >= 1 it is the dual of the probe at (1 - x, 1 - y), which makes the opposite moves.
This is the quantity that `axelrod.AshlockFingerprint` estimates, from other random numbers.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.engine.series import play_matches
from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.player import Play, Player
from openevolve_lite.seeding import derive_seed

# What a probe does on a turn, if it does not just cooperate or defect.
_COPY, _OPPOSE = 2, 3
# Matches in lockstep hold a copy of the strategy each.
_MATCHES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class _Probes:
    """Every probe as one player. A match's seed is its place among the plans, drawn beforehand."""

    plans: list[bytes]

    name = "Probe"
    stochastic = True
    repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        outcome = 0
        for plan in self.plans[seed]:
            outcome = yield plan if plan < _COPY else (outcome ^ plan) & 1


def fingerprint(
    player: Player, rules: Rules, points: int, repetitions: int, seed: int = 0
) -> NDArray[np.float64]:
    """Payoff per turn, by y and then x, each from 0 to 1 in so many `points`.

    The rules must have a fixed length, and their noise is not applied. Raises CandidateError.
    """
    assert rules.turns
    probes, quiet = _Probes(_plans(points, repetitions, rules.turns, seed)), bytes(rules.turns)
    lucks = [Luck((derive_seed(seed, at), at), quiet) for at in range(len(probes.plans))]
    outcomes = bytearray()
    for start in range(0, len(lucks), _MATCHES_AT_ONCE):
        for match in play_matches(player, probes, rules, lucks[start : start + _MATCHES_AT_ONCE]):
            if fault := match.faults[0]:
                raise fault
            outcomes += match.outcomes
    payoffs = np.array(rules.payoffs.by_outcome, float).take(np.frombuffer(outcomes, np.uint8))
    means: NDArray[np.float64] = payoffs.reshape(points, points, -1).mean(-1)
    return means


def _plans(points: int, repetitions: int, turns: int, seed: int) -> list[bytes]:
    chances = np.linspace(0, 1, points)
    x, y = (each[..., None, None] for each in np.meshgrid(chances, chances))
    dual = x + y >= 1
    cooperates, defects = np.where(dual, 1 - y, x), np.where(dual, 1 - x, y)
    draws = np.random.default_rng(seed).random((points, points, repetitions, turns))
    plans = np.select(
        [draws < cooperates, draws < cooperates + defects],
        [COOPERATE, DEFECT],
        np.where(dual, _OPPOSE, _COPY),
    )
    return [plan.tobytes() for plan in plans.astype(np.uint8).reshape(-1, turns)]
