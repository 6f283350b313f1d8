"""Ashlock's fingerprint: a strategy's payoff against a square of probes.

The probe at (x, y) is Tit For Tat with lapses. Where that would defect, it cooperates with chance
x, and where that would cooperate, it defects with chance y. For x + y >= 1 this is the same player
as Ashlock's dual probe, so the quantity is the one that `axelrod.AshlockFingerprint` estimates.

A strategy sees only its opponent's moves, and nearby probes might have made the very same ones.
So each match counts for every probe, by how likely that probe is to have played it (multiple
importance sampling). One match a probe then tells more than ten that count only for their own.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax, xlogy

from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.engine.series import play_matches
from openevolve_lite.ipd.game import COOPERATE, Rules
from openevolve_lite.ipd.players.player import Play, Player
from openevolve_lite.seeding import derive_seed

Floats = NDArray[np.float64]

# Matches in lockstep hold a copy of the strategy each.
_MATCHES_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class _Probes:
    """Every probe as one player. A match's seed is its place in `answers`, drawn beforehand."""

    # By match and turn: its move if the strategy last cooperated, and if that last defected.
    answers: list[list[list[bool]]]

    name = "Probe"
    stochastic = True
    repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        theirs = COOPERATE
        for answer in self.answers[seed]:
            theirs = (yield int(answer[theirs])) & 1


def fingerprint(
    player: Player, rules: Rules, points: int, repetitions: int, seed: int = 0
) -> Floats:
    """Payoff per turn, by y and then x, each from 0 to 1 in so many `points`.

    The rules must have a fixed length, and their noise is not applied. Raises CandidateError.
    """
    assert rules.turns
    chances = np.linspace(0, 1, points)
    x, y = (np.repeat(each, repetitions)[:, None] for each in np.meshgrid(chances, chances))
    draws = np.random.default_rng(seed).random((len(x), rules.turns))
    outcomes = _play(player, _Probes(np.stack([draws < y, draws >= x], -1).tolist()), rules, seed)

    probe_defects = outcomes & 1 == 1
    provoked = np.pad(outcomes[:, :-1] >> 1 == 1, ((0, 0), (1, 0)))
    by_x = _shares(chances, provoked & ~probe_defects, provoked & probe_defects)
    by_y = _shares(chances, ~provoked & probe_defects, ~provoked & ~probe_defects)
    payoffs = np.array(rules.payoffs.by_outcome, float).take(outcomes).mean(-1)
    means: Floats = (by_y.T * payoffs) @ by_x / (by_y.T @ by_x)
    return means


def _play(player: Player, probes: _Probes, rules: Rules, seed: int) -> NDArray[np.uint8]:
    """The outcomes as the player saw them, by match and turn."""
    quiet, outcomes = bytes(len(probes.answers[0])), bytearray()
    lucks = [Luck((derive_seed(seed, at), at), quiet) for at in range(len(probes.answers))]
    for start in range(0, len(lucks), _MATCHES_AT_ONCE):
        for match in play_matches(player, probes, rules, lucks[start : start + _MATCHES_AT_ONCE]):
            if fault := match.faults[0]:
                raise fault
            outcomes += match.outcomes
    return np.frombuffer(outcomes, np.uint8).reshape(len(lucks), -1)


def _shares(chances: Floats, lapsed: NDArray[np.bool_], kept: NDArray[np.bool_]) -> Floats:
    """By match and chance of a lapse: how likely that is to give the match's turns, as a share."""
    lapses, others = lapsed.sum(-1, keepdims=True), kept.sum(-1, keepdims=True)
    shares: Floats = softmax(xlogy(lapses, chances) + xlogy(others, 1 - chances), axis=-1)
    return shares
