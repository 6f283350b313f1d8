"""New rules to try.

A trial need not pay as it stands. Its evaluation shows in which matches it does, and crossing
then narrows it to those. So one child carries several trials, each for other matches.
"""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np

from openevolve_lite.evaluation import Record
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.guards import conditions, plans
from openevolve_lite.ipd.guards.matches import Mask, Matches
from openevolve_lite.ipd.guards.rule import Rule, When

MOST_TRIALS = 6
ATTEMPTS = 10
# The share of the matches that a child may change. Replaying opponents is most of its cost.
REACH = 0.3
BROAD_SHARE = 0.06
ENDGAME_SHARE = 0.03
AIMED_SHARE = 0.5
RETREAT_SHARE = 0.2
# A record against a random opponent is partly luck.
LUCKY_RECORD_WEIGHT = 0.3
# Near the end, a rule counts back from the match's length, so that it fits any length.
ENDGAME = 10


class Trials:
    def __init__(
        self, matches: Matches, lucky: Mask, rules: Rules, rng: random.Random, wide: bool
    ) -> None:
        self._matches, self._lucky, self._rules = matches, lucky, rules
        self._rng, self._wide = rng, wide
        lines = [row.tobytes() for row in matches.outcomes]
        sizes = Counter(lines)
        # Opponents that are played alike can only be tried together, so they share one weight.
        self._weights = [1 / sizes[line] for line in lines]

    def draw(self, records: Sequence[Record], own_plans: Sequence[str]) -> list[Rule]:
        rng, matches = self._rng, self._matches
        rows = {case: row for row, case in enumerate(matches.cases)}
        targets = [each for each in records if each.trace and each.case in rows]
        broad = rng.random() < BROAD_SHARE * (1 + self._wide)
        if rng.random() < ENDGAME_SHARE:
            row = rng.randrange(len(matches.cases))
            turn = max(0, int(matches.lengths[row]) - int(ENDGAME ** rng.random()))
            return [self._blind(row, turn, own_plans)]
        weights = [1.0] * len(self._weights) if broad else self._weights
        odds = [
            weights[row] * (LUCKY_RECORD_WEIGHT if self._lucky[row] else 1)
            for row in (rows[each.case] for each in targets)
        ]
        chosen: list[Rule] = []
        taken = np.zeros(len(matches.cases), bool)
        for _ in range(ATTEMPTS):
            if targets and rng.random() < AIMED_SHARE * min(1, sum(odds)):
                [record] = rng.choices(targets, odds)
                rule = self._aimed(rows[record.case], record, broad)
            else:
                [row] = rng.choices(range(len(weights)), weights)
                rule = self._blind(row, self._turn(row, broad), own_plans)
            touched = rule.holds(matches).any(1)
            if broad or (not (touched & taken).any() and (touched | taken).mean() <= REACH):
                chosen.append(rule)
                taken |= touched
            if broad or len(chosen) == MOST_TRIALS:
                break
        return chosen or [rule]

    def _blind(self, row: int, turn: int, own_plans: Sequence[str]) -> Rule:
        rng = self._rng
        size = rng.choice((0, 0, 0, 1, 1, 2, 3, 5 if self._wide else 2))
        script = "".join(rng.choices("CD", k=size))
        plan = rng.choice(own_plans) if rng.random() < 0.1 else plans.drawn(rng, turn, self._wide)
        if self._lucky[row] and rng.random() < (0.5 if self._rules.noise else 0.15):
            return self._recurring(row, turn, plan, script)
        return self._once(row, turn, None if script and rng.random() < 0.3 else plan, script)

    def _aimed(self, row: int, record: Record, broad: bool) -> Rule:
        """Play against one opponent as the program did that has done best against it."""
        rng, matches = self._rng, self._matches
        best = Matches([(record.case, record.trace.partition("\n")[0])]).outcomes[0]
        turn = source = self._turn(row, broad)
        shared = min(len(best), int(matches.lengths[row]))
        parting = int(np.argmax(best[:shared] != matches.outcomes[row, :shared]))
        if parting and not self._lucky[row] and rng.random() < 0.6:
            turn = source = parting
        elif rng.random() < 0.5:
            # What worked at the start of that match may work from here too.
            source = min(parting, turn)
        size = rng.choice((0, 1, 2, 3, 4, 6, 8, 12) if source == parting else (0, 0, 1, 2, 4))
        script = "".join("CD"[move] for move in (best[source : source + size] >> 1).tolist())
        rest = best[min(source + len(script), len(best) - 1) :]
        plan = rng.choice(plans.fitted(rest, turn + len(script)))
        if self._rules.noise and rng.random() < 0.3:
            return self._recurring(row, turn, plan, script[:2])
        return self._once(row, turn, plan, script)

    def _turn(self, row: int, broad: bool) -> int:
        """Early turns matter most, above all those just after this match parts from others."""
        rng, matches = self._rng, self._matches
        length = int(matches.lengths[row])
        differs = matches.outcomes != matches.outcomes[row]
        partings = np.sort(np.where(differs.any(1), differs.argmax(1) + 1, length))
        # Before this, too many matches look like this one.
        first = 0 if broad else min(length - 1, int(partings[int((1 - REACH) * len(partings))]))
        options = sorted({each for each in partings.tolist() if first <= each < length})
        if options and not self._rules.noise and rng.random() < 0.5:
            early = options[int(len(options) * rng.random() ** 2)]
            return min(length - 1, early + rng.choice((0, 0, 0, 1, 2)))
        skew = 0.6 if self._lucky[row] else 1.2
        turn = first + int((length - first) ** rng.random() ** skew) - 1
        return turn if turn < first + 12 else turn // 5 * 5

    def _once(self, row: int, turn: int, plan: str | None, script: str) -> Rule:
        rng = self._rng
        if plan and plans.source(plan) and "_until_" not in plan and rng.random() < RETREAT_SHARE:
            # Opponents that look alike so far may part over the new plan: give it a way back.
            limit = int(self._matches.running("other")[row, turn]) + rng.choice((1, 1, 1, 2, 3))
            plan, script = plans.until(plan, limit, plans.drawn(rng, turn, self._wide, 1)), ""
        left = self._rules.announced_length - turn
        when = When(-int(left)) if left <= min(ENDGAME, turn) else When(turn)
        by_opening = turn <= 40 and rng.random() < (0.15 if self._lucky[row] else 0.7)
        if not turn or (when.turn < 0 and rng.random() < 0.5):
            tests: tuple[str, ...] = ()
        elif by_opening:
            size = turn if rng.random() < 0.6 else rng.randint((turn + 1) // 2, turn)
            tests = (conditions.opening(self._matches, row, size),)
        else:
            tests = self._like(row, turn, 2)
        return Rule(when, tests, plan, plans.without_repeats(script, plan, turn))

    def _recurring(self, row: int, turn: int, plan: str, script: str) -> Rule:
        rng = self._rng
        moment = rng.randrange(turn, int(self._matches.lengths[row]))
        if script and rng.random() < 0.7:
            endings = list(conditions.endings(self._matches, row, moment))
            tests = (*rng.sample(endings, min(1, len(endings))), *self._like(row, moment, 2))
            return Rule(When(rng.choice((1, turn)), rng.choice((1, 5, 5, 10))), tests, None, script)
        return Rule(When(turn, rng.choice((5, 10, 20))), self._like(row, moment, 3), plan, script)

    def _like(self, row: int, turn: int, count: int) -> tuple[str, ...]:
        """Conditions that hold in this match and in some like it."""
        matches, tests = self._matches, []
        for name in self._rng.sample(list(conditions.MEASURES), count):
            values = conditions.MEASURES[name](matches, matches.everyone, turn)
            value, slack = values[row].item(), float(values.std()) * self._rng.random() / 2
            below = (values <= value).sum() <= (values >= value).sum()
            limit = value + slack if below else max(values.min().item(), value - slack)
            if isinstance(value, float):
                limit = float(np.ceil(limit * 20) if below else np.floor(limit * 20)) / 20
            else:
                limit = round(limit)
            tests.append(f"{name} {'<=' if below else '>='} {limit}")
        return tuple(sorted(tests, key=conditions.cost))
