import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    def strategy(self, opponent):
        """Tit For Tat (Rapoport): start kindly, then return each move."""
        return opponent.history[-1] if opponent.history else C

    # EVOLVE-BLOCK-END
