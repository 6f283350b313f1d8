import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo b042bd"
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
        self.betrayals = self.their_d_streak = self.peace = self.mean_payoff = 0
        self.recent_surplus = self.episode = 0
        self.planned_gain_memory = [[0.0] * 256 for _ in range(3)]
        self.streak_gain_memory = [[0.0] * 256 for _ in range(2)]
        self.share_room_memory = [[0.0] * 256 for _ in range(1)]
        self.leverage_memory = [[0.0] * 256 for _ in range(2)]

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

    @staticmethod
    def update_streak_gain(
        turn, we_defected, they_defected, R, S, T, P, runs: list, values: list, anger=0.6,
        sulk=0.35, trust=2.0, fade=0.95, horizon=0.96, patience=15.0
    ) -> float:
        """Defecting now would gain {}, given how they answer runs of our moves."""
        # A state is our run (0-2: one to three or more C; 3-5: the same of D) and their last move.
        state = int(runs[64]) if turn > 1 else 4
        runs[state] = fade * runs[state] + 1
        runs[16 + state] = fade * runs[16 + state] + they_defected
        run = min(5, max(3, state // 2 + 1)) if we_defected else (min(2, state // 2 + 1) if state < 6 else 0)
        now = 2 * run + int(they_defected)
        runs[64] = now
        old, new, gain = turn % 2 * 16, 16 - turn % 2 * 16, 0.0
        for side in range(4):
            # Each longer run leans on what the shorter one has shown.
            chance = (0.0, sulk, anger, anger + sulk * (1 - anger))[side]
            for length in range(3):
                cell = side // 2 * 6 + 2 * length + side % 2
                chance = (runs[16 + cell] + trust * chance) / (runs[cell] + trust)
                step = 2 * min(2, length + 1)
                c, d = (old + step, old + 6) if side < 2 else (old, old + 6 + step)
                if_c = (1 - chance) * (R + values[c]) + chance * (S + values[c + 1])
                if_d = (1 - chance) * (T + values[d]) + chance * (P + values[d + 1])
                values[new + cell] = horizon * max(if_c, if_d)
                gain = if_d - if_c if cell == now else gain
        return gain - patience / (turn + 10)

    @staticmethod
    def update_share_room(
        turn, our_defections, we_defected, they_defected, provoked, they_had_defected,
        quota: list, first_quota=0.5, quota_margin=0.95, quota_growth=0.02
    ) -> float:
        """We have room for {} more defections below the share that last made them strike."""
        if turn <= 1:
            quota[0] = first_quota
        share = (our_defections - we_defected) / max(1, turn - 1)
        if provoked and they_defected and not they_had_defected:
            quota[0] = quota_margin * share
        elif provoked and not they_defected:
            quota[0] = max(quota[0], share + quota_growth / max(1, our_defections))
        return quota[0] * (turn + 1) - our_defections - 1

    @staticmethod
    def update_leverage(
        turn, episode, they_defected, past: list, weight: list, first_pull=0.7,
        learning=0.4, settling=0.06
    ) -> float:
        """One defection of ours draws {} defections from them in all."""
        # Regress their move on a constant, our last four moves and their last two.
        past[0] = 1.0
        error = they_defected - first_pull * past[1]
        for i in range(7):
            error -= weight[i] * past[i]
        for i in range(7):
            weight[i] += learning / (2 + settling * turn) * max(-1.0, min(1.0, error)) * past[i]
        for i in range(6, 1, -1):
            past[i] = past[i - 1]
        past[1], past[5] = episode % 4 // 2 - 0.5, they_defected - 0.5
        pull = first_pull + weight[1] + weight[2] + weight[3] + weight[4]
        return pull / max(0.2, 1 - weight[5] - weight[6])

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
        self.their_d_streak = self.their_d_streak + 1 if they_defected else 0
        self.peace = self.peace + 1 if not we_defected and not they_defected else 0
        betrayal_rate = self.betrayals / (turn - self.provocations)
        payoff = (P if they_defected else T) if we_defected else S if they_defected else R
        self.mean_payoff += (payoff - self.mean_payoff) / turn
        self.recent_surplus += 0.1 * (payoff - R - self.recent_surplus)
        self.episode = self.episode % 16 * 4 + 2 * we_defected + they_defected
        planned_gain = self.update_planned_gain(turn, self.episode, R, S, T, P, *self.planned_gain_memory)
        streak_gain = self.update_streak_gain(turn, we_defected, they_defected, R, S, T, P, *self.streak_gain_memory)
        share_room = self.update_share_room(turn, self.our_defections, we_defected, they_defected, provoked, they_had_defected, *self.share_room_memory)
        leverage = self.update_leverage(turn, self.episode, they_defected, *self.leverage_memory)

        # Defect if this is the last turn.
        if turns_left <= 1:
            return D
        # Defect if they have defected at most 25 times, we have earned at most 2.08 points a
        # turn, our plan says that defecting now loses at least 0.12 points, and we have room
        # for at most -3.03 more defections below the share that last made them strike.
        if self.their_defections <= 25 and self.mean_payoff <= 2.08 and planned_gain <= -0.12 and share_room <= -3.03:
            return D
        # Cooperate if both just cooperated, we have room for at most 0.55 more defections below
        # the share that last made them strike, and one defection of ours draws at least 0.32
        # defections from them in all.
        if self.peace >= 1 and share_room <= 0.55 and leverage >= 0.32:
            return C
        # Cooperate if our plan says that defecting now loses at least 0.89 points, and
        # defecting now would gain at most -1.56, given how they answer runs of our moves.
        if planned_gain <= -0.89 and streak_gain <= -1.56:
            return C
        # Defect if they have defected at most 11 times, we have lately earned at most 0.99
        # points a turn less than peace would pay, we have room for at least 1.03 more
        # defections below the share that last made them strike, and one defection of ours draws
        # at most 0.3 defections from them in all.
        if self.their_defections <= 11 and self.recent_surplus >= -0.99 and share_room >= 1.03 and leverage <= 0.3:
            return D
        # Defect if they have replied to at most 3 defections of ours, they have answered at
        # least 76% of our cooperation with defection, and we have lately earned at most 0.65
        # points a turn less than peace would pay.
        if self.provocations <= 3 and betrayal_rate >= 0.76 and self.recent_surplus >= -0.65:
            return D
        # Cooperate if defecting now would gain at most -1.16, given how they answer runs of our
        # moves, and we have room for at most 0.11 more defections below the share that last
        # made them strike.
        if streak_gain <= -1.16 and share_room <= 0.11:
            return C
        # Defect if they have replied to at most 8 defections of ours, they just cooperated, we
        # have room for at least -1.85 more defections below the share that last made them
        # strike, and we have room for at most -1 more defections below the share that last made
        # them strike.
        if self.provocations <= 8 and self.their_d_streak <= 0 and share_room >= -1.85 and share_room <= -1.0:
            return D
        # Cooperate if our plan says that defecting now gains at most 0.16 points, and defecting
        # now would gain at least -1.49, given how they answer runs of our moves.
        if planned_gain <= 0.16 and streak_gain >= -1.49:
            return C
        # Defect if defecting now would gain at least -0.15, given how they answer runs of our
        # moves.
        if streak_gain >= -0.15:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
