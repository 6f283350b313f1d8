"""The field against itself, as `axelrod.Tournament` would play it with a newcomer in first place.

These results do not depend on the newcomer, so they are cached.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine.luck import draw_luck, pair_seeds
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness, moran
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import cache

# Like the built-in `map`, perhaps on many processes.
Map = Callable[[Callable[[int], Counts], Iterable[int]], Iterable[Counts]]


@dataclass(frozen=True)
class FieldTable:
    """It holds no player, so that it can be sent to the workers that play its rows."""

    setup: Setup
    size: int
    rules: Rules
    seed: int
    repetitions: int

    @property
    def inputs(self) -> dict[str, Any]:
        """The field and the rules, for the key of a cached result."""
        return cache.field_key(self.setup.game) | {"rules": self.rules.model_dump()}

    def seeds(self, place: int) -> list[int]:
        """For the player at `place` against each later one. The newcomer's place is -1."""
        # axelrod's edges run through the upper triangle by rows, self-play included.
        start = sum(range(self.size - place + 1, self.size + 2))
        return pair_seeds(self.seed, start + self.size - place)[start + 1 :]

    def row(self, place: int) -> Counts:
        """The outcomes of the player at `place` against each later one, by repetition."""
        first, *later = field_of(self.setup).players[place:]
        counts = np.zeros((len(later), self.repetitions, 4), np.int32)
        for second, seed, row in zip(later, self.seeds(place), counts, strict=True):
            played: dict[object, list[int]] = {}
            stochastic = (first.stochastic, second.stochastic)
            for at, luck in enumerate(draw_luck(self.rules, seed, stochastic, self.repetitions)):
                if luck not in played or not (first.repeatable and second.repeatable):
                    try:
                        outcomes = play_match(first, second, self.rules, luck)
                    except CandidateError as error:
                        pair = f"{first.name} against {second.name}"
                        raise WorkError(f"In the field, {pair} failed: {error}") from error
                    played[luck] = [outcomes.count(outcome) for outcome in range(4)]
                row[at] = played[luck]
        return counts

    def newcomer(self, entry: Entry) -> Counts:
        """The entry's outcomes by opponent and repetition. Raises CandidateError if it fails."""
        seconds = self.setup.evaluator.timeout * self.repetitions
        candidate, field = as_player(entry, self.setup.sandbox, seconds), field_of(self.setup)
        played = play_field(candidate, field.players, self.rules, self.seeds(-1), self.repetitions)
        return fitness.count_outcomes(played.outcomes)

    def scores(self, map_rows: Map = map) -> Scores:
        """Payoff per turn by player, opponent and repetition; zero against oneself."""
        counts = cache.Recipe(
            "round-robin",
            self.inputs | {"seed": self.seed, "repetitions": self.repetitions},
            (math.comb(self.size, 2), self.repetitions, 4),
            lambda: np.concatenate(list(map_rows(self.row, range(self.size)))),
        ).result()
        scores = np.zeros((self.size, self.size, self.repetitions))
        first, second = np.triu_indices(self.size, 1)
        scores[first, second] = fitness.per_turn(counts, self.rules.payoffs)
        scores[second, first] = fitness.per_turn(counts[..., MIRRORED], self.rules.payoffs)
        return scores

    def own_payoffs(self) -> Scores:
        """Each player's payoff per turn against a copy of itself."""
        return cache.Recipe(
            "own-payoffs",
            self.inputs,
            (self.size,),
            lambda: moran.own_payoffs(field_of(self.setup).players, self.rules),
        ).result()
