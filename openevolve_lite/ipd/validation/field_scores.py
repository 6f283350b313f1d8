"""How each of the field's players fares in that field: by payoff, as invader and as resister."""

from typing import NamedTuple, Self

import numpy as np

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import GameSettings, Setup
from openevolve_lite.ipd.validation import cache, ranking
from openevolve_lite.ipd.validation.field_table import FieldTable
from openevolve_lite.ipd.validation.findings import Populations

# Under noise, one match against itself varies by up to a point a turn.
OWN_MATCHES = 100


class FieldScores(NamedTuple):
    """By player. Each meets the whole field, its own kind included, as a candidate would."""

    weight: Scores
    # Per turn: against its own kind, and against the field.
    own: Scores
    payoff: Scores
    # The scores of `objective: invade` and `resist`.
    invader: Scores
    resister: Scores

    @classmethod
    def of(cls, payoffs: Scores, own: Scores, weights: Scores, size: int) -> Self:
        """From the payoffs of a `FieldTable`, for a population of `size`."""
        mean = payoffs.mean(-1) + np.diag(own)
        # By mutant and resident. A row at a time, since the formula has an axis as long as `size`.
        fixes = np.array(
            [moran.fixation(own[at], mean[at], mean[:, at], own, size) for at in range(len(own))]
        )
        shares = weights / weights.sum()
        return cls(weights, own, mean @ shares, fixes @ shares, 1 - shares @ fixes)

    def place(
        self, names: list[str], own: float, ours: Scores, theirs: Scores, game: GameSettings
    ) -> Populations | None:
        """A newcomer's ranks, or None if a payoff is negative, as no rate of breeding can be.

        `names` start with the newcomer's. `ours` and `theirs` are payoffs per turn, by opponent.
        """
        if min(game.payoffs.by_outcome) < 0:
            return None
        size, among_us = game.population, np.array(own)
        invades = np.average(moran.fixation(among_us, ours, theirs, self.own, size), 0, self.weight)
        falls = np.average(moran.fixation(self.own, theirs, ours, among_us, size), 0, self.weight)
        return Populations(
            size=size,
            invader=ranking.ranked("invader", names, np.append(invades, self.invader)),
            resister=ranking.ranked("resister", names, np.append(1 - falls, self.resister)),
        )


def field_scores(setup: Setup) -> FieldScores:
    return FieldScores(*recipe(setup).result())


def recipe(setup: Setup) -> cache.Recipe:
    """For the `FieldScores` of one round robin on seed 0."""
    field, game = field_of(setup), setup.game
    table, weights = FieldTable(setup, len(field), game.rules, 0, 1), np.array(field.weights)

    def compute() -> Scores:
        scores = FieldScores.of(table.scores(), table.own_payoffs(), weights, game.population)
        return np.array(scores)

    inputs = table.inputs | {"population": game.population}
    return cache.Recipe("field-scores", inputs, (len(FieldScores._fields), len(field)), compute)


def own_payoff(player: Player, rules: Rules, seed: int) -> float:
    """A newcomer's payoff per turn against a copy of itself."""
    return moran.own_payoff(player, rules, seed, OWN_MATCHES)
