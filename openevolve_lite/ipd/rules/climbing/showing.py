"""How one list of rules did in the matches of one sheet."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.objectives.fitness import Counts
from openevolve_lite.ipd.rules.climbing.sheet import Sheet, Worth
from openevolve_lite.ipd.rules.climbing.situations import Mask, Situations
from openevolve_lite.ipd.rules.rule_list import RuleList


@dataclass(frozen=True, eq=False)
class Showing:
    sheet: Sheet
    rules: RuleList
    # By match: the outcome of each turn, and the number of turns with each outcome.
    matches: Sequence[bytes]
    counts: Counts

    @classmethod
    def of(cls, sheet: Sheet, rules: RuleList, matches: Sequence[bytes]) -> "Showing":
        return cls(sheet, rules, matches, np.array([_counted(each) for each in matches]))

    @functools.cached_property
    def worth(self) -> Worth:
        return self.sheet.worth(self.counts)

    @functools.cached_property
    def situations(self) -> Situations:
        return Situations(self.matches, self.sheet.announced)

    @functools.cached_property
    def _decisions(self) -> tuple[Mask, Mask]:
        return self.situations.decisions(self.rules)

    def differences(self, rules: RuleList) -> Mask:
        """The turns that other rules would decide otherwise."""
        ours, theirs = self._decisions, self.situations.decisions(rules)
        return (ours[0] ^ theirs[0]) | (ours[1] ^ theirs[1])

    def touched(self, rules: RuleList) -> list[int]:
        """The matches that have such a turn.

        In every other match those rules meet the same situations, so it need not be replayed.
        """
        return self.situations.matches_with(self.differences(rules))

    def changed(self, rules: RuleList, replayed: Mapping[int, bytes]) -> "Showing":
        """The showing of other rules, which differs in these matches."""
        matches, counts = list(self.matches), self.counts.copy()
        for match, outcomes in replayed.items():
            matches[match], counts[match] = outcomes, _counted(outcomes)
        showing = Showing(self.sheet, rules, matches, counts)
        if not replayed:
            shared = vars(self).keys() & {"worth", "situations"}
            vars(showing).update({name: vars(self)[name] for name in shared})
        return showing


def _counted(outcomes: bytes) -> list[int]:
    return [outcomes.count(kind) for kind in range(4)]
