"""Every turn of some played matches, with the statistics that a rule would have seen on it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.statistics import Series
from openevolve_lite.ipd.rules.vocabulary import STATISTICS

Mask = NDArray[np.bool_]

_REMEMBERED_RULES = 200


class Situations:
    """The matches are laid end to end, equal ones only once. A place is an index into them."""

    def __init__(self, matches: Sequence[bytes], announced: Sequence[float]) -> None:
        distinct: dict[tuple[bytes, float], int] = {}
        rows = [
            distinct.setdefault(each, len(distinct))
            for each in zip(matches, announced, strict=True)
        ]
        self._rows = np.array(rows)
        self._turns = turns = np.array([len(outcomes) for outcomes, _ in distinct])
        self._starts = np.cumsum(turns) - turns
        outcomes = np.frombuffer(b"".join([outcomes for outcomes, _ in distinct]), np.uint8)
        self.turn = (np.arange(len(outcomes)) - np.repeat(self._starts, turns)).astype(np.int32)
        self.length = np.repeat(np.array([length for _, length in distinct], np.float32), turns)
        self.moves = {"ours": outcomes >> 1, "theirs": outcomes & 1}
        self._under_way, self._they_defected = self.turn > 0, np.roll(outcomes & 1, 1) > 0
        self._series: dict[str, Series] = {}
        self._fits: dict[Rule, Mask] = {}

    def __getitem__(self, statistic: str) -> Series:
        if statistic not in self._series:
            self._series[statistic] = STATISTICS[statistic].series(self)
        return self._series[statistic]

    def place(self, match: int, turn: int) -> int:
        return int(self._starts[self._rows[match]]) + turn

    def first(self, places: Mask, match: int) -> int:
        """The earliest of these places within the match, or else the match's start."""
        row = self._rows[match]
        start = int(self._starts[row])
        return start + int(places[start : start + self._turns[row]].argmax())

    @property
    def twins(self) -> Series:
        """By match, how many went exactly like it, itself included."""
        return np.bincount(self._rows).take(self._rows)

    def holds(self, condition: Condition) -> Mask:
        series = self[condition.statistic]
        return series >= condition.bound if condition.at_least else series <= condition.bound

    def fits(self, rule: Rule) -> Mask:
        if rule not in self._fits:
            if len(self._fits) == _REMEMBERED_RULES:
                self._fits.clear()
            self._fits[rule] = self._under_way.copy()
            for condition in rule.conditions:
                self._fits[rule] &= self.holds(condition)
        return self._fits[rule]

    def decisions(self, rules: RuleList) -> tuple[Mask, Mask]:
        """Where the rules cooperate, and where they defect. Elsewhere the code behind decides."""
        if rules.alone:
            defects = self._they_defected.copy()
            defects[self._starts] = rules.opening == DEFECT
            moves = (~defects, defects)
        else:
            moves = (np.zeros_like(self._under_way), np.zeros_like(self._under_way))
        for rule in reversed(rules.rules):
            np.logical_or(moves[rule.move], self.fits(rule), out=moves[rule.move])
            np.greater(moves[1 - rule.move], self.fits(rule), out=moves[1 - rule.move])
        return moves

    def matches_with(self, places: Mask) -> list[int]:
        """The matches that have any of these places."""
        found: list[int] = np.flatnonzero(
            np.logical_or.reduceat(places, self._starts)[self._rows]
        ).tolist()
        return found
