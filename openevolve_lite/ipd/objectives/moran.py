"""The Moran process in closed form.

In each step one member of a population is copied, chosen in proportion to its fitness, and the copy
replaces a member chosen at random. In the end one kind is left. Fitness is the mean payoff against
the other members, or, given a selection intensity, exp(intensity * that payoff).
"""

import functools
from collections.abc import Sequence

import numpy as np

from openevolve_lite.ipd.engine import Matches, Opponents, Played, play
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import GameSettings
from openevolve_lite.seeding import derive_seed

# The matches over which a player's payoff against its own kind is averaged.
OWN_MATCHES = 8
# Stands in for a fitness of zero, whose logarithm is needed.
_BARREN = 1e-100


def has_fitness(game: GameSettings) -> bool:
    """False if a payoff is negative and must stand for a rate of breeding."""
    return game.selection_intensity is not None or min(game.payoffs.by_outcome) >= 0


def fixation(
    among_mutants: Scores,
    mutant: Scores,
    resident: Scores,
    among_residents: Scores,
    size: int,
    intensity: float | None = None,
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
    if intensity is None:
        odds = np.log(np.maximum(others, _BARREN)) - np.log(np.maximum(theirs, _BARREN))
    else:
        odds = intensity * (others - theirs) / (size - 1)
    return np.asarray(np.exp(-np.logaddexp.reduce(odds.cumsum(-1), axis=-1, initial=0)))


def play_itself(player: Player, rules: Rules, seed: int, matches: int = OWN_MATCHES) -> Played:
    """Matches against a second copy of the player."""
    copy = Opponents.equal([player])
    return play(player, Matches.of(copy, rules, derive_seed("itself", seed), matches))


def own_payoff(player: Player, rules: Rules, seed: int, matches: int = OWN_MATCHES) -> float:
    """A player's payoff per turn against a copy of itself: the mean of both sides."""
    is_random = player.stochastic or rules.noise or rules.prob_end
    counts = play_itself(player, rules, seed, matches if is_random else 1).counts
    return float(fitness.per_turn(counts + counts[:, MIRRORED], rules.payoffs).mean())


def own_payoffs(players: Sequence[Player], rules: Rules) -> Scores:
    """Each opponent's payoff against its own kind: a trait, the same on any seed."""
    return np.array([_trait(player, rules) for player in players])


@functools.lru_cache(maxsize=4096)
def _trait(player: Player, rules: Rules) -> float:
    return own_payoff(player, rules, derive_seed("own kind", player.name))
