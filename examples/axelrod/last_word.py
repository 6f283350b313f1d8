# Expect(self, opp) = [(0,0), (0,1), (1,0), (0,0)]
import axelrod

C, D = axelrod.Action.C, axelrod.Action.D


class LastWord(axelrod.Player):
    """Tit for tat that defects in the last round, where it is told the length."""

    name = "Last Word"

    def strategy(self, opponent):
        if len(self.history) == self.match_attributes["length"] - 1:
            return D
        return opponent.history[-1] if opponent.history else C
