import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo 1034b1"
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
        self.their_defections = self.retaliations = self.conflict_age = self.episode = 0
        self.planned_gain_memory = [[0.0] * 256 for _ in range(3)]

    @staticmethod
    def update_planned_gain(
        turn, episode, R, S, T, P, seen: list, defections: list, worth: list, after_s=0.6,
        after_t=0.5, after_p=0.7, doubt=3.0, recall=0.9, foresight=0.97, curiosity=1.0,
        caution=0.1, goodwill=15.0
    ) -> float:
        """What defecting now would gain in the long run, if they keep the habits seen so far."""
        # Count their move by the two outcomes before it, and by the last one. Old counts fade.
        for cell in (episode // 4, 16 + episode // 4 % 4):
            seen[cell] = recall * seen[cell] + 1
            defections[cell] = recall * defections[cell] + episode % 2
        # Look one turn further ahead from each pair of last outcomes. `worth` has two halves: the
        # worth of each pair as it was a turn ago, and as it is now.
        old, new, gain = turn % 2 * 16, 16 - turn % 2 * 16, 0.0
        for last in range(4):
            # Where a cell has seen little, lean on the coarser one, and that on a first guess.
            guess, after = (0.0, after_s, after_t, after_p)[last], old + 4 * last
            usual = (defections[16 + last] + doubt * guess) / (seen[16 + last] + doubt)
            # A defection that has seldom been tried here may teach us something.
            lesson = curiosity / (seen[4 * last + 2] + seen[4 * last + 3] + 1)
            r, s = R + worth[after], S + worth[after + 1]
            t, p = T + worth[after + 2] + lesson, P + worth[after + 3]
            for pair in range(last, 16, 4):
                chance = (defections[pair] + doubt * usual) / (seen[pair] + doubt)
                if_c, if_d = r + chance * (s - r), t + chance * (p - t)
                worth[new + pair] = foresight * (max(if_c, if_d) - caution * abs(if_d - if_c))
                gain = if_d - if_c if pair == episode % 16 else gain
        # Early on the plan sees only a few turns ahead, and so too little of what defecting costs.
        return gain - goodwill / (turn + 10)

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
        self.their_defections += they_defected
        self.retaliations += they_defected and provoked
        self.conflict_age += self.conflict_age > 0 or we_defected or they_defected
        hostility = self.their_defections / turn
        self.episode = self.episode % 16 * 4 + 2 * we_defected + they_defected
        planned_gain = self.update_planned_gain(turn, self.episode, R, S, T, P, *self.planned_gain_memory)

        # Cooperate if at most 20 turns have been played, they have defected at least 4 times,
        # and our plan says that defecting now loses at least 0.6 points.
        if turn <= 20 and self.their_defections >= 4 and planned_gain <= -0.6:
            return C
        # Defect if we just defected, and our plan says that defecting now gains at least 0.11
        # points.
        if we_defected and planned_gain >= 0.11:
            return D
        # Defect if we just defected, they defected the turn before last, and our plan says that
        # defecting now loses at most 0.01 points.
        if we_defected and they_had_defected and planned_gain >= -0.01:
            return D
        # Defect if this is the last turn.
        if turns_left <= 1:
            return D
        # Defect if they defected the turn before last, they have never hit back, our plan says
        # that defecting now loses at most 0.33 points, and our plan says that defecting now
        # loses at least 0.11 points.
        if they_had_defected and self.retaliations <= 0 and planned_gain >= -0.33 and planned_gain <= -0.11:
            return D
        # Cooperate if the first defection was at least 6 turns ago, and our plan says that
        # defecting now gains at most 0.25 points.
        if self.conflict_age >= 6 and planned_gain <= 0.25:
            return C
        # Defect if at least 8 turns have been played, at most 90% of their moves were
        # defections, and our plan says that defecting now gains at least 0.02 points.
        if turn >= 8 and hostility <= 0.9 and planned_gain >= 0.02:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
