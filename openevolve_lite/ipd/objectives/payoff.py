"""`objective: field`: the mean payoff per turn against the field."""

import numpy as np

from openevolve_lite.ipd.engine import Matches, Played
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.objective import Marks, Objective, Worth


class MeanPayoff(Objective):
    score_name = case_name = "payoff per turn"
    generated_share = 0.55

    def worth(self, matches: Matches) -> Worth:
        points = np.array(matches.rules.payoffs.by_outcome, float)
        return lambda chosen, counts, own: (counts * points).sum(-1) / matches.luck.turns[chosen]

    def mark(self, played: Played, own: float) -> Marks:
        payoffs, weights = played.by_opponent(played.payoffs), played.matches.opponents.weights
        return Marks(float(fitness.median_score(payoffs, np.array(weights))), payoffs.mean(-1))

    def goal(self) -> str:
        weights = self.opponents.weights
        mean = "mean" if len(set(weights)) == 1 else "weighted mean"
        return (
            f"The score is the {mean} payoff per turn over {len(weights)} opponents, "
            "each a case. Only our own points count, not whether we win a match."
        )

    def caption(self) -> str:
        return "mean payoff per turn against the field"
