"""A screen: a sample of matches, with how the rules at hand played each turn of them."""

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine import Played, play
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.rules.climbing import scanning
from openevolve_lite.ipd.rules.climbing.drafts import Draft
from openevolve_lite.ipd.rules.climbing.sampling import Sample
from openevolve_lite.ipd.rules.compiled import compiler_of
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.rules.vocabulary import Statistic

# What else costs as much as so many turns against a kernel: a turn against any other player, a
# turn's statistics, and a call to the engine.
_OBJECT_TURN, _OBSERVED_TURN, _CALL = 100, 2, 250


class Screen:
    def __init__(self, sample: Sample, objective: Objective, watched: list[Statistic]) -> None:
        """`watched` are the statistics that drafts may test."""
        self.matches, self.weights, self.is_drawn = sample
        self.turns = self.matches.luck.turns
        self._worth, self._watched = objective.worth(self.matches), watched
        self.everything = np.arange(len(self.matches))
        self.has_kernel = self.matches.opponents.kernels(self.matches.rules).blueprints != 0
        self._costs = self.turns * np.where(self.has_kernel, 1, _OBJECT_TURN)
        # Work is counted in turns, not in seconds, so that a run repeats on any machine.
        self.work = 0

        self.counts = np.zeros((len(self.matches), 4), np.int64)
        self._outcomes = np.zeros_like(self.matches.luck.flips)
        # By match, where its history starts among all turns on record. Equal ones are kept once.
        self.starts = np.zeros(len(self.matches), np.int64)
        self._histories: dict[bytes, int] = {}
        self._used, self._capacity = 0, int(self.turns.sum()) * 3 // 2
        self._values = np.empty(0, np.float32)
        self.deciders, self.moves = np.empty((2, self._capacity), np.uint8)
        self._fits = np.empty(self._outcomes.shape[1], np.uint8)

    def play(self, player: Player, chosen: Ints) -> Played:
        self.work += _CALL + int(self._costs[chosen].sum())
        return play(player, self.matches.take(chosen))

    def worth_of(self, chosen: Ints, counts: Ints, own: float) -> Floats:
        """What these matches add to the score."""
        return self.weights[chosen] * self._worth(chosen, counts, own)

    def adopt(self, draft: Draft, own: float, changes: list[tuple[Ints, Played]]) -> None:
        """Make a draft the rules at hand. `changes` has the matches that it plays otherwise."""
        changed = np.concatenate([self.everything[:0], *(chosen for chosen, _ in changes)])
        for chosen, played in changes:
            self.counts[chosen], self._outcomes[chosen] = played.counts, played.outcomes
        self.worth = self.worth_of(self.everything, self.counts, own)
        if draft.changes_all or self._used + self.turns[changed].sum() > self._capacity:
            self._histories, self._used, changed = {}, 0, self.everything
        self._observe(draft.rules, changed)
        starts, firsts, self.twins = np.unique(self.starts, return_index=True, return_counts=True)
        self.twins = self.twins[np.searchsorted(starts, self.starts)]
        layout = self._values, self._slots, self._their_slot, starts, self.turns[firsts]
        scanning.decide(draft.rows, *layout, self._fits, self.deciders, self.moves)
        self.work += int(self.turns[firsts].sum()) // 8

    def _observe(self, rules: RuleList, changed: Ints) -> None:
        compiler, new = compiler_of(rules.inventions), []
        self._slots, self._their_slot = len(compiler.slots), compiler.slots["they_defected"]
        if not len(self._values):
            self._values = np.empty(self._capacity * self._slots, np.float32)
        for match, turns in zip(changed.tolist(), self.turns[changed].tolist(), strict=True):
            history = self._outcomes[match, :turns].tobytes()
            if history not in self._histories:
                self._histories[history] = self._used
                self._used += turns
                new.append(match)
            self.starts[match] = self._histories[history]
        kernel = compiler.kernel(rules._replace(rules=()), self._watched)
        room = np.empty(kernel.words(len(self._fits)), np.int64)
        terms = np.array(self.matches.rules.terms, float)
        recorded = self._outcomes[new], self.starts[new], self.turns[new]
        scanning.observe(kernel.blueprint, terms, room, *recorded, self._slots, self._values)
        self.work += _OBSERVED_TURN * int(self.turns[new].sum())

    def departures(self, draft: Draft, order: Ints, wanted: int) -> tuple[int, Ints, Ints]:
        """The first few matches of `order` that a draft changes, and the turn on which it does.

        Gives how many were looked at, the matches and the turns. In every other match the draft
        meets the same situations and makes the same moves, so that one need not be played again.
        """
        if draft.changes_all:
            return len(order[:wanted]), order[:wanted], np.zeros_like(order[:wanted])
        found, turns = np.full((2, min(wanted, len(order))), -1)
        layout = self._values, self._slots, self._their_slot, self.starts, self.turns
        looked = scanning.find_departures(
            *(draft.rows, draft.removed, draft.added, *layout, self.deciders, self.moves),
            *(order, self._fits, found, turns),
        )
        self.work += 2 * looked
        count = np.count_nonzero(found >= 0)
        return looked, found[:count], turns[:count]

    def situation(self, match: int, turn: int) -> NDArray[np.float32]:
        """By slot, every statistic's value before one turn's moves."""
        first, turns = self.starts[match] * self._slots, self.turns[match]
        return self._values[first + turn : first + turns * self._slots : turns]

    def situations(self, matches: Ints, turns: Ints) -> NDArray[np.float32]:
        firsts = self.starts[matches] * self._slots + turns
        return self._values[firsts[:, None] + self.turns[matches, None] * np.arange(self._slots)]
