import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"
    classifier = {"stochastic": True}

    def __init__(self):
        super().__init__()
        self.offences = 0

    def strategy(self, opponent):
        """Forgetful Fool Me Once (Harper): allow one defection, and now and then forget all."""
        if opponent.history[-1:] == [D]:
            self.offences += 1
        if self._random.random() < 0.05:
            self.offences = 0
        return D if self.offences >= 2 else C

    # EVOLVE-BLOCK-END
