import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo 28a2b6"
    classifier = {
        "memory_depth": float("inf"),
        "stochastic": False,
        "makes_use_of": set(),
        "long_run_time": False,
        "inspects_source": False,
        "manipulates_source": False,
        "manipulates_state": False,
    }

    def __init__(self):
        super().__init__()
        self.their_defections = 0
        self.provocations = 0
        self.betrayals = 0
        self.retaliations = 0
        self.pardons = 0
        self.times_exploiting = 0
        self.our_c_streak = 0
        self.their_d_streak = 0
        self.their_c_streak = 0
        self.peace = 0
        self.deadlock = 0

    def strategy(self, opponent):
        """The first rule that fits decides."""
        ours, theirs = self.history, opponent.history
        if not ours:
            return C
        turn = len(ours)
        we_defected = ours[-1] == D
        they_defected = theirs[-1] == D
        provoked = ours[-2:-1] == [D]
        self.their_defections += they_defected
        self.provocations += provoked
        self.betrayals += they_defected and not provoked
        self.retaliations += they_defected and provoked
        self.pardons += not they_defected and provoked
        self.times_exploiting += we_defected and not they_defected
        self.our_c_streak = self.our_c_streak + 1 if not we_defected else 0
        self.their_d_streak = self.their_d_streak + 1 if they_defected else 0
        self.their_c_streak = self.their_c_streak + 1 if not they_defected else 0
        self.peace = self.peace + 1 if not we_defected and not they_defected else 0
        self.deadlock = self.deadlock + 1 if we_defected and they_defected else 0
        their_d_in_5 = theirs[-5:].count(D)
        their_d_in_20 = theirs[-20:].count(D)
        our_d_in_10 = ours[-10:].count(D)
        hostility = self.their_defections / turn
        betrayal_rate = self.betrayals / (turn - self.provocations)
        retaliation_rate = self.retaliations / (self.provocations or 1)
        reciprocity = retaliation_rate - betrayal_rate

        # Cooperate if they defected in at least 4 of the last 5 turns, we defected in at least
        # 10 of the last 10 turns, and they have punished at most 20% of our defections.
        if their_d_in_5 >= 4 and our_d_in_10 >= 10 and retaliation_rate <= 0.2:
            return C
        # Defect if at most 5 turns have been played, we have cooperated for at most 1 turn, and
        # they have defected for at least 4 turns running.
        if turn <= 5 and self.our_c_streak <= 1 and self.their_d_streak >= 4:
            return D
        # Cooperate if at most 3 turns have been played, and we just defected.
        if turn <= 3 and we_defected:
            return C
        # Defect if we defected the turn before last, at most 70% of their moves were
        # defections, and they have answered at least 79% of our cooperation with defection.
        if provoked and hostility <= 0.7 and betrayal_rate >= 0.79:
            return D
        # Defect if at most 13 turns have been played, we have not both just defected, they
        # defected in at most 5 of the last 20 turns, and our defecting raises their chance of
        # defecting by at least 50%.
        if turn <= 13 and self.deadlock <= 0 and their_d_in_20 <= 5 and reciprocity >= 0.5:
            return D
        # Defect if we have not just cooperated, and our defecting lowers their chance of
        # defecting by at least 45%.
        if self.our_c_streak <= 0 and reciprocity <= -0.45:
            return D
        # Defect if both have cooperated for at least 199 turns running.
        if self.peace >= 199:
            return D
        # Cooperate if they have defected unprovoked at most 3 times, and they defected in at
        # least 5 of the last 5 turns.
        if self.betrayals <= 3 and their_d_in_5 >= 5:
            return C
        # Cooperate if they have hit back at least 2 times, they have punished at least 95% of
        # our defections, and our defecting raises their chance of defecting by at least 45%.
        if self.retaliations >= 2 and retaliation_rate >= 0.95 and reciprocity >= 0.45:
            return C
        # Defect if they have let at least 4 defections of ours pass, and our defecting raises
        # their chance of defecting by at most 26%.
        if self.pardons >= 4 and reciprocity <= 0.26:
            return D
        # Defect if they have defected unprovoked at least 14 times, both have defected for at
        # most 17 turns running, and they defected in at least 10 of the last 20 turns.
        if self.betrayals >= 14 and self.deadlock <= 17 and their_d_in_20 >= 10:
            return D
        # Defect if they just defected, they have replied to at most 4 defections of ours, and
        # we have cooperated for at least 44 turns running.
        if they_defected and self.provocations <= 4 and self.our_c_streak >= 44:
            return D
        # Defect if at least 4 turns have been played, we defected the turn before last, they
        # have hit back at most once, and our defecting raises their chance of defecting by at
        # most 25%.
        if turn >= 4 and provoked and self.retaliations <= 1 and reciprocity <= 0.25:
            return D
        # Cooperate if at most 78 turns have been played, they have hit back at least 17 times,
        # and they have answered at most 75% of our cooperation with defection.
        if turn <= 78 and self.retaliations >= 17 and betrayal_rate <= 0.75:
            return C
        # Cooperate if we alone have defected at least once, and they have punished all of our
        # defections.
        if self.times_exploiting >= 1 and retaliation_rate >= 1.0:
            return C
        # Defect if they have hit back at least 8 times, they have cooperated for at least 104
        # turns running, and both have cooperated for at most 103 turns running.
        if self.retaliations >= 8 and self.their_c_streak >= 104 and self.peace <= 103:
            return D
        # Defect if they have defected at most 5 times, we have cooperated for at least 9 turns
        # running, we defected in at least 1 of the last 10 turns, and our defecting raises
        # their chance of defecting by at most 40%.
        if self.their_defections <= 5 and self.our_c_streak >= 9 and our_d_in_10 >= 1 and reciprocity <= 0.4:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
