import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    name = "Evolvo"

    def __init__(self):
        super().__init__()
        self.offences = 0
        self.sentence = []

    def strategy(self, opponent):
        """Rules choose a plan, and moves to make first. A later rule overrules an earlier."""
        turn = len(self.history)
        length = self.match_attributes["length"]
        if turn == 0:
            self.script, self.plan = [], self.usual
        if turn >= 1:
            # For Anti Tit For Tat (+0.12), Bully (+0.12), Negation (+0.12), Tricky Defector (+0.07)
            # and 8 more.
            if self.history[-20:].count(D) >= 17 and opponent.history[-3:].count(D) <= 0:
                self.script = [D]
        if turn >= 3 and turn % 5 == 0:
            # For TF1 (+1.40), DoubleResurrection (+0.47), Random Tit for Tat (+0.35), Hesitant
            # QLearner (+0.24) and 18 more.
            if (
                opponent.defections / (turn + 1) >= 0.3082
                and opponent.history[-3:].count(D) >= 3
                and self.answer_rate(opponent, C) <= 0.364
            ):
                self.script = [C, D]
                self.plan = self.tit_for_tat
        if turn >= 5 and turn % 10 == 0:
            # For ZD-Extort-2 v2 (+0.01), Stochastic WSLS (+0.00).
            if (
                opponent.defections >= 83
                and self.defections <= 76
                and opponent.defections - self.defections <= 13
            ):
                self.plan = self.anti_tit_for_tat
        if turn >= 15 and turn % 10 == 0:
            # For First by Tullock (+0.13), Stochastic Cooperator (+0.07), Second by Tranquilizer
            # (+0.03), ZD-Extort3 (+0.03) and 3 more.
            if (
                self.defections / (turn + 1) >= 0.2947
                and self.history[-3:].count(D) >= 3
                and self.history[-5:].count(D) <= 4
                and self.answer_rate(opponent, D) >= 0.4737
            ):
                self.script = [D, C, C]
                self.plan = self.punish_5_in_5
        if turn >= 48 and turn % 10 == 0:
            # For ZD-Extort-4 (+0.30), Burn Both Ends (+0.28), ZD-Extort-2 v2 (+0.27), ZD-Extort3
            # (+0.25) and 9 more.
            if (
                opponent.history[-5:].count(D) >= 1
                and self.history[-40:].count(D) <= 39
                and self.answer_rate(opponent, D) >= 0.925
            ):
                self.script = [C]
                self.plan = self.cooperate
        if turn == 2:
            # For First by Downing (+3.77), EasyGo (+1.97), SolutionB1 (+1.97), Fortress4 (+0.99)
            # and 14 more.
            if opponent.defections >= 2:
                self.plan = self.defect
            # For Opposite Grudger (+1.95), Prober 2 (+1.95), Willing (+1.17), Win-Shift Lose-Stay
            # (+0.04) and 5 more.
            if opponent.history[-2:] == [D, C]:
                self.plan = self.defect_until_4_then_settle_plus_2
            # For Prober 2 (+1.98), Hard Go By Majority (+0.99), Hard Go By Majority: 40 (+0.83),
            # Hard Go By Majority: 20 (+0.74) and 12 more.
            if opponent.history[-2:] == [D, C]:
                self.script = [C, C]
        if turn == 3:
            # For TF2 (+1.02), Hopeless (+0.50), Alternator (+0.39), Arrogant QLearner (+0.10) and 5
            # more.
            if str(opponent.history).startswith("CD"):
                self.script = [D, C, D]
                self.plan = self.defect
            # For Winner21 (+0.47), Average Copier (+0.07).
            if opponent.history[-3:] == [D, C, D]:
                self.script = [C, C, C, C, C, C, C, C]
                self.plan = self.tit_for_tat
            # For Anti Tit For Tat (+0.03), Negation (+0.01), $\phi$ (+0.01), $\pi$ (+0.01) and 6
            # more.
            if str(opponent.history).startswith("CDD"):
                self.script = [D]
            # For SelfSteem (+0.02), Sneaky Tit For Tat (+0.01), Meta Winner Memory One (+0.01), ZD-
            # Extort-2 v2 (+0.01) and 3 more.
            if self.defections <= 0 and opponent.history[-3:].count(D) >= 1:
                self.script = [D]
        if turn == 4:
            # For Fortress4 (+0.95), Tricky Defector (+0.15).
            if opponent.history[-40:].count(D) >= 4:
                self.script = [C]
                self.plan = self.defect
            # For Predator (+1.94), Calculator (+0.38).
            if opponent.history[-4:] == [C, D, D, D]:
                self.script = [D, C, C, C, C, C]
                self.plan = self.tit_for_tat
            # For Tricky Cooperator (+0.91), Cycler CCCD (+0.80), Cycler CCCDCD (+0.30), Bush
            # Mosteller (+0.06).
            if str(opponent.history).startswith("CCCD"):
                self.plan = self.defect
        if turn == 5:
            # For First by Downing (+3.18), Detective (+0.14), First by Anonymous (+0.00).
            if opponent.history[-4:] == [D, C, C, D]:
                self.script = [D]
                self.plan = self.settle_plus_2
            # For Meta Hunter Aggressive (+1.44), ZD-Extort-2 v2 (+0.02).
            if opponent.history[-4:] == [C, C, C, D]:
                self.script = [C, D, D, D, D, D]
                self.plan = self.reply_CCDD
            # For Gradual Killer (+4.39).
            if opponent.defections >= 5:
                self.script = [C]
                self.plan = self.defect
            # For Cycler DC (+0.50), SolutionB5 (+0.26), Hard Go By Majority (+0.17), Hard Go By
            # Majority: 40 (+0.07) and 5 more.
            if str(opponent.history).startswith("DCDC"):
                self.script = [C, C]
                self.plan = self.cycle_DCD
            # For Meta Winner Memory One (+0.55), Sneaky Tit For Tat (+0.15), ZD-SET-2 (+0.00).
            if str(opponent.history).startswith("CCDDC"):
                self.script = [D, D]
                self.plan = self.steal_every_2
        if turn == 6:
            # For Prober 4 (+2.52), Random Tit for Tat (+0.01), ZD-Extort-4 (+0.00).
            if str(opponent.history).startswith("CCDCD"):
                self.script = [D, D]
                self.plan = self.tit_for_tat
            # For TF2 (+0.06), ZD-Extort-2 v2 (+0.02), Calculator (+0.01), Remorseful Prober (+0.01)
            # and 2 more.
            if str(opponent.history).startswith("CDCDD"):
                self.plan = self.cooperate_until_5_then_reply_DDCC
            # For Fortress3 (+0.64).
            if str(opponent.history).startswith("DDDC"):
                self.script = [C, C]
                self.plan = self.reply_CCDD
            # For Hesitant QLearner (+0.10), DoubleResurrection (+0.08), Cycler CCCCCD (+0.01),
            # Second by Colbert (+0.01) and 1 more.
            if str(opponent.history).startswith("CCCCCD"):
                self.plan = self.win_stay_lose_shift
            # For Average Copier (+0.06), Prober (+0.02), Ripoff (+0.02), Second by Gladstein
            # (+0.02) and 1 more.
            if str(opponent.history).startswith("DCCCCD"):
                self.plan = self.cooperate
            # For Calculator (+0.07).
            if str(opponent.history).startswith("CDDDDD"):
                self.plan = self.altered_defect_until_6_then_punish_2_in_2
        if turn == 7:
            # For TF1 (+1.99).
            if str(opponent.history).startswith("CCDCCDD"):
                self.script = [C]
                self.plan = self.cycle_CD
            # For ThueMorse (+0.36), Random (+0.04), First by Anonymous (+0.03), Bush Mosteller
            # (+0.03).
            if str(opponent.history).startswith("DCCDC"):
                self.script = [D, D, D, D]
                self.plan = self.reply_CDDD
            # For Cycler CCD (+0.06).
            if str(opponent.history).startswith("CCDCCDC"):
                self.plan = self.reply_CDDD
            # For First by Downing (+3.13), First by Anonymous (+0.02).
            if str(opponent.history).startswith("DDCCDC"):
                self.plan = self.cycle_CD
        if turn == 8:
            # For UsuallyDefects (+1.29).
            if str(opponent.history).startswith("DDCDDD"):
                self.script = [D, C]
                self.plan = self.steal_every_5
            # For TF2 (+1.37).
            if str(opponent.history).startswith("CDCDDDDD"):
                self.script = [D, C, D, D, D, C, D, D]
                self.plan = self.cooperate
            # For DoubleResurrection (+0.06), Second by Colbert (+0.02), Naive Prober (+0.00).
            if str(opponent.history).startswith("CCCCCDC"):
                self.plan = self.defect
        if turn == 9:
            # For Adaptive (+1.88), Bush Mosteller (+0.02).
            if opponent.history[-4:] == [C, D, D, D]:
                self.plan = self.defect
            # For Hard Go By Majority (+0.30), SolutionB5 (+0.27), Prober 3 (+0.05), Suspicious Tit
            # For Tat (+0.05) and 3 more.
            if str(opponent.history).startswith("DCDCCC"):
                self.plan = self.altered_reply_DDCD_until_3_then_reply_CCCD
            # For Meta Hunter Aggressive (+0.11).
            if str(opponent.history).startswith("CCCCDDDCC"):
                self.script = [C, D]
                self.plan = self.reply_CDDD
        if turn == 10:
            # For Meta Hunter Aggressive (+0.03).
            if str(opponent.history).startswith("CCCCDDDCCC"):
                self.script = [D, C]
                self.plan = self.defect
            # For Fortress4 (+1.17).
            if str(opponent.history).startswith("DDDDCC"):
                self.script = [D, D, D]
                self.plan = self.cooperate
            # For Hard Go By Majority: 5 (+0.68), Hard Go By Majority: 10 (+0.07), Hard Go By
            # Majority: 20 (+0.06), Hard Go By Majority: 40 (+0.02).
            if str(opponent.history).startswith("DCDCCCCCCC"):
                self.script = [C, D, C]
                self.plan = self.reply_DCCD
        if turn == 11:
            # For Cycler DC (+0.39).
            if str(opponent.history).startswith("DCDCD"):
                self.script = [C]
                self.plan = self.defect
            # For AdaptorLong (+0.19), ZD-Extort-2 (+0.06), Knowledgeable Worse and Worse (+0.03),
            # Calculator (+0.03) and 1 more.
            if self.history[-10:].count(D) <= 1 and opponent.history[-5:].count(D) >= 1:
                self.plan = self.anti_tit_for_tat
        if turn == 13:
            # Changes some moves, without a gain that we could measure.
            if str(opponent.history).startswith("CCCCCDCCCCCDC"):
                self.script = [D, C, D]
                self.plan = self.reply_CDDD
        if turn == 14:
            # For ZD-Extort3 (+0.06), ZD-Extort-2 (+0.05), ZD-Mischief (+0.02).
            if self.defections <= 1 and opponent.history[-3:].count(D) >= 1:
                self.plan = self.reply_CDDD
        if turn == 16:
            # For Second by Tranquilizer (+0.13), TF2 (+0.08), ZD-Extort-2 (+0.03), Calculator
            # (+0.03) and 1 more.
            if self.history[-3:] == [C, D, D]:
                self.script = [D]
                self.plan = self.cooperate
        if turn == 19:
            # For Meta Hunter Aggressive (+0.03).
            if str(opponent.history).startswith("CCCCDDDCCCCDDDDDD"):
                self.script = [C]
                self.plan = self.defect
        if turn == 20:
            # For AdaptorLong (+0.36), ZD-Extort3 (+0.10), Bush Mosteller (+0.05), ZD-Mischief
            # (+0.03) and 3 more.
            if opponent.history[-3:].count(D) >= 3:
                self.plan = self.reply_CDDD
        if turn == 21:
            # For TF2 (+0.92), ZD-Extort-2 v2 (+0.04), Naive Prober (+0.00), Remorseful Prober
            # (+0.00) and 1 more.
            if str(opponent.history).startswith("CDCDD"):
                self.plan = self.altered_cycle_DDC_until_3_then_reply_DCCC
        if turn == 25:
            # For Worse and Worse (+0.22), Knowledgeable Worse and Worse (+0.11), Worse and Worse 2
            # (+0.10), Stochastic WSLS (+0.04).
            if (
                self.defections / (turn + 1) <= 0.04198
                and opponent.defections - self.defections >= 1
            ):
                self.plan = self.reply_CDDD_until_4_then_defect
        if turn == 27:
            # For Cautious QLearner (+0.32), First by Tullock (+0.19), Arrogant QLearner (+0.13),
            # Second by Tranquilizer (+0.09) and 5 more.
            if opponent.defections >= 1 and self.history[-3:].count(D) <= 0:
                self.plan = self.tit_for_tat_until_3_then_win_stay_lose_shift
        if turn == 29:
            # For Second by RichardHufford (+0.49).
            if str(opponent.history).startswith("CCCCCCCCCCCCCCCCCCCD"):
                self.plan = self.tit_for_tat
            # For Average Copier (+0.06).
            if str(opponent.history).startswith("DCDD"):
                self.script = [C, C]
                self.plan = self.tit_for_tat
        if turn == 30:
            # For TF2 (+0.91).
            if str(opponent.history).startswith("CDCDDD"):
                self.script = [C, C, D, D, D, D, D, D, D, D, D, D]
                self.plan = self.cooperate
            # Changes some moves, without a gain that we could measure.
            if str(opponent.history).startswith("DDDC"):
                self.plan = self.cooperate
        if turn == 35:
            # For Bush Mosteller (+0.03).
            if self.defections / (turn + 1) >= 0.8 and opponent.history[-40:].count(D) >= 16:
                self.script = [D, D]
                self.plan = self.reply_CDDD
            # For Hesitant QLearner (+0.10).
            if self.history[-5:].count(D) >= 5:
                self.plan = self.defect
        if turn == 37:
            # For Evolved ANN 5 Noise 05 (+0.36).
            if opponent.defections <= 3 and self.history[-4:] == [C, C, D, C]:
                self.plan = self.cycle_CCD
            # For Second by Harrington (+0.12), Stochastic Cooperator (+0.01), Knowledgeable Worse
            # and Worse (+0.01).
            if str(opponent.history).startswith("CCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCD"):
                self.script = [D, C, D, C, D, C, D, C, D, C, D, C]
                self.plan = self.reply_DDCD
        if turn == 40:
            # For DoubleResurrection (+0.01), Naive Prober (+0.01).
            if str(opponent.history).startswith("CCCCCDCD"):
                self.plan = self.cooperate
        if turn == 50:
            # For Hard Go By Majority: 10 (+0.34), Hard Go By Majority: 5 (+0.28), Hard Go By
            # Majority: 20 (+0.08), Hard Go By Majority: 40 (+0.02).
            if self.defections <= 21 and str(opponent.history).startswith("DCDCCCCCCCCCCC"):
                self.plan = self.cycle_CCDCD
        if turn == 51:
            # For First by Graaskamp (+0.84), Hard Go By Majority (+0.03), DoubleResurrection
            # (+0.02), Random (+0.01) and 3 more.
            if opponent.history[-5:].count(D) >= 1 and self.history[-3:].count(D) <= 0:
                self.plan = self.reply_DCCD
        if turn == 55:
            # For TF1 (+1.36).
            if str(opponent.history).startswith("CCDCCDDD"):
                self.script = [C, C, C, D, D]
        if turn == 59:
            # For Stochastic WSLS (+0.04), Bush Mosteller (+0.02), Burn Both Ends (+0.00).
            if opponent.history[-5:].count(D) >= 1 and self.history[-20:].count(D) <= 1:
                self.plan = self.defect
        if turn == 70:
            # For Random (+0.03), First by Anonymous (+0.03), Calculator (+0.02).
            if opponent.history[-3:].count(D) >= 3:
                self.plan = self.steal_every_5_until_46_then_defect
        if turn == 77:
            # For Worse and Worse (+0.21), Risky QLearner (+0.17), Arrogant QLearner (+0.13), Burn
            # Both Ends (+0.00).
            if self.defections <= 7 and opponent.history[-10:].count(D) >= 1:
                self.script = [C, D, C]
                self.plan = self.anti_tit_for_tat
        if turn == 80:
            # For ZD-Mem2 (+0.20), First by Tullock (+0.20), ZD-Extort-2 v2 (+0.17), ZD-Extort-2
            # (+0.15) and 5 more.
            if opponent.history[-5:].count(D) >= 4 and self.answer_rate(opponent, C) <= 0.5818:
                self.script = [D]
                self.plan = self.cooperate
        if turn == 87:
            # For TF1 (+0.85), ZD-Extortion (+0.00).
            if str(opponent.history).startswith("CCDCCDDD"):
                self.script = [C, C, D]
                self.plan = self.tit_for_tat
        if turn == 105:
            # For TF1 (+1.00).
            if str(opponent.history).startswith("CCDCCDDDDC"):
                self.plan = self.cooperate
        if turn == 110:
            # For Random (+0.30), Worse and Worse 2 (+0.27), First by Anonymous (+0.17), Stochastic
            # WSLS (+0.14) and 9 more.
            if opponent.history[-20:].count(D) >= 6 and opponent.history[-3:].count(D) >= 1:
                self.plan = self.defect
            # For TF1 (+0.93).
            if str(opponent.history).startswith("CCDCCDDDDCCDDC"):
                self.script = [C, D, C, D, C]
                self.plan = self.tit_for_tat
            # For UsuallyDefects (+0.44).
            if str(opponent.history).startswith("DDCDDD"):
                self.script = [C, D, C, D, C, D]
                self.plan = self.tit_for_tat
        if turn == 140:
            # For First by Downing (+0.29).
            if str(opponent.history).startswith("DDCCDC"):
                self.plan = self.defect
        if turn == 175:
            # For Arrogant QLearner (+0.07), Worse and Worse (+0.03), Average Copier (+0.03), Worse
            # and Worse 2 (+0.02) and 3 more.
            if self.history[-10:].count(D) >= 1 and self.history[-3:].count(D) <= 0:
                self.plan = self.defect
        if turn == 185:
            # For Evolved ANN 5 Noise 05 (+0.09), Hesitant QLearner (+0.08), First by Graaskamp
            # (+0.07), Risky QLearner (+0.06) and 6 more.
            if (
                opponent.defections - self.defections <= -4
                and str(opponent.history).startswith("CC")
            ):
                self.plan = self.defect
        if turn == length - 2:
            # For ZD-Mischief (+0.00), Calculator (+0.00), Meta Winner Memory One (+0.00).
            if opponent.defections / (turn + 1) >= 0.6214:
                self.script = [D]
            # For Hard Go By Majority (+0.01), Risky QLearner (+0.00).
            if self.defections >= 93:
                self.script = [D]
                self.plan = self.cycle_CD
        if turn == length - 1:
            # For Detective (+0.01), Hard Prober (+0.01), Prober (+0.01), Raider (+0.01) and 158
            # more.
            self.plan = self.defect
        return self.script.pop(0) if self.script else self.plan(opponent)

    def answer_rate(self, opponent, move):
        """How often the opponent defected just after we played `move`."""
        answers = [it for ours, it in zip(self.history, opponent.history[1:]) if ours is move]
        return answers.count(D) / (len(answers) or 1)

    def anti_tit_for_tat(self, opponent):
        """Do the opposite of the opponent's last move."""
        return C if opponent.history[-1:] == [D] else D

    def cooperate(self, opponent):
        """Always cooperate."""
        return C

    def cooperate_until_5_then_reply_DDCC(self, opponent):
        """Change plan once the opponent has 5 or more defections."""
        if opponent.defections < 5:
            return self.cooperate(opponent)
        return self.reply_DDCC(opponent)

    def cycle_CCD(self, opponent):
        """Repeat CCD."""
        return (C, C, D)[len(self.history) % 3]

    def cycle_CCDCD(self, opponent):
        """Repeat CCDCD."""
        return (C, C, D, C, D)[len(self.history) % 5]

    def cycle_CD(self, opponent):
        """Repeat CD."""
        return (C, D)[len(self.history) % 2]

    def cycle_DCD(self, opponent):
        """Repeat DCD."""
        return (D, C, D)[len(self.history) % 3]

    def altered_cycle_DDC_until_3_then_reply_DCCC(self, opponent):
        """Began as cycle_DDC_until_3_then_reply_DCCC; the search changed it."""
        return self.reply_DCCC(opponent)

    def defect(self, opponent):
        """Always defect."""
        return D

    def defect_until_4_then_settle_plus_2(self, opponent):
        """Change plan once the opponent has 4 or more defections."""
        if opponent.defections < 4:
            return self.defect(opponent)
        return self.settle_plus_2(opponent)

    def altered_defect_until_6_then_punish_2_in_2(self, opponent):
        """Began as defect_until_6_then_punish_2_in_2; the search changed it."""
        return self.punish_2_in_2(opponent)

    def punish_2_in_2(self, opponent):
        """Defect if 2 of the opponent's last 2 moves were defections."""
        return D if opponent.history[-2:].count(D) >= 2 else C

    def punish_5_in_5(self, opponent):
        """Defect if 5 of the opponent's last 5 moves were defections."""
        return D if opponent.history[-5:].count(D) >= 5 else C

    def reply_CCCD(self, opponent):
        """Defect after DD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(D, D)] else C

    def reply_CCDD(self, opponent):
        """Defect after DC or DD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(D, C), (D, D)] else C

    def reply_CDDD(self, opponent):
        """Defect after CD or DC or DD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(C, D), (D, C), (D, D)] else C

    def reply_CDDD_until_4_then_defect(self, opponent):
        """Change plan once the opponent has 4 or more defections."""
        if opponent.defections < 4:
            return self.reply_CDDD(opponent)
        return self.defect(opponent)

    def reply_DCCC(self, opponent):
        """Defect after CC (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(C, C)] else C

    def reply_DCCD(self, opponent):
        """Defect after CC or DD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(C, C), (D, D)] else C

    def reply_DDCC(self, opponent):
        """Defect after CC or CD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(C, C), (C, D)] else C

    def reply_DDCD(self, opponent):
        """Defect after CC or CD or DD (our move, then the opponent's)."""
        last = self.history and (self.history[-1], opponent.history[-1])
        return D if last in [(C, C), (C, D), (D, D)] else C

    def altered_reply_DDCD_until_3_then_reply_CCCD(self, opponent):
        """Began as reply_DDCD_until_3_then_reply_CCCD; the search changed it."""
        return self.reply_CCCD(opponent)

    def settle_plus_2(self, opponent):
        """Return a defection only while the opponent is ahead in defections."""
        ahead = opponent.defections > self.defections + 2
        return opponent.history[-1] if ahead and self.history else C

    def steal_every_2(self, opponent):
        """Tit for tat, but defect after 2 turns of our own cooperation."""
        due = D not in self.history[-2:]
        return D if due or D in opponent.history[-1:] else C

    def steal_every_5(self, opponent):
        """Tit for tat, but defect after 5 turns of our own cooperation."""
        due = D not in self.history[-5:]
        return D if due or D in opponent.history[-1:] else C

    def steal_every_5_until_46_then_defect(self, opponent):
        """Change plan once the opponent has 46 or more defections."""
        if opponent.defections < 46:
            return self.steal_every_5(opponent)
        return self.defect(opponent)

    def tit_for_tat(self, opponent):
        """Return the opponent's last move."""
        return opponent.history[-1] if self.history else C

    def tit_for_tat_until_3_then_win_stay_lose_shift(self, opponent):
        """Change plan once the opponent has 3 or more defections."""
        if opponent.defections < 3:
            return self.tit_for_tat(opponent)
        return self.win_stay_lose_shift(opponent)

    def win_stay_lose_shift(self, opponent):
        """Cooperate if both made the same move."""
        return C if self.history[-1:] == opponent.history[-1:] else D

    def usual(self, opponent):
        """Gradual (Beaufils, Delahaye, Mathieu): answer offence n with n defections, then peace."""
        if not self.sentence and opponent.history[-1:] == [D]:
            self.offences += 1
            self.sentence = [D] * self.offences + [C] * 2
        return self.sentence.pop(0) if self.sentence else C

    # EVOLVE-BLOCK-END
