import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    # A turn is one letter: R both cooperated, S only we did, T only they did, P neither.
    LETTER = {(C, C): "R", (C, D): "S", (D, C): "T", (D, D): "P"}
    PAYOFF = {"R": 3, "S": 0, "T": 5, "P": 1}
    STATES = [a + b for a in "RSTP" for b in "RSTP"]

    # Known lines, as (opening, loop). We follow the first that fits the match so far.
    # In a line, C or D stands for that move of ours, whatever they play.
    BOOK = [
        ("", "R"),  # never start a quarrel
        ("RSPPP", "R"),  # Predator
        ("SPTTR", "T"),  # EasyGo gives in for good
        ("SPTTSTRRR", "RTT"),  # Downing cooperates while we reward over a third of it
        ("SPTTST", "R"),
        ("SPTTSTS", "R"),
        ("SPT", "R"),  # Downing
        ("SPTT", "R"),
        ("SPTTS", "R"),  # make peace if it hits back
        ("SPTTP", "R"),
        ("SPTTPS", "R"),
        ("SPTTTP", "R"),
        ("SPTTTPS", "R"),
        ("STR", "T"),  # Prober 2, Opposite Grudger
        ("STRTPS", "R"),  # Tester and its kin hit back
        ("RRRRSP", "T"),  # Cooperator Hunter
        ("RRRRRRSPSSP", "T"),  # Adaptive
        ("RRRSP", "T"),  # Tricky Cooperator
        ("RRSTSPPTRSTSTRSTSPTST", "R"),  # Prober 4
        ("R" * 15 + "ST" + "R" * 52, "ST" + "R" * 68),  # AdaptorBrief
        ("RRSTRS", "TTP"),  # Cycler CCD
        ("RSP", "T"),  # Anti Tit For Tat, pi, e
        ("RSTRS", "T"),  # Hopeless
        ("RSTS", "TP"),  # Alternator
        ("STSTSRS", "TP"),  # Cycler DC
        ("STSPSS", "R"),  # Winner21
        ("STRPPS", "T"),  # Win-Shift Lose-Stay
        ("SPTTRP", "T"),  # Bully
        ("RSTSPPSSPTSSPPPSSTPPPSRRSRSTSSRSTSSP", "R"),  # TF2
        ("SPPPRSPPP", "T"),  # Tricky Defector
        ("RRRRRSTRRRRS", "TTTTTP"),  # Cycler CCCCCD
        ("RRRSTRRS", "TTTP"),  # Cycler CCCD
        ("RSPTPT", "D"),  # AntiCycler, ThueMorseInverse
        ("SPTPPS", "PTS"),  # UsuallyDefects
        ("STSTSRRRRR", "TR"),  # Pun1, Hard Go By Majority
        # The first punishment shows a voter's window: defect in just under half of it.
        ("STSTSRRRRR" + "TR" * 2 + "TSCC", "TRTRR"),
        *[("STSTSRRRRR" + "TR" * n + "TSCC", "TR" * n + "RR") for n in (4, 9, 19)],
        ("STSTSRRRRRTS", "R"),  # Suspicious Tit For Tat
        ("RRRRRST" + "R" * 18, "R"),  # Colbert punishes tests
        ("SPPPSTR", "T"),  # Gradual Killer only looks at turns 6 and 7
        ("RSTRRR", "R"),  # Detective becomes Tit For Tat once punished
        ("RRRRRSTSTSRRRRRSTP", "SRT"),  # DoubleResurrection
        ("STRTTP", "C"),  # Average Copier mirrors our rate of cooperation
        ("SPTPT", "PT"),  # Desperate
        ("SPTPPR", "PPT"),  # Cycler DDC
        ("SPPPSPP", "D"),  # Defector, Aggravater, Better and Better
        ("RSPPPSP", "D"),  # Handshake, CollectiveStrategy
        ("R" * 36 + "STRRRR", "TSTR"),  # Harrington
        ("R" * 36 + "STRRRR", "C"),
        ("RRRSTSTRRS", "TPTTTP"),  # Cycler CCCDCD
        ("STRPTS", "D"),  # ThueMorse ignores our moves
        ("SPPTST", "D"),  # so does Random
        # end of book
    ]

    PATIENCE = 20  # turns after their first defection before the learner takes over
    MEMORY = 1.014  # weight that old evidence keeps at each new observation
    FORESIGHT = 0.7877  # discount of future payoffs
    PRIOR = 1.095  # weight of the belief that they copy our last move
    BACKOFF = 0.3475  # weight of one-turn habits in the estimate of two-turn habits

    def __init__(self):
        super().__init__()
        self.trace = ""
        self.lines = [(opening + loop * 200) for opening, loop in self.BOOK]
        self.offences = 0
        self.trial_start = None  # turn on which the trial of cooperation began
        self.trial_over = False
        self.sentence = []
        self.habits = {}  # recent turns -> (their cooperations next, observations)
        self.values = dict.fromkeys(self.STATES, 0.08876)

    def strategy(self, opponent):
        """Play from the book if possible, else Gradual at first, then a learned best reply."""
        if self.history:
            self.observe(self.LETTER[self.history[-1], opponent.history[-1]])
        turn = len(self.trace)
        # For AdaptorBrief (+0.01), Evolved ANN 5 Noise 05 (+0.01), First by Graaskamp (+0.01),
        # Fortress3 (+0.01) and 155 more.
        if self.match_attributes["length"] - turn <= 1:
            return D  # no future to protect
        if turn:
            last = self.trace[-1]
            fits = (last, "D" if last in "TP" else "C")
            self.lines = [line for line in self.lines if line[turn - 1] in fits and line[turn:]]
        if self.lines:
            return C if self.lines[0][turn] in "RSC" else D
        story = self.trace.lstrip("R")  # everything since their first defection
        quarrel = len(story)
        # For Worse and Worse (+0.17), Cautious QLearner (+0.17), Second by RichardHufford (+0.10),
        # Risky QLearner (+0.07) and 2 more.
        if turn - quarrel < 30 and story.startswith("STRRR") and set(story[5:]) <= {"T"}:
            return D  # they took our punishment meekly: press on until they object
        # One that was long friendly and does not hold a grudge is best left to Gradual.
        mild = turn - quarrel >= 30 and self.trace.count("R") + self.trace.count("T") > 0.5648 * turn
        mild = mild and story.count("P") <= 4 + story.count("T") / 2  # punishing must pay
        # For Second by RichardHufford (+0.10).
        if story.startswith("STRRRTPPPSR") and story.count("S") <= 10:
            return D if story.endswith("RS") else C  # firm when pressed: only answer its lapses
        # For SolutionB5 (+1.98), Cautious QLearner (+1.59), Hesitant QLearner (+1.58), Evolved ANN
        # 5 Noise 05 (+1.11) and 20 more.
        if quarrel < self.PATIENCE or mild:
            return self.gradual()
        return C if self.on_trial() else self.best_reply()

    def observe(self, letter):
        """Record how they answered the last one and two turns."""
        for context in {self.trace[-1:], self.trace[-2:]}:
            kind, seen = self.habits.get(context, (0, 0))
            self.habits[context] = (kind * self.MEMORY + (letter in "RT"), seen * self.MEMORY + 1)
        self.trace += letter

    def mean(self, letters):
        return sum(self.PAYOFF[x] for x in letters) / len(letters)

    def on_trial(self):
        """Once, if they are responsive and we earn little, cooperate for as long as it pays."""
        # For Calculator (+0.39), Stochastic Cooperator (+0.21), Worse and Worse 2 (+0.12),
        # Knowledgeable Worse and Worse (+0.03).
        if self.trial_over:
            return False
        if self.trial_start is None:
            self.to_beat = self.mean(self.trace[-20:])
            # For Hesitant QLearner (+1.57), Random Tit for Tat (+0.73), Meta Hunter Aggressive
            # (+0.64), First by Anonymous (+0.30) and 13 more.
            if self.to_beat >= 2.16 or not self.is_responsive():
                return False
            self.trial_start = len(self.trace)
        trial = self.trace[self.trial_start :]
        shortfall = (self.to_beat - self.mean(trial)) * len(trial) if trial else 0
        self.trial_over = shortfall > 14 or trial.endswith("S" * 9)
        return not self.trial_over

    def is_responsive(self):
        """Whether they cooperate clearly more after our cooperation than after our defection."""
        pairs = list(zip(self.trace, self.trace[1:]))
        after_c = [b in "RT" for a, b in pairs if a in "RS"]
        after_d = [b in "RT" for a, b in pairs if a in "TP"]
        return sum(after_c) / (len(after_c) + 1) > sum(after_d) / (len(after_d) + 1) + 0.168

    def gradual(self):
        """Answer offence n with n defections, then offer peace twice."""
        if not self.sentence and self.trace[-1] in "SP":
            self.offences += 1
            self.sentence = [D] * self.offences + [C] * 2
        return self.sentence.pop(0) if self.sentence else C

    def chance(self, state):
        """Estimate the chance that they cooperate after these two turns."""
        guess = 1.0 if state[-1] in "RS" else 0.03777
        for context, weight in ((state[-1], self.PRIOR), (state, self.BACKOFF)):
            kind, seen = self.habits.get(context, (0, 0))
            guess = (kind + weight * guess) / (seen + weight)
        return guess

    def best_reply(self):
        """Plan against the learned habits by value iteration, resumed from the last turn."""
        chances = {state: self.chance(state) for state in self.STATES}

        def worth(state):
            p, last = chances[state], state[-1]
            r, s, t, q = (self.PAYOFF[x] + self.FORESIGHT * self.values[last + x] for x in "RSTP")
            return p * r + (1 - p) * s, p * t + (1 - p) * q

        for _ in range(4 if self.values["RR"] else 40):
            self.values = {state: max(worth(state)) for state in self.STATES}
        cooperate, defect = worth(self.trace[-2:])
        return C if cooperate >= defect else D
    # EVOLVE-BLOCK-END
