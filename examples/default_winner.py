import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo c094c3"
    classifier = {
        "memory_depth": float("inf"),
        "stochastic": False,
        "makes_use_of": {"game", "length"},
        "long_run_time": False,
        "inspects_source": False,
        "manipulates_source": False,
        "manipulates_state": False,
    }

    def __init__(self):
        super().__init__()
        self.our_defections = self.their_defections = self.provocations = 0
        self.betrayals = self.retaliations = self.pardons = self.times_suckered = 0
        self.peace = self.their_lead = self.episode = 0
        self.planned_gain_memory = [[0.0] * 256 for _ in range(3)]

    @staticmethod
    def update_planned_gain(
        turn, episode, R, S, T, P, seen: list, defections: list, worth: list, doubt=0.7,
        foresight=0.95
    ) -> float:
        """What defecting now would gain in the long run, if they keep the habits seen so far."""
        # Count their move by the two outcomes before it, by the last one, and by our last move.
        for cell in (episode // 4, 16 + episode // 4 % 4, 20 + episode // 8 % 2):
            seen[cell] += 1
            defections[cell] += episode % 2
        # Look one turn further ahead from each pair of last outcomes. `worth` has two halves: the
        # worth of each pair as it was a turn ago, and as it is now.
        old, new, gain = turn % 2 * 16, 16 - turn % 2 * 16, 0.0
        for last in range(4):
            # Where a cell has seen little, lean on the coarser one.
            usual, after = 0.1 + 0.7 * (last // 2), old + 4 * last
            for cell in (20 + last // 2, 16 + last):
                usual = (defections[cell] + doubt * usual) / (seen[cell] + doubt)
            r, s = R + worth[after], S + worth[after + 1]
            t, p = T + worth[after + 2], P + worth[after + 3]
            for pair in range(last, 16, 4):
                chance = (defections[pair] + doubt * usual) / (seen[pair] + doubt)
                if_c, if_d = r + chance * (s - r), t + chance * (p - t)
                worth[new + pair] = foresight * max(if_c, if_d)
                gain = if_d - if_c if pair == episode % 16 else gain
        return gain

    def strategy(self, opponent):
        """The first rule that fits decides."""
        ours, theirs = self.history, opponent.history
        if not ours:
            return C
        turn = len(ours)
        length = self.match_attributes["length"]
        turns_left = length - len(ours) if length > 0 else float("inf")
        we_defected = ours[-1] == D
        they_defected = theirs[-1] == D
        provoked = ours[-2:-1] == [D]
        they_had_defected = theirs[-2:-1] == [D]
        R, P, S, T = map(float, self.match_attributes["game"].RPST())
        self.our_defections += we_defected
        self.their_defections += they_defected
        self.provocations += provoked
        self.betrayals += they_defected and not provoked
        self.retaliations += they_defected and provoked
        self.pardons += provoked and not they_defected
        self.times_suckered += they_defected and not we_defected
        self.peace = self.peace + 1 if not we_defected and not they_defected else 0
        self.their_lead += they_defected - we_defected
        hostility = self.their_defections / turn
        betrayal_rate = self.betrayals / (turn - self.provocations)
        retaliation_rate = self.retaliations / max(self.provocations, 1)
        self.episode = self.episode % 16 * 4 + 2 * we_defected + they_defected
        planned_gain = self.update_planned_gain(turn, self.episode, R, S, T, P, *self.planned_gain_memory)

        # Defect if they have defected unprovoked at least 3 times, and they have punished none
        # of our defections.
        if self.betrayals >= 3 and retaliation_rate <= 0.0:
            return D
        # Defect if this is the last turn.
        if turns_left <= 1:
            return D
        # Defect if they cooperated the turn before last, and our plan says that defecting now
        # gains at least 2.29 points.
        if not they_had_defected and planned_gain >= 2.29:
            return D
        # Defect if they alone have defected at most 7 times, they have punished at least 75% of
        # our defections, and our plan says that defecting now loses at least 2.7 points.
        if self.times_suckered <= 7 and retaliation_rate >= 0.75 and planned_gain <= -2.7:
            return D
        # Cooperate if we have defected at most 20 times, they have defected unprovoked at most
        # 5 times, they have hit back at least 11 times, and we have defected at most 3 times
        # more than they have.
        if self.our_defections <= 20 and self.betrayals <= 5 and self.retaliations >= 11 and self.their_lead >= -3:
            return C
        # Cooperate if they have defected at least 4 times, and our plan says that defecting now
        # gains at most 0.05 points.
        if self.their_defections >= 4 and planned_gain <= 0.05:
            return C
        # Defect if we have defected at least 4 times, both have cooperated for at least 2 turns
        # running, and at most 41% of their moves were defections.
        if self.our_defections >= 4 and self.peace >= 2 and hostility <= 0.41:
            return D
        # Defect if at most 4 turns have been played, and we have not both just cooperated.
        if turn <= 4 and self.peace <= 0:
            return D
        # Defect if at most 12 turns have been played, they just defected, and our plan says
        # that defecting now loses at least 0.75 points.
        if turn <= 12 and they_defected and planned_gain <= -0.75:
            return D
        # Cooperate if at most 13 turns have been played.
        if turn <= 13:
            return C
        # Defect if our plan says that defecting now gains at least 1.33 points.
        if planned_gain >= 1.33:
            return D
        # Defect if we just defected, and they have let at least 2 defections of ours pass.
        if we_defected and self.pardons >= 2:
            return D
        # Defect if we have never defected, and at least 5% of their moves were defections.
        if self.our_defections <= 0 and hostility >= 0.05:
            return D
        # Cooperate if at least 31 turns have been played, they defected the turn before last,
        # and they have defected at most 11 times more than we have.
        if turn >= 31 and they_had_defected and self.their_lead <= 11:
            return C
        # Defect if they have defected at most 11 times, and they have answered at least 28% of
        # our cooperation with defection.
        if self.their_defections <= 11 and betrayal_rate >= 0.28:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
