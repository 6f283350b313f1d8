"""`objective: field`: the mean payoff per turn against the field."""

from collections.abc import Sequence

import numpy as np

from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts
from openevolve_lite.ipd.objectives.objective import Marks, Objective
from openevolve_lite.ipd.objectives.schedule import Schedule


class MeanPayoff(Objective):
    score_name = case_name = "payoff per turn"

    def mark(
        self, schedule: Schedule, counts: Sequence[Counts], own: Counts | None = None
    ) -> Marks:
        marks = Marks([], [])
        for lineup, counted in zip(schedule.lineups, counts, strict=True):
            scores = fitness.per_turn(counted, lineup.rules.payoffs)
            marks.parts.append(fitness.median_score(scores, np.array(lineup.opponents.weights)))
            marks.cases.append(scores.mean(-1))
        return marks

    def goal(self) -> str:
        weights = self.opponents.weights
        mean = "mean" if len(set(weights)) == 1 else "weighted mean"
        return (
            f"The score is the {mean} payoff per turn over {len(weights)} opponents, "
            "each a case. Only our own points count, not whether we win a match."
        )

    def caption(self) -> str:
        return "mean payoff per turn against the field"
