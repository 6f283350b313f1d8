"""Finds the showing from which a climb starts, with as little play as possible.

A stored result has no traces of the generated opponents. But a parent is seldom far from rules that
this process has climbed before, and only the matches in which the two differ need be played.
Nothing here counts as work, so what a process happens to remember cannot change a run.
"""

import collections
import weakref
from collections.abc import Iterable, Mapping, Sequence

from openevolve_lite.ipd.rules.climbing.sheet import Draft, Sheet
from openevolve_lite.ipd.rules.climbing.showing import Showing
from openevolve_lite.ipd.rules.rule_list import RuleList

_KEPT = 16
_Played = tuple[RuleList, Sequence[bytes]]
_latest: weakref.WeakKeyDictionary[Sheet, collections.deque[_Played]] = weakref.WeakKeyDictionary()


def showing_of(draft: Draft, sheet: Sheet, traces: Mapping[str, str]) -> Showing:
    """`traces` are the draft's own on this sheet, as far as there are any."""
    rules, everything = draft.rules, range(sheet.own.stop)
    matches = sheet.recorded(traces)
    if rules.alone and len(matches) < len(sheet.slots) and (earlier := _latest.get(sheet)):
        nearest = min(earlier, key=lambda each: len(set(rules.rules) ^ set(each[0].rules)))
        touched = set(Showing.of(sheet, *nearest).touched(rules))
        matches = {each: nearest[1][each] for each in everything if each not in touched} | matches
    # A fresh draft, so that a later race does not find these matches played and paid for.
    unpaid = Draft(rules, draft.player, draft.remembered)
    matches |= sheet.replay(unpaid, [each for each in everything if each not in matches])
    showing = Showing.of(sheet, rules, [matches[each] for each in everything])
    remember([showing])
    return showing


def remember(showings: Iterable[Showing]) -> None:
    for each in showings:
        if each.rules.alone and all(slot.pairing for slot in each.sheet.slots):
            kept = _latest.setdefault(each.sheet, collections.deque(maxlen=_KEPT))
            if all(rules != each.rules for rules, _ in kept):
                kept.append((each.rules, each.matches))
