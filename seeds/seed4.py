import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    def __init__(self):
        super().__init__()
        self.given_up = False
        self.forget_quarrels()

    def forget_quarrels(self):
        self.deadlocked = 0
        self.echoes = 0
        self.owes_pardon = False

    def is_hopeless(self, opponent):
        """Whether its last 25 moves were nearly all defections, or look random."""
        answers = zip(self.history[-26:-1], opponent.history[-25:], strict=True)
        rewarded = [ours for ours, theirs in answers if theirs == C]
        if len(rewarded) < 3:
            return True
        return 8 <= len(rewarded) <= 17 and rewarded.count(C) / len(rewarded) < 0.7

    def strategy(self, opponent):
        """Borufsen: Tit For Tat that breaks deadlocks and echoes, and gives up on the hopeless."""
        turn = len(self.history)
        if turn == 0:
            return C
        if turn > 1 and turn % 25 == 1:
            had_given_up, self.given_up = self.given_up, self.is_hopeless(opponent)
            if self.given_up or had_given_up:
                self.forget_quarrels()
                return D
        if self.given_up:
            return D

        ours, theirs = self.history[-1], opponent.history[-1]
        self.deadlocked = self.deadlocked + 1 if ours == theirs == D else 0
        if self.deadlocked >= 3:
            self.deadlocked = self.echoes = 0
            return C
        swapped = turn > 1 and (theirs, ours) == (self.history[-2], opponent.history[-2])
        self.echoes = self.echoes + 1 if swapped and ours != theirs else 0
        if self.echoes >= 3:
            self.echoes = 0
            self.owes_pardon = True
        if theirs == D and self.owes_pardon:
            self.owes_pardon = False
            return C
        return theirs

    # EVOLVE-BLOCK-END
