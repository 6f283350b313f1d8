"""`objective: general`: the mean payoff against the field and against generated opponents."""

from openevolve_lite.ipd.engine import Matches, Opponents
from openevolve_lite.ipd.objectives.objective import GENERATED, Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.opponents import generated


class General(MeanPayoff):
    """Each seed brings other generated opponents, so nothing is gained by learning them."""

    generated_share = 0.8

    def matches(self, seed: int) -> dict[str, Matches]:
        game, sets = self.setup.game, {"field": self.opponents, GENERATED: generated.drawn(seed)}
        return {
            name: Matches.of(opponents, game.rules, seed, game.repetitions)
            for name, opponents in sets.items()
        }

    def goal(self) -> str:
        return (
            f"{super().goal()} That is half of the score. The other half is the mean against "
            f"{generated.DRAWN_SIZE} generated opponents, which are replaced now and then: "
            "reciprocators, grudgers, detectives, learners and small machines."
        )

    def caption(self) -> str:
        return f"{super().caption()} and fresh samples of generated opponents, half each"

    def against(self, others: Opponents) -> Objective:
        return MeanPayoff(self.setup, others)
