"""New rules to try.

A trial need not pay as it stands. Its evaluation shows in which matches it does, and crossing
then narrows it to those.
"""

import random

import numpy as np

from openevolve_lite.evaluation import Record
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.guards import conditions, plans
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule, When

# Near the end, a rule counts back from the match's length, so that it fits any length.
ENDGAME = 10


class Trials:
    def __init__(self, matches: Matches, rules: Rules, rng: random.Random, wide: bool) -> None:
        self._matches, self._rules, self._rng, self._wide = matches, rules, rng, wide

    def blind(self, own_plans: list[str]) -> Rule:
        rng = self._rng
        row = rng.randrange(len(self._matches.cases))
        turn = self._turn(row)
        script = "".join(
            rng.choices("CD", k=rng.choice((0, 0, 0, 1, 1, 2, 3, 5 if self._wide else 2)))
        )
        plan = rng.choice(own_plans) if rng.random() < 0.1 else plans.drawn(rng, turn, self._wide)
        if self._rules.noise and rng.random() < 0.5:
            return self._recurring(row, turn, plan, script)
        keeps_plan = script and rng.random() < 0.3
        return Rule(self._when(turn), self._around(row, turn), None if keeps_plan else plan, script)

    def aimed(self, record: Record) -> Rule:
        """Play against one opponent as the program did that has done best against it."""
        rng, matches = self._rng, self._matches
        best = Matches([(record.case, record.trace.partition("\n")[0])]).outcomes[0]
        row = rng.choice([at for at, case in enumerate(matches.cases) if case == record.case])
        turn = self._turn(row)
        shared = min(len(best), int(matches.lengths[row]))
        parting = int(np.argmax(best[:shared] != matches.outcomes[row, :shared]))
        source = turn
        if parting and not self._rules.noise and rng.random() < 0.4:
            turn = source = parting
        elif rng.random() < 0.5:
            # What worked at the start of that match may work from here too.
            source = min(parting, turn)
        size = rng.choice((0, 0, 1, 2, 3, 4, 6, 8))
        script = "".join("CD"[move] for move in (best[source : source + size] >> 1).tolist())
        plan = rng.choice(plans.fitted(best[source + len(script) :], turn + len(script)))
        if self._rules.noise and rng.random() < 0.3:
            return self._recurring(row, turn, plan, script[:2])
        return Rule(self._when(turn), self._around(row, turn), plan, script)

    def _turn(self, row: int) -> int:
        """Early turns matter most, and above all those on which this match parts from others."""
        rng, matches = self._rng, self._matches
        length = int(matches.lengths[row])
        if rng.random() < 0.04:
            return max(0, length - rng.randint(1, 4))
        if rng.random() < 0.5 and not self._rules.noise:
            differs = matches.outcomes != matches.outcomes[row]
            if partings := sorted(set(differs.argmax(1)[differs.any(1)].tolist())):
                return min(length - 1, rng.choice(partings) + rng.choice((1, 1, 1, 2, 3)))
        turn = int(length ** rng.random() ** (0.6 if self._rules.noise else 1)) - rng.randrange(2)
        return max(0, turn if turn < 12 else turn // 5 * 5)

    def _when(self, turn: int) -> When:
        left = self._rules.announced_length - turn
        return When(-int(left)) if left <= min(ENDGAME, turn) else When(turn)

    def _recurring(self, row: int, turn: int, plan: str, script: str) -> Rule:
        rng = self._rng
        if script and rng.random() < 0.7:
            moment = rng.randrange(int(self._matches.lengths[row]))
            endings = list(conditions.endings(self._matches, row, moment))
            tests = (*rng.sample(endings, min(2, len(endings))), *self._around(row, moment)[:1])
            return Rule(When(rng.choice((1, turn)), rng.choice((1, 1, 5, 10))), tests, None, script)
        moment = rng.randrange(turn, int(self._matches.lengths[row]))
        return Rule(When(turn, rng.choice((5, 10, 20))), self._like(row, moment, 2), plan, script)

    def _around(self, row: int, turn: int) -> tuple[str, ...]:
        """Conditions that hold in this match and in some like it."""
        draw = self._rng.random()
        if not turn or draw < 0.1:
            return ()
        if draw < 0.35 and turn <= 30 and not self._rules.noise:
            return (
                conditions.opening(self._matches, row, self._rng.randint((turn + 1) // 2, turn)),
            )
        return self._like(row, turn, 1 if self._rules.noise else 2)

    def _like(self, row: int, turn: int, count: int) -> tuple[str, ...]:
        matches, tests = self._matches, []
        for name in self._rng.sample(list(conditions.MEASURES), count):
            values = conditions.MEASURES[name](matches, matches.everyone, turn)
            value, slack = values[row].item(), float(values.std()) * self._rng.random() / 2
            # The side with fewer matches, since an opponent's replay is what a trial costs.
            below = (values <= value).sum() <= (values >= value).sum()
            limit = value + slack if below else value - slack
            if isinstance(value, float):
                limit = float(np.ceil(limit * 20) if below else np.floor(limit * 20)) / 20
            else:
                limit = round(limit)
            tests.append(f"{name} {'<=' if below else '>='} {limit}")
        return tuple(tests)
