"""Decides whether a draft is better than the rules at hand, with as few matches as will tell."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from openevolve_lite.ipd.rules.climbing.sheet import Draft
from openevolve_lite.ipd.rules.climbing.showing import Showing

# Matches in the first sample. A draft in the sandbox pays for each sample, so it takes larger ones.
_FIRST_SAMPLE, _FIRST_CONFINED_SAMPLE, _FIRST_LATER_SAMPLE = 4, 16, 16
# In standard errors: the benefit of the doubt that a draft gets while it races, and the margin by
# which it must win in the end, so that luck against random opponents buys no rule.
_DOUBT, _MARGIN = 0.7, 0.5


@dataclass
class Race:
    """A draft drops out as soon as its gain in score is unlikely to reach `bar`."""

    draft: Draft
    bar: float
    rng: random.Random
    # The draft's showing on each sheet of which it played every match that it touches.
    showings: list[Showing] = field(default_factory=list)
    # By match of the first sheet, what it won or lost there, as far as it got.
    changes: dict[int, float] = field(default_factory=dict)

    def gain(self, showings: Iterable[Showing], aim: int | None) -> float:
        """Its mean gain over the sheets, less the margin. Minus infinity if it dropped out.

        `aim` is the match of the first sheet that it was made for. It must do better there.
        """
        total = variance = error = 0.0
        for count, before in enumerate(showings, 1):
            needed = count * self.bar - total
            if not (after := self._on_sheet(before, needed, aim if count == 1 else None)):
                return -math.inf
            self.showings.append(after)
            total += after.worth.score - before.worth.score
            lucky = (after.worth.shares - before.worth.shares)[before.sheet.by_chance]
            variance += lucky @ lucky
            error = math.sqrt(variance)
            if total + _DOUBT * error / count < count * self.bar:
                return -math.inf
        return (total - _MARGIN * error) / len(self.showings)

    def _on_sheet(self, before: Showing, needed: float, aim: int | None) -> Showing | None:
        """Replay the touched matches in growing random samples, and guess the rest from those."""
        sheet, draft = before.sheet, self.draft
        touched = before.touched(draft.rules)
        if aim is not None and aim not in touched:
            return None
        # The matches against a copy change the worth of all others, so they come first.
        start = self._after(before, [each for each in touched if each in sheet.own])
        waiting = [each for each in touched if each not in sheet.own]
        certain = [each for each in waiting if each == aim or sheet.has_played(draft, each)]
        waiting = sorted(set(waiting).difference(certain))
        known = after = self._after(start, certain)
        if aim is not None:
            reference = before if aim in sheet.own else start
            if after.worth.shares.sum() <= reference.worth.shares.sum():
                return None
        self.rng.shuffle(waiting)
        first = _FIRST_LATER_SAMPLE if self.showings else _FIRST_SAMPLE
        done, size = 0, first if draft.rules.alone else _FIRST_CONFINED_SAMPLE
        hopeful = True
        while hopeful and done < len(waiting):
            after = self._after(after, waiting[done:size])
            done, size = min(size, len(waiting)), 2 * size
            sample = after.worth.shares - known.worth.shares
            so_far = (after.worth.shares - before.worth.shares).sum()
            left = len(waiting) - done
            hopeful = not left or so_far + _hope(sample, done, left) > needed
        if not self.showings:
            changes = after.worth.shares - start.worth.shares
            self.changes = {each: changes[sheet.case_of(each)] for each in certain + waiting[:done]}
        return after if hopeful else None

    def _after(self, showing: Showing, matches: list[int]) -> Showing:
        return showing.changed(self.draft.rules, showing.sheet.replay(self.draft, matches))


def _hope(sample: np.ndarray, done: int, left: int) -> float:
    """What the matches that are left may well add, going by the changes in those done."""
    total = float(sample.sum())
    spread = max(0, sample @ sample - total**2 / (done + 1)) / done
    return left * total / done + _DOUBT * math.sqrt(spread * (left + left * left / done))
