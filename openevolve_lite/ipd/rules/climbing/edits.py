"""Proposes drafts: small changes to a list of rules, most aimed at a turn that was played."""

import difflib
import itertools
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.rules.climbing.showing import Showing
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.statistics import Flag
from openevolve_lite.ipd.rules.vocabulary import RATES, STATISTICS

MAX_CONDITIONS = 4
# How many times as often a favoured statistic is drawn.
_FAVOUR = 4
# How many conditions are weighed to mend a draft.
_MENDINGS = 8
_CLOCKS = ("turn", "turns_left")
_ORDER = {name: at for at, name in enumerate(STATISTICS)}


class Edit(NamedTuple):
    name: str
    rules: RuleList
    # The match that it is meant to improve, if any.
    aim: int | None = None
    # The place of the one rule that it adds or changes, if there is just one.
    at: int | None = None


@dataclass(frozen=True)
class Editor:
    """Edits the rules of one showing."""

    showing: Showing
    # The statistics to choose from, each with the highest bound that the format can test.
    vocabulary: Mapping[str, float]
    favoured: frozenset[str]
    rng: random.Random

    def propose(self) -> Edit | None:
        edits: dict[Callable[[], Edit | None], float] = {self._add_rule: 10}
        if self._rules.rules:
            edits |= {
                self._narrow: 5,
                self._shift_bound: 3,
                self._swap_condition: 1,
                self._drop_condition: 1,
                self._drop_rule: 0.6,
                self._move_rule: 0.5,
            }
        if self._rules.alone:
            edits[self._flip_opening] = 0.05
        return self.rng.choices(list(edits), list(edits.values()))[0]()

    def mended(self, edit: Edit, changes: Mapping[int, float]) -> Edit | None:
        """Narrow a failed edit's rule, to keep it from matches where it lost and keep its best win.

        `changes` has its gain in each match that it played.
        """
        if edit.at is None or not changes or not min(changes.values()) < 0 < max(changes.values()):
            return None
        situations, rule = self.showing.situations, edit.rules.rules[edit.at]
        caused = self.showing.differences(edit.rules) & situations.fits(rule)
        places = {match: situations.first(caused, match) for match in changes}
        best, worst = (each(changes, key=changes.__getitem__) for each in (max, min))

        def kept(condition: Condition) -> float:
            holds = situations.holds(condition) & caused
            return sum(changes.get(match, 0) for match in situations.matches_with(holds))

        drawn = (self._condition(places[best], True, places[worst]) for _ in range(_MENDINGS))
        condition = max(filter(None, drawn), key=kept, default=None)
        if not condition or kept(condition) <= max(0, sum(changes.values())):
            return None
        narrower = _rule([*rule.conditions, condition], rule.move)
        rules = narrower and edit.rules.spliced(edit.at, edit.at + 1, narrower)
        return rules and Edit(edit.name, rules, best, edit.at)

    @cached_property
    def _names(self) -> list[str]:
        return [
            name for name in self.vocabulary for _ in range(_FAVOUR if name in self.favoured else 1)
        ]

    @cached_property
    def _attention(self) -> list[float]:
        """Cumulative weights of the matches, by their room for gain.

        Many that went alike offer few more ideas than one.
        """
        room = self.showing.sheet.room(self.showing.worth)
        return list(itertools.accumulate((room * self.showing.situations.twins**-0.5).tolist()))

    @property
    def _rules(self) -> RuleList:
        return self.showing.rules

    def _add_rule(self) -> Edit | None:
        """Make the other move on one turn, and on those that resemble it."""
        rng, situations = self.rng, self.showing.situations
        [match] = rng.choices(range(len(self._attention)), cum_weights=self._attention)
        turns = len(self.showing.matches[match])
        if turns < 2:
            return None
        # Evenly on a log scale, since early turns shape a match. Some are counted from its end.
        turn = min(int(turns ** rng.random()), turns - 1)
        place = situations.place(match, turns - turn if rng.random() < 0.1 else turn)
        count = rng.choice((1, 2, 2, 2, 3, 3))
        conditions = [self._condition(place, True) for _ in range(count)]
        rule = _rule([*filter(None, conditions)], 1 - int(situations.moves["ours"][place]))
        fitting = (at for at, each in enumerate(self._rules.rules) if situations.fits(each)[place])
        latest = next(fitting, len(self._rules.rules))
        at = rng.choice((latest, rng.randint(0, latest)))
        return rule and Edit("add rule", self._rules.spliced(at, at, rule), match, at)

    def _narrow(self) -> Edit | None:
        """Add a condition that keeps a rule out of one match in which it decides."""
        at, rule = self._some_rule()
        situations = self.showing.situations
        decides = self.showing.differences(self._rules.spliced(at, at + 1))
        matches = situations.matches_with(decides)
        if not matches:
            return None
        match = self.rng.choice(matches)
        condition = self._condition(situations.first(decides, match), False)
        return condition and self._with("narrow rule", at, [*rule.conditions, condition], match)

    def _shift_bound(self) -> Edit | None:
        at, rule = self._some_rule()
        old, *others = self.rng.sample(rule.conditions, len(rule.conditions))
        if isinstance(STATISTICS[old.statistic], Flag):
            return None
        step = self.rng.choice((-1, 1)) * self.rng.expovariate(1)
        if old.statistic in RATES:
            bound = round(old.bound + 0.08 * step, 2)
        else:
            bound = int(old.bound + math.copysign(1, step) + round(0.2 * old.bound * step))
        return self._with("shift bound", at, [*others, old._replace(bound=bound)])

    def _swap_condition(self) -> Edit | None:
        """Put in a condition's place another that holds on a turn where the rule fits."""
        at, rule = self._some_rule()
        places = np.flatnonzero(self.showing.situations.fits(rule))
        if not len(places):
            return None
        condition = self._condition(int(places[self.rng.randrange(len(places))]), True)
        others = self.rng.sample(rule.conditions, len(rule.conditions) - 1)
        return condition and self._with("swap condition", at, [*others, condition])

    def _drop_condition(self) -> Edit | None:
        at, rule = self._some_rule()
        others = self.rng.sample(rule.conditions, len(rule.conditions) - 1)
        return self._with("drop condition", at, others)

    def _drop_rule(self) -> Edit:
        at, _ = self._some_rule()
        return Edit("drop rule", self._rules.spliced(at, at + 1))

    def _move_rule(self) -> Edit:
        at, rule = self._some_rule()
        to = self.rng.randrange(len(self._rules.rules))
        return Edit("move rule", self._rules.spliced(at, at + 1).spliced(to, to, rule))

    def _flip_opening(self) -> Edit:
        return Edit("flip opening", self._rules._replace(opening=1 - (self._rules.opening or 0)))

    def _some_rule(self) -> tuple[int, Rule]:
        at = self.rng.randrange(len(self._rules.rules))
        return at, self._rules.rules[at]

    def _with(
        self, name: str, at: int, conditions: list[Condition], aim: int | None = None
    ) -> Edit | None:
        rule = _rule(conditions, self._rules.rules[at].move)
        return rule and Edit(name, self._rules.spliced(at, at + 1, rule), aim, at)

    def _condition(self, place: int, holds: bool, unlike: int | None = None) -> Condition | None:
        """A condition that holds at this place, or fails there, and tells it from another place."""
        rng, situations = self.rng, self.showing.situations
        name = rng.choice(self._names)
        if name in _CLOCKS and "turns_left" in self.vocabulary:
            # Counted from the nearer end, a rule keeps its sense in a match of another length.
            name = min(_CLOCKS, key=lambda clock: float(situations[clock][place]))
        series = situations[name]
        value = float(series[place])
        # A second value shows on which side there is anything to tell apart, and how far off.
        places = (rng.randrange(len(series)) for _ in range(20)) if unlike is None else [unlike]
        other = next((float(series[at]) for at in places if series[at] != value), math.inf)
        if math.isinf(value) or math.isinf(other):
            return None
        unit, above = 0.05 if name in RATES else 1, value > other
        cut = (value + (other - value) * rng.choice((0, rng.random() ** 3))) / unit
        near = math.floor(cut) if above else math.ceil(cut)
        near = (
            max(near, math.floor(other / unit) + 1)
            if above
            else min(near, math.ceil(other / unit) - 1)
        )
        steps = near if holds else near + (-1 if above else 1)
        bound = round(steps * unit, 2)
        return Condition(name, above == holds, bound) if bound <= self.vocabulary[name] else None


def _rule(conditions: Sequence[Condition], move: int) -> Rule | None:
    """In the vocabulary's order. Of two bounds on the same side of a statistic, the later stays."""
    distinct = {(_ORDER[each.statistic], not each.at_least): each for each in conditions}
    ordered = tuple(distinct[key] for key in sorted(distinct))
    return Rule(ordered, move) if 0 < len(ordered) <= MAX_CONDITIONS else None


def borrowings(rules: RuleList, mate: RuleList) -> list[Edit]:
    """Each way in which a mate's rules differ from ours, as an edit of its own."""
    matcher = difflib.SequenceMatcher(None, rules.rules, mate.rules, autojunk=False)
    edits = []
    for tag, start, end, first, last in matcher.get_opcodes():
        theirs = mate.rules[first:last]
        if tag != "equal":
            edits.append(Edit("borrow", rules.spliced(start, end, *theirs)))
            edits += [
                Edit("borrow", rules.spliced(start, start, each), None, start) for each in theirs
            ]
    return edits
