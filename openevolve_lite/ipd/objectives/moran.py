"""The Moran process in closed form.

In each step one member of a population is copied, chosen in proportion to its mean payoff against
the other members, and the copy replaces a member chosen at random. In the end one kind is left.
"""

import functools
from collections.abc import Sequence

import numpy as np

from openevolve_lite.ipd.engine.luck import draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import MIRRORED, Payoffs, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.seeding import derive_seed

# The matches over which a player's payoff against its own kind is averaged.
OWN_MATCHES = 8
# Stands in for a fitness of zero, whose logarithm is needed.
_BARREN = 1e-100


def fixation(
    among_mutants: Scores, mutant: Scores, resident: Scores, among_residents: Scores, size: int
) -> Scores:
    """The probability that one mutant takes over a population of `size`, itself included.

    The arguments are payoffs per turn, and broadcast: each kind's against its own kind, and
    (`mutant`, `resident`) against the other.
    """
    mutants = np.arange(1, size)
    residents = size - mutants
    theirs = among_mutants[..., None] * (mutants - 1) + mutant[..., None] * residents
    others = resident[..., None] * mutants + among_residents[..., None] * (residents - 1)
    # With each number of mutants, the log of the odds that it falls rather than rises.
    odds = np.log(np.maximum(others, _BARREN)) - np.log(np.maximum(theirs, _BARREN))
    return np.asarray(np.exp(-np.logaddexp.reduce(odds.cumsum(-1), axis=-1, initial=0)))


def own_payoff(counts: Counts, payoffs: Payoffs) -> Scores:
    """The mean payoff of both sides, from counts by match and outcome of a player and its copy."""
    return np.asarray(fitness.per_turn(counts + counts[..., MIRRORED], payoffs).mean(-1))


def own_payoffs(players: Sequence[Player], rules: Rules) -> Scores:
    """Each player's payoff against its own kind: a trait, the same on any seed."""
    return np.array([_own_payoff(player, rules) for player in players])


@functools.lru_cache(maxsize=4096)
def _own_payoff(player: Player, rules: Rules) -> float:
    seed = derive_seed("own kind", player.name)
    # Without chance the matches are all alike, and one is played.
    lucks = dict.fromkeys(draw_luck(rules, seed, (player.stochastic,) * 2, OWN_MATCHES))
    matches = [play_match(player, player, rules, luck) for luck in lucks]
    counts = np.array([[match.count(outcome) for outcome in range(4)] for match in matches])
    return float(own_payoff(counts, rules.payoffs))
