"""`objective: general`: the mean payoff against the field and against generated opponents."""

from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.objectives.schedule import OpponentLineup, Schedule
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import Opponents


class General(MeanPayoff):
    """Each seed brings other generated opponents, so nothing is gained by learning them."""

    def schedule(self, seed: int) -> Schedule:
        game = self.setup.game
        field = OpponentLineup("field", self.opponents, game.rules, seed, game.repetitions)
        sample = generated.drawn(seed)
        strangers = OpponentLineup(
            "generated", sample, game.rules, seed, game.repetitions, drawn=True
        )
        return Schedule((field, strangers))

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
