"""`objective: robust`: the mean payoff, averaged with that under noise and an unknown length."""

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.payoff import MeanPayoff


class Robust(MeanPayoff):
    @property
    def conditions(self) -> dict[str, Rules]:
        return self.setup.game.conditions

    def goal(self) -> str:
        noisy, endless = self.conditions["noise"], self.conditions["unknown length"]
        return (
            f"{super().goal()} It is averaged with two more settings. In one, noise flips each "
            f"move with probability {noisy.noise:g}. In the other, the players are not told the "
            f"length, and after each turn the match ends with probability {endless.prob_end:g}."
        )

    def caption(self) -> str:
        return f"{super().caption()}, averaged with noise and an unknown length"
