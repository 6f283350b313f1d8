import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    def strategy(self, opponent):
        return C

    # EVOLVE-BLOCK-END
