import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    def __init__(self):
        super().__init__()
        self.offences = 0
        self.sentence = []

    def strategy(self, opponent):
        """Gradual (Beaufils, Delahaye, Mathieu): answer offence n with n defections, then peace."""
        if not self.sentence and opponent.history[-1:] == [D]:
            self.offences += 1
            self.sentence = [D] * self.offences + [C] * 2
        return self.sentence.pop(0) if self.sentence else C

    # EVOLVE-BLOCK-END
