"""Decides whether a draft is better than the rules at hand, with as few matches as will tell."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.engine import Played
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.rules.climbing.drafts import Draft
from openevolve_lite.ipd.rules.climbing.screen import Screen

# The matches of the first heat. Each later heat has twice as many.
FIRST_HEAT = 6
# In standard errors: the benefit of the doubt that a draft gets while it races, and the margin by
# which it must win in the end, so that luck buys no rule.
DOUBT, MARGIN = 0.7, 1.0


class Heat(NamedTuple):
    """Matches that a draft played otherwise: from which turn on, and with what gain."""

    matches: Ints
    departures: Ints
    gains: Floats
    played: Played


class Race:
    """A draft drops out as soon as its gain in score is unlikely to reach `price`."""

    def __init__(
        self, draft: Draft, screens: Sequence[Screen], own: float, price: float, start: float
    ) -> None:
        """`own` is the draft's payoff against itself. `start`, from 0 to 1, picks first matches."""
        self.draft, self.own, self._screens = draft, own, screens
        self._price, self._start = price, start
        self.heats: list[list[Heat]] = [[] for _ in screens]
        self.gain = self._variance = 0.0

    def is_won(self, own_changed: bool) -> bool:
        # A new payoff against itself changes the worth of all matches, even those that go the same.
        self._before = [
            each.worth_of(each.everything, each.counts, self.own) if own_changed else each.worth
            for each in self._screens
        ]
        if own_changed:
            self.gain = sum(map(np.sum, self._before)) - sum(it.worth.sum() for it in self._screens)
        first, aim = self.draft.aim or (0, -1)
        if aim >= 0 and not own_changed:
            heat = self._heat(first, np.array([aim]), 1)[1]
            if not heat or heat.gains[0] <= 0:
                return False
        else:
            aim = -1
        order = sorted(range(len(self._screens)), key=lambda at: at != first)
        # What a draft gains on one screen it tends to gain on the others, by their weights.
        weight = 0.0
        for at in order:
            weight += self._screens[at].weights.sum()
            if not self._lasts(at, aim if at == first else -1, self._price * weight):
                return False
        return self.gain - MARGIN * math.sqrt(self._variance) > self._price

    def _lasts(self, at: int, aim: int, needed: float) -> bool:
        """Play the matches that the draft changes, and guess the rest from those played so far."""
        everything = self._screens[at].everything
        first = int(self._start * len(everything))
        order = np.concatenate([everything[first:], everything[:first]])
        order = order[order != aim]
        certain, done, squares, size = self.gain, 0, 0.0, FIRST_HEAT
        while done < len(order):
            looked, heat = self._heat(at, order[done:], size)
            done, size = done + looked, 2 * size
            squares += float(heat.gains @ heat.gains) if heat else 0
            share = done / len(order)
            guess = certain + (self.gain - certain) / share
            if guess + DOUBT * math.sqrt(squares * (1 - share)) / share <= needed:
                return False
        return True

    def _heat(self, at: int, order: Ints, size: int) -> tuple[int, Heat | None]:
        screen = self._screens[at]
        looked, matches, departures = screen.departures(self.draft, order, size)
        if not len(matches):
            return looked, None
        played = screen.play(self.draft.player, matches)
        gains = screen.worth_of(matches, played.counts, self.own) - self._before[at][matches]
        lucky = gains[screen.is_drawn[matches]]
        self.gain += float(gains.sum())
        self._variance += float(lucky @ lucky)
        self.heats[at].append(Heat(matches, departures, gains, played))
        return looked, self.heats[at][-1]
