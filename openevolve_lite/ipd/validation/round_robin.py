"""The field against itself and a newcomer, as in `axelrod.Tournament` with the newcomer first."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from openevolve_lite.errors import WorkError
from openevolve_lite.ipd.engine import Luck, Matches, attempt, pair_seeds, play
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup

# Like the built-in `map`, perhaps on many processes.
Map = Callable[[Callable[[int], Counts], Iterable[int]], Iterable[Counts]]


@dataclass(frozen=True)
class FieldTable:
    """It holds no player, so that it can be sent to workers."""

    setup: Setup
    rules: Rules
    seed: int
    repetitions: int

    def payoffs(self, newcomer: Entry, map_rows: Map = map) -> Scores:
        """Per turn, by player, opponent and repetition, with the newcomer first.

        Against oneself it is zero. Raises CandidateError if the newcomer fails.
        """
        size = len(field_of(self.setup))
        payoffs = np.zeros((1 + size, 1 + size, self.repetitions))

        def note(player: int, opponents: Ints, counts: Counts) -> None:
            counts, points = counts.reshape(-1, self.repetitions, 4), self.rules.payoffs
            payoffs[player, opponents] = fitness.per_turn(counts, points)
            payoffs[opponents, player] = fitness.per_turn(counts[..., MIRRORED], points)

        note(0, np.arange(1, 1 + size), self._newcomers_row(newcomer))
        for turn, counts in enumerate(map_rows(self._row, range(size - 1))):
            note(1 + self._order[turn], 1 + self._order[turn + 1 :], counts)
        return payoffs

    @functools.cached_property
    def _order(self) -> Ints:
        """Each plays all after it. Files go first, as one process can then play a whole row."""
        has_kernel = field_of(self.setup).kernels(self.rules).blueprints != 0
        return np.argsort(has_kernel, kind="stable")

    def _newcomers_row(self, entry: Entry) -> Counts:
        field, seconds = field_of(self.setup), self.setup.evaluator.timeout * self.repetitions
        # The tournament's first pair is the newcomer with itself, which does not count.
        matches = Matches.of(
            field.at([0, *range(len(field))]), self.rules, self.seed, self.repetitions
        )
        player = as_player(entry, self.setup.sandbox, seconds)
        return play(player, matches.against(range(1, 1 + len(field)))).counts

    def _row(self, turn: int) -> Counts:
        field, place, others = field_of(self.setup), self._order[turn], self._order[turn + 1 :]
        # axelrod's pairs run through the upper triangle by rows, self-play included.
        first, second = np.minimum(place, others), np.maximum(place, others)
        size = 1 + len(field)
        pairs = (first + 1) * size - first * (first + 1) // 2 + second - first
        seeded = np.stack([field.stochastic[first], field.stochastic[second]], -1)
        seeds = pair_seeds(self.seed, pairs.max() + 1)[pairs]
        luck, places = (
            Luck.drawn(self.rules, seeds, seeded, self.repetitions),
            others.repeat(self.repetitions),
        )
        is_second = places < place
        luck.seeds[is_second], luck.sides[is_second] = luck.seeds[is_second, ::-1], 1
        luck.flips[is_second] = np.take(MIRRORED, luck.flips[is_second])
        played = attempt(field.players[place], Matches(field, self.rules, luck, places))
        if fault := played.fault:
            pair = f"{field.names[place]} against {field.names[places[fault.match]]}"
            raise WorkError(f"In the field, {pair} failed: {fault.ours or fault.theirs}")
        return played.counts
