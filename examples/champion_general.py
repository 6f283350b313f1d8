import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo e57637"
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
        self.our_defections = self.their_defections = self.our_c_streak = 0
        self.conflict_age = self.their_lead = self.their_temper = self.episode = 0
        self.streak_gain_memory = [[0.0] * 256 for _ in range(2)]
        self.raid_due_memory = [[0.0] * 256 for _ in range(1)]
        self.sway_memory = [[0.0] * 256 for _ in range(1)]
        self.share_room_memory = [[0.0] * 256 for _ in range(1)]

    @staticmethod
    def update_streak_gain(
        turn, we_defected, they_defected, R, S, T, P, tally: list, outlook: list, fade=0.95,
        caution=0.8, patience=0.96, anger=0.55, malice=0.271
    ) -> float:
        """What defecting now would gain in the long run, by how they lately answered our streaks."""
        # A state is our last move, the length of its streak (1, 2, 3 or more), and their last move.
        was, we, they = int(tally[40]), int(we_defected), int(they_defected)
        for cell in (was, 12 + was // 6 * 2 + was % 2):
            tally[cell] = fade * tally[cell] + 1
            tally[20 + cell] = fade * tally[20 + cell] + they
        now = 6 * we + they + (min(was % 6 // 2 * 2 + 2, 4) if was // 6 == we else 0)
        tally[40] = now
        old, new, gain = turn % 2 * 12, 12 - turn % 2 * 12, 0.0
        for last in range(4):
            prior = anger * (last // 2) + malice * (last % 2)
            usual = (tally[32 + last] + caution * prior) / (tally[12 + last] + caution)
            for run in range(3):
                state, longer = last // 2 * 6 + 2 * run + last % 2, min(2 * run + 2, 4)
                c, d = (old + longer, old + 6) if last < 2 else (old, old + 6 + longer)
                chance = (tally[20 + state] + caution * usual) / (tally[state] + caution)
                if_c = (1 - chance) * (R + outlook[c]) + chance * (S + outlook[c + 1])
                if_d = (1 - chance) * (T + outlook[d]) + chance * (P + outlook[d + 1])
                outlook[new + state] = patience * max(if_c, if_d)
                gain = if_d - if_c if state == now else gain
        return gain

    @staticmethod
    def update_raid_due(
        they_defected, we_defected, provoked, our_c_streak, raid: list, backoff=1.0,
        tries=1.6, pardon=0.15
    ) -> bool:
        """Our next defection is due, at the closest spacing that they have not punished."""
        # raid: the Cs to leave between our Ds, and recent punishments of Ds that met a C.
        if provoked and raid[2] > 0:
            if they_defected:
                raid[1] += 1
                if raid[4] == 0:
                    raid[0] += backoff
                raid[4] = 1
            else:
                raid[1] = max(0.0, raid[1] - pardon)
                raid[3] += 1
        if not we_defected:
            raid[4] = 0
        raid[2] = 1 if we_defected and not they_defected else 0
        return raid[3] > 0 and raid[1] < tries and not they_defected and our_c_streak >= raid[0]

    @staticmethod
    def update_sway(
        turn, episode, answers: list, lasting=0.98, belief=0.952, expected=0.701
    ) -> float:
        """Our D raises their chance of defecting by {}, their own last move being the same."""
        if turn > 1:
            cell = episode // 4 % 4
            answers[cell] = lasting * answers[cell] + 1
            answers[4 + cell] = lasting * answers[4 + cell] + episode % 2
        effect, evidence = belief * expected, belief + 0.001
        for last in range(2):
            after_c, after_d = answers[last], answers[2 + last]
            if after_c > 0 and after_d > 0:
                share = after_c * after_d / (after_c + after_d)
                effect += share * (answers[6 + last] / after_d - answers[4 + last] / after_c)
                evidence += share
        return effect / evidence

    @staticmethod
    def update_share_room(
        turn, we_defected, they_defected, our_defections, bounds: list, strikes=2.5
    ) -> float:
        """After one more D, our share of defections stays {} under the limit that they enforce."""
        # bounds: 1 - the lowest share punished, the highest share tolerated, and surprises.
        if turn > 1:
            share = (our_defections - int(we_defected)) / (turn - 1)
            if not they_defected:
                bounds[1] = max(bounds[1], share)
            elif 1 - share > bounds[0]:
                bounds[0] = 1 - share
                bounds[2] += 1
        limit = 1 - bounds[0]
        if bounds[2] == 0 or bounds[2] > strikes or bounds[1] >= limit:
            return -1.0
        return limit - (our_defections + 1) / (turn + 1)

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
        R, P, S, T = map(float, self.match_attributes["game"].RPST())
        self.our_defections += we_defected
        self.their_defections += they_defected
        self.our_c_streak = self.our_c_streak + 1 if not we_defected else 0
        self.conflict_age += self.conflict_age > 0 or we_defected or they_defected
        self.their_lead += they_defected - we_defected
        self.their_temper += 0.15 * (they_defected - self.their_temper)
        self.episode = self.episode % 16 * 4 + 2 * we_defected + they_defected
        streak_gain = self.update_streak_gain(turn, we_defected, they_defected, R, S, T, P, *self.streak_gain_memory)
        raid_due = self.update_raid_due(they_defected, we_defected, provoked, self.our_c_streak, *self.raid_due_memory)
        sway = self.update_sway(turn, self.episode, *self.sway_memory)
        share_room = self.update_share_room(turn, we_defected, they_defected, self.our_defections, *self.share_room_memory)

        # Cooperate if we have cooperated for at most 3 turns running, After one more D, our
        # share of defections stays at least -0.2 under the limit that they enforce., and After
        # one more D, our share of defections stays at most 0.06 under the limit that they
        # enforce..
        if self.our_c_streak <= 3 and share_room >= -0.2 and share_room <= 0.06:
            return C
        # Defect if After one more D, our share of defections stays at least 0.01 under the
        # limit that they enforce..
        if share_room >= 0.01:
            return D
        # Defect if the first defection was at least 41 turns ago, and streak_gain is at least
        # 0.33.
        if self.conflict_age >= 41 and streak_gain >= 0.33:
            return D
        # Defect if this is the last turn.
        if turns_left <= 1:
            return D
        # Defect if they just defected, we cooperated the turn before last, and they have
        # defected at most 3 times.
        if they_defected and not provoked and self.their_defections <= 3:
            return D
        # Cooperate if streak_gain is at most -0.39.
        if streak_gain <= -0.39:
            return C
        # Cooperate if they have defected at least 22 times, and Our D raises their chance of
        # defecting by at least -0.12, their own last move being the same..
        if self.their_defections >= 22 and sway >= -0.12:
            return C
        # Defect if at least 16 turns have been played, not raid_due, and Our D raises their
        # chance of defecting by at most 0.49, their own last move being the same..
        if turn >= 16 and not raid_due and sway <= 0.49:
            return D
        # Cooperate if streak_gain is 1.01 to 1.24.
        if streak_gain >= 1.01 and streak_gain <= 1.24:
            return C
        # Cooperate if they have defected at most 11 times, streak_gain is at least 1.13, and
        # Our D raises their chance of defecting by at least 0.35, their own last move being the
        # same..
        if self.their_defections <= 11 and streak_gain >= 1.13 and sway >= 0.35:
            return C
        # Cooperate if they have defected at least 3 times more than we have, and streak_gain is
        # at most 0.5.
        if self.their_lead >= 3 and streak_gain <= 0.5:
            return C
        # Defect if raid_due.
        if raid_due:
            return D
        # Cooperate if at least 48% of their recent moves were defections, and streak_gain is at
        # most 0.28.
        if self.their_temper >= 0.48 and streak_gain <= 0.28:
            return C
        # Defect if streak_gain is at least 1.06, and Our D raises their chance of defecting by
        # at least 0.26, their own last move being the same..
        if streak_gain >= 1.06 and sway >= 0.26:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
