"""Proposes drafts: small edits to the rules at hand, most aimed at a turn that was played."""

import bisect
import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.rules.climbing.drafts import Draft
from openevolve_lite.ipd.rules.climbing.race import Race
from openevolve_lite.ipd.rules.climbing.screen import Screen
from openevolve_lite.ipd.rules.compiled import compiler_of
from openevolve_lite.ipd.rules.rule_list import MAX_CONDITIONS, MAX_RULES, Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import is_whole

Situation = NDArray[np.float32]


@dataclass(frozen=True)
class Choice:
    """What drafts may be made of."""

    # The statistics that they may test, each with its highest bound.
    highest_bounds: Mapping[str, float]
    # Statistics to draw from. One that is listed twice is drawn twice as often.
    names: Sequence[str]


@dataclass(frozen=True)
class Editor:
    rules: RuleList
    screens: Sequence[Screen]
    choice: Choice
    rng: random.Random

    def propose(self) -> Draft | None:
        edits: dict[Callable[[], Draft | None], float] = {self._add_rule: 10, self._reopen: 0.01}
        edits[self._add_probe] = 0.15
        if self.rules.rules:
            edits |= {self._narrow: 4, self._shift_bound: 3, self._swap_condition: 1.5}
            edits |= {self._drop_condition: 0.7, self._drop_rule: 0.3, self._move_rule: 0.4}
        return self.rng.choices(list(edits), list(edits.values()))[0]()

    def borrow(self, offered: Sequence[Rule], number: int) -> Draft | None:
        """One of other programs' rules: in place of one like it, or before one that follows it."""
        rule, ours, highest = offered[number], self.rules.rules, self.choice.highest_bounds
        fits = all(each.bound <= highest.get(each.statistic, -math.inf) for each in rule.conditions)
        if not fits or rule in ours or len(ours) == MAX_RULES:
            return None
        for at, own in enumerate(ours):
            shared = len(set(own.conditions) & set(rule.conditions))
            is_alike = own.move == rule.move and 2 * shared >= len(rule.conditions)
            if is_alike and self.rng.random() < 0.6:
                return self._with("borrow", at, at, rule)
        following = (ours.index(each) for each in offered[number:] if each in ours)
        anywhere = self.rng.randint(0, len(ours))
        return self._with("borrow", -1, self.rng.choice((next(following, 0), anywhere)), rule)

    def mend(self, race: Race) -> Draft | None:
        """Narrow a failed draft's new rule by the bound that best parts its wins and losses."""
        draft = race.draft
        heats = [(self.screens[at], it) for at, heats in enumerate(race.heats) for it in heats]
        if draft.added < 0 or sum(len(heat.gains) for _, heat in heats) < 3:
            return None
        rule, gains = draft.rules.rules[draft.added], np.concatenate([it.gains for _, it in heats])
        if len(rule.conditions) == MAX_CONDITIONS or not gains.min() < 0 < gains.max():
            return None
        names = list(dict.fromkeys(self.rng.choices(self.choice.names, k=10)))
        situations = np.concatenate([on.situations(it.matches, it.departures) for on, it in heats])
        values = situations[:, [self._slots[name] for name in names]]
        order = values.argsort(0, kind="stable")
        values, below = np.take_along_axis(values, order, 0), gains[order].cumsum(0)[:-1]
        # By side, cut and statistic: the gain that is kept below the cut, and above it.
        kept = np.where(values[:-1] < values[1:], [below, gains.sum() - below], 0)
        above, cut, column = map(int, np.unravel_index(kept.argmax(), kept.shape))
        if kept.max() <= max(0, gains.sum()):
            return None
        inside, outside = values[cut + above, column], values[cut + 1 - above, column]
        condition = self._between(names[column], float(inside), float(outside), self.rng.random())
        narrower = condition and self._rule([*rule.conditions, condition], rule.move)
        return self._with(draft.name, draft.removed, draft.added, narrower)

    def _add_rule(self) -> Draft | None:
        """Make the other move on one turn, and on those that resemble it."""
        rng, (at, match) = self.rng, self._some_match()
        screen = self.screens[at]
        turns = int(screen.turns[match])
        if turns < 2 or len(self.rules.rules) == MAX_RULES:
            return None
        # Evenly on a log scale, since early turns shape a match. Some are counted from its end.
        turn = min(int(turns ** rng.random()), turns - 1)
        is_late = "turns_left" in self.choice.highest_bounds and rng.random() < 0.05
        turn = turns - turn if is_late else turn
        situation, place = screen.situation(match, turn), screen.starts[match] + turn
        conditions = [
            self._condition(situation, True) for _ in range(rng.choice((1, 2, 2, 2, 3, 3)))
        ]
        if is_late:
            conditions[0] = self._between("turns_left", turns - turn, turns - turn + 1, 0)
        rule = self._rule([*filter(None, conditions)], 1 - int(screen.moves[place]))
        latest = min(int(screen.deciders[place]), len(self.rules.rules))
        position = rng.choice((latest, rng.randint(0, latest)))
        return self._with("add rule", -1, position, rule, (at, match))

    def _add_probe(self) -> Draft | None:
        """Defect at a time counted from either end of a match: mostly, only to break a peace."""
        rng, highest = self.rng, self.choice.highest_bounds
        clock = rng.choice(("turn", "turns_left", "turns_left"))
        if not {clock, "conflict_age"} <= highest.keys() or len(self.rules.rules) == MAX_RULES:
            return None
        conditions = [Condition(clock, clock == "turn", int(highest[clock] ** rng.random()))]
        if clock == "turn" or rng.random() < 0.6:
            conditions.append(Condition("conflict_age", False, 0))
        return self._with("add probe", -1, 0, self._rule(conditions, DEFECT))

    def _narrow(self) -> Draft | None:
        """Add a condition that keeps a rule out of one match in which it decides."""
        at, match = self._some_match()
        screen = self.screens[at]
        start = screen.starts[match]
        deciders = screen.deciders[start : start + screen.turns[match]].tobytes()
        number = deciders[min(int(len(deciders) ** self.rng.random()), len(deciders) - 1)]
        if number >= len(self.rules.rules):
            return None
        rule = self.rules.rules[number]
        condition = self._condition(screen.situation(match, deciders.index(number)), False)
        narrower = condition and self._rule([*rule.conditions, condition], rule.move)
        return self._with("narrow rule", number, number, narrower, (at, match))

    def _shift_bound(self) -> Draft | None:
        number, rule = self._some_rule()
        old, *others = self.rng.sample(rule.conditions, len(rule.conditions))
        statistic = self.rules.vocabulary[old.statistic]
        step = self.rng.choice((-1, 1)) * self.rng.expovariate(1)
        if is_whole(statistic):
            bound: float = int(old.bound + math.copysign(1, step) + round(0.2 * old.bound * step))
        else:
            bound = round(old.bound + step * (0.05 + 0.1 * abs(old.bound)), 2) + 0
        if statistic.kind == "bool" or bound > self.choice.highest_bounds.get(old.statistic, 0):
            return None
        shifted = self._rule([*others, old._replace(bound=bound)], rule.move)
        return self._with("shift bound", number, number, shifted)

    def _swap_condition(self) -> Draft | None:
        """Put in a condition's place another that holds on a turn that the rule decides."""
        at, match = self._some_match()
        screen, turn = self.screens[at], self._some_turn(at, match)
        number = int(screen.deciders[screen.starts[match] + turn])
        if number >= len(self.rules.rules):
            return None
        rule = self.rules.rules[number]
        condition = self._condition(screen.situation(match, turn), True)
        others = self.rng.sample(rule.conditions, len(rule.conditions) - 1)
        swapped = condition and self._rule([*others, condition], rule.move)
        return self._with("swap condition", number, number, swapped)

    def _drop_condition(self) -> Draft | None:
        number, rule = self._some_rule()
        others = self.rng.sample(rule.conditions, len(rule.conditions) - 1)
        return self._with("drop condition", number, number, self._rule(others, rule.move))

    def _drop_rule(self) -> Draft:
        return Draft.of("drop rule", self.rules, self._some_rule()[0], -1, None)

    def _move_rule(self) -> Draft | None:
        number, rule = self._some_rule()
        return self._with("move rule", number, self.rng.randrange(len(self.rules.rules)), rule)

    def _reopen(self) -> Draft:
        return Draft("flip opening", self.rules._replace(opening=1 - self.rules.opening))

    def _with(
        self,
        name: str,
        removed: int,
        added: int,
        rule: Rule | None,
        aim: tuple[int, int] | None = None,
    ) -> Draft | None:
        draft = rule and Draft.of(name, self.rules, removed, added, rule)
        if draft:
            draft.aim = aim
        return draft

    def _some_rule(self) -> tuple[int, Rule]:
        number = self.rng.randrange(len(self.rules.rules))
        return number, self.rules.rules[number]

    def _some_match(self) -> tuple[int, int]:
        """A screen and a match in it, by its room for gain."""
        drawn = bisect.bisect(self._attention, self.rng.random() * self._attention[-1])
        at = 0
        while drawn >= len(self.screens[at].turns) and at + 1 < len(self.screens):
            drawn, at = drawn - len(self.screens[at].turns), at + 1
        return at, min(drawn, len(self.screens[at].turns) - 1)

    def _some_turn(self, at: int, match: int) -> int:
        turns = int(self.screens[at].turns[match])
        return min(int(turns ** self.rng.random()), turns - 1)

    @cached_property
    def _attention(self) -> list[float]:
        """Cumulative, by match. Many that went alike offer few more ideas than one."""
        rooms = []
        for screen in self.screens:
            worth = screen.worth / screen.weights
            room = worth.max() - worth + 0.1 * np.ptp(worth) + 1e-9
            rooms.append(screen.weights * room / np.sqrt(screen.twins))
        totals: list[float] = np.concatenate(rooms).cumsum().tolist()
        return totals

    @cached_property
    def _slots(self) -> dict[str, int]:
        return compiler_of(self.rules.inventions).slots

    @cached_property
    def _others(self) -> list[list[float]]:
        """Some situations, to show which values a statistic takes."""
        matches = [self._some_match() for _ in range(40)]
        return [
            self.screens[at].situation(it, self._some_turn(at, it)).tolist() for at, it in matches
        ]

    def _condition(self, situation: Situation, holds: bool) -> Condition | None:
        """A condition that holds in this situation, or fails there, and tells it from another."""
        rng, name = self.rng, self.rng.choice(self.choice.names)
        if name in ("turn", "turns_left") and "turns_left" in self.choice.highest_bounds:
            # Counted from the nearer end, a rule keeps its sense in a match of another length.
            name = min(("turn", "turns_left"), key=lambda clock: situation[self._slots[clock]])
        value = float(situation[slot := self._slots[name]])
        others = (rng.choice(self._others)[slot] for _ in range(8))
        other = next((each for each in others if each != value), math.inf)
        slack = rng.choice((0, rng.random() ** 3))
        if holds:
            return self._between(name, value, other, slack)
        return self._between(name, other, value, 1 - slack)

    def _between(self, name: str, inside: float, outside: float, slack: float) -> Condition | None:
        """A round bound that takes in one value and leaves out the other. With no slack, just."""
        if not math.isfinite(inside - outside):
            return None
        sign = 1 if inside > outside else -1
        inside, outside = sign * inside, sign * outside
        for unit in (1,) if is_whole(self.rules.vocabulary[name]) else (0.05, 0.01):
            highest, lowest = (
                math.floor(inside / unit + 1e-5),
                math.floor(outside / unit + 1e-5) + 1,
            )
            if lowest <= highest:
                bound = round(sign * unit * round(highest - slack * (highest - lowest)), 2) + 0
                is_allowed = bound <= self.choice.highest_bounds[name]
                return Condition(name, sign > 0, bound) if is_allowed else None
        return None

    def _rule(self, conditions: Sequence[Condition], move: int) -> Rule | None:
        """In the vocabulary's order. Of two bounds on one side of a statistic, the later stays."""
        distinct = {(self._slots[each.statistic], not each.at_least): each for each in conditions}
        ordered = tuple(distinct[key] for key in sorted(distinct))
        return Rule(ordered, move) if 0 < len(ordered) <= MAX_CONDITIONS else None
