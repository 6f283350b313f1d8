import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo aa1d0b"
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
        self.our_defections = 0
        self.their_defections = 0
        self.provocations = 0
        self.betrayals = 0
        self.retaliations = 0
        self.pardons = 0
        self.times_suckered = 0
        self.our_d_streak = 0
        self.our_c_streak = 0
        self.their_d_streak = 0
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
        self.our_defections += we_defected
        self.their_defections += they_defected
        self.provocations += provoked
        self.betrayals += they_defected and not provoked
        self.retaliations += they_defected and provoked
        self.pardons += not they_defected and provoked
        self.times_suckered += not we_defected and they_defected
        self.our_d_streak = self.our_d_streak + 1 if we_defected else 0
        self.our_c_streak = self.our_c_streak + 1 if not we_defected else 0
        self.their_d_streak = self.their_d_streak + 1 if they_defected else 0
        self.deadlock = self.deadlock + 1 if we_defected and they_defected else 0
        their_d_in_5 = theirs[-5:].count(D)
        our_d_in_10 = ours[-10:].count(D)
        their_lead = self.their_defections - self.our_defections
        betrayal_rate = self.betrayals / (turn - self.provocations)
        retaliation_rate = self.retaliations / (self.provocations or 1)
        reciprocity = retaliation_rate - betrayal_rate

        # Defect if they just defected, they have defected no more often than we have, and our
        # defecting lowers their chance of defecting by at least 32%.
        if they_defected and their_lead <= 0 and reciprocity <= -0.32:
            return D
        # Defect if at most 6 turns have been played, we have cooperated for at most 1 turn, and
        # they have defected for at least 4 turns running.
        if turn <= 6 and self.our_c_streak <= 1 and self.their_d_streak >= 4:
            return D
        # Defect if they alone have defected at most 8 times, and they have defected for at
        # least 47 turns running.
        if self.times_suckered <= 8 and self.their_d_streak >= 47:
            return D
        # Defect if they have defected unprovoked at least 11 times, they have defected for at
        # most 2 turns running, and they have answered at least 40% of our cooperation with
        # defection.
        if self.betrayals >= 11 and self.their_d_streak <= 2 and betrayal_rate >= 0.4:
            return D
        # Defect if they have defected 5 to 6 times, they have not just defected, and they
        # defected in none of the last 5 turns.
        if self.their_defections >= 5 and self.their_defections <= 6 and self.their_d_streak <= 0 and their_d_in_5 <= 0:
            return D
        # Cooperate if they have hit back at least once, and they alone have defected at most 2
        # times.
        if self.retaliations >= 1 and self.times_suckered <= 2:
            return C
        # Defect if they have answered at least 79% of our cooperation with defection.
        if betrayal_rate >= 0.79:
            return D
        # Cooperate if they defected in at least 4 of the last 5 turns, and we defected in at
        # least 10 of the last 10 turns.
        if their_d_in_5 >= 4 and our_d_in_10 >= 10:
            return C
        # Defect if they have let at least 6 defections of ours pass, and we just defected.
        if self.pardons >= 6 and self.our_d_streak >= 1:
            return D
        # Cooperate if at most 4 turns have been played, and we just defected.
        if turn <= 4 and we_defected:
            return C
        # Cooperate if they have defected at least 3 times more than we have.
        if their_lead >= 3:
            return C
        # Cooperate if they have hit back at most 6 times, they defected in at most 3 of the
        # last 5 turns, and our defecting raises their chance of defecting by at least 65%.
        if self.retaliations <= 6 and their_d_in_5 <= 3 and reciprocity >= 0.65:
            return C
        # Defect if they alone have defected at least once, and they have punished at most 5% of
        # our defections.
        if self.times_suckered >= 1 and retaliation_rate <= 0.05:
            return D
        # Defect if we have cooperated for at least 199 turns running.
        if self.our_c_streak >= 199:
            return D
        # Cooperate if we have defected at most 3 times, we have not just cooperated, both just
        # defected, and our defecting raises their chance of defecting by at most 45%.
        if self.our_defections <= 3 and self.our_c_streak <= 0 and self.deadlock >= 1 and reciprocity <= 0.45:
            return C
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
