"""A guard rule: on certain turns, if its conditions hold, play a script and follow a plan."""

import dataclasses
import functools
import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from openevolve_lite.ipd.guards.conditions import cost, merged, test_of
from openevolve_lite.ipd.guards.matches import Indices, Mask, Matches

NEVER = 1 << 30
MOST_CONDITIONS = 5
_WHEN = re.compile(
    r"turn == (\d+)|turn == length - (\d+)|turn >= (\d+)(?: and turn % ([1-9]\d*) == 0)?"
)


class When(NamedTuple):
    """Turns count from 0, or back from the match's length if negative."""

    turn: int
    # 0: on that turn alone. Else on every multiple of this from then on.
    every: int = 0

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (found := _WHEN.fullmatch(text)) or found[2] == "0":
            return None
        if found[3]:
            return cls(int(found[3]), int(found[4] or 1))
        return cls(int(found[1]) if found[1] else -int(found[2]))

    def __str__(self) -> str:
        if self.every:
            return f"turn >= {self.turn}" + f" and turn % {self.every} == 0" * (self.every > 1)
        return f"turn == {self.turn}" if self.turn >= 0 else f"turn == length - {-self.turn}"

    @property
    def order(self) -> tuple[bool, bool, int, int]:
        """Later rules overrule earlier ones, so the more particular come later."""
        return (not self.every, self.turn < 0, self.turn, self.every)

    def turns(self, matches: Matches) -> Indices:
        """In one row for all matches, or in a row for each. -1 where a match is too short."""
        if self.turn < 0:
            from_end: Indices = np.maximum(-1, matches.lengths + self.turn)
            return from_end[:, None]
        longest = matches.outcomes.shape[1]
        if self.every:
            return np.arange(self.turn + -self.turn % self.every, longest, self.every)[None, :]
        return np.arange(longest)[None, self.turn : self.turn + 1]


@dataclass(frozen=True)
class Rule:
    when: When
    conditions: tuple[str, ...] = ()
    plan: str | None = None
    # Moves to make first, such as "DCC".
    script: str = ""

    def holds(self, matches: Matches) -> Mask:
        """By match and by each of its turns. A condition that we cannot follow counts as true."""
        turns = self.when.turns(matches)
        holds: Mask = (turns >= 0) & (turns < matches.lengths[:, None])
        for test in filter(None, map(test_of, self.conditions)):
            holds = holds & test(matches, matches.everyone[:, None], np.maximum(0, turns))
        return holds

    def first_turns(self, matches: Matches) -> Indices:
        """For each match, the turn on which the rule first fires, or NEVER."""
        turns = self.when.turns(matches)
        return np.asarray(np.where(self.holds(matches), turns, NEVER).min(1, initial=NEVER))

    def tidied(self, matches: Matches, slack: float = 0) -> "Rule":
        """Without the conditions that hardly restrict it, and with the cheap ones first."""
        tests = merged(self.conditions)
        masks = {each: Rule(self.when, (each,)).holds(matches) for each in tests}
        always = Rule(self.when).holds(matches)

        def firings(without: str | None) -> int:
            kept = (mask for each, mask in masks.items() if each != without)
            return int(np.count_nonzero(functools.reduce(np.logical_and, kept, always)))

        allowed = firings(None) * (1 + slack)
        while all(map(test_of, masks)) and masks:
            idlest = min(reversed(masks), key=firings)
            if firings(idlest) > allowed and (not slack or len(masks) <= MOST_CONDITIONS):
                break
            del masks[idlest]
        ordered = sorted(masks, key=cost) if all(map(test_of, masks)) else masks
        return dataclasses.replace(self, conditions=tuple(ordered))
