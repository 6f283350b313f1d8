import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    classifier = {
        "memory_depth": float("inf"),
        "stochastic": False,
        "makes_use_of": {"length"},
        "long_run_time": False,
        "inspects_source": False,
        "manipulates_source": False,
        "manipulates_state": False,
    }
    name = "Evolvo 788521"

    def __init__(self):
        super().__init__()
        # state: last three outcomes in base 4: R=0, S=1, T=2, P=3
        self.state = self.run = self.age = self.offences = 0
        # [cooperations, observations] after our move, and after one, two, three outcomes
        self.cells = [[[0, 0] for _ in range(n)] for n in (2, 4, 16, 64)]
        self.value = [0.0] * 64
        self.queue, self.pay = [], []
        self.credit = [0]  # our cooperations minus defections, turn by turn
        self.windows = [9999, 40, 20, 10, 5]  # memories that explain all their moves
        self.patience, self.noise = 6, 0.1

    def observe(self, mine, theirs):
        s, nice = self.state, theirs == C
        for level, i in zip(self.cells, (s >> 1 & 1, s & 3, s & 15, s)[:4 if self.pay else 1]):
            c, n = level[i]
            keep = 1 - 0.04214 * (nice - (c + 0.5) / (n + 1)) ** 2
            level[i] = [keep * c + nice, keep * n + 1]
        if n:  # how badly the deepest context predicted this move
            self.noise += 0.05 * ((nice - c / n) ** 2 - self.noise)
        k = self.credit
        self.windows = [w for w in self.windows if (k[-1] > k[max(0, len(k) - 1 - w)]) == nice]
        k.append(k[-1] + (1 if mine == C else -1))
        last = 2 * (mine == D) + (theirs == D)
        self.run = self.run + 1 if last == s & 3 else 1
        self.state = (s & 15) * 4 + last
        self.pay.append((3, 0, 5, 1)[last])
        return last

    def plan(self, left):
        """Best reply to the model; values carry over, but the last turns are solved exactly."""
        w1 = 0.8276  # tune 0.3..4.0
        w2, w3 = 0.9436, 2.0
        g = 0.9519  # tune 0.85..0.99
        cap = 8.0  # tune 2.0..40.0
        hope = 0.35  # tune 0.15..0.8
        seen = [(c * cap / (n + cap), n * cap / (n + cap)) for c, n in self.cells[1]]
        prob = [(a + c + 4 * q) / (b + n + 4) for (a, b), (c, n), q in zip(seen[::2], seen[1::2], (0.95, hope)) for _ in range(2)]
        doubt = 0.3 + 70 * self.noise ** 2  # tune 10..200
        for level, w in zip(self.cells[1:], (w1, w2 * doubt ** 0.7, w3 * doubt)):
            prob = [(c + w * q) / (n + w) for (c, n), q in zip(level, prob * 4)]
        v = self.value if left > 4 else [0.0] * 64
        for _ in range(2 if left > 4 else max(1, int(left))):
            rows = [(g * s, 3 + g * (r - s), 1 + g * p, 4 + g * (t - p)) for r, s, t, p in zip(*[iter(v)] * 4)]
            v = [max(a + p * b, c + p * d) for p, (a, b, c, d) in zip(prob, rows * 4)]
        self.value = v
        (a, b, c, d), p = rows[self.state & 15], prob[self.state]
        margin = 0.003062  # tune -0.3..0.6
        return C if a + p * b + margin >= c + p * d else D

    def strategy(self, opponent):
        turn = len(self.history)
        left = self.match_attributes["length"] - turn
        if not turn:
            return C
        if 0 < left <= 2 and self.age < 10:
            return D
        last = self.observe(self.history[-1], opponent.history[-1])
        if not opponent.defections:
            return C
        self.age += 1
        move = self.plan(left)
        if self.windows and turn > 8 and left > 1:
            return D if self.credit[-1] - 1 > self.credit[max(0, turn + 1 - self.windows[0])] else C
        if left <= 4 and self.age > 10:
            return move
        c, n = self.cells[1][2]
        if last == 2 and self.run >= 2 and c > 0.7 * n:
            self.queue = []
            return D
        if self.queue:
            return self.queue.pop(0)
        if self.age <= 12:
            # Growing punishments, each followed by peace, show how they react.
            if last & 1:
                self.offences += 1
                self.queue = [D] * (2 if self.age == 1 and 2 < turn < 6 else self.offences - 1) + [C, C]
                return D
            return C
        # Test whether steady cooperation pays better.
        if self.age in (25, 70) and left > 40 and sum(self.pay[-18:]) < 41:
            (c0, n0), (c1, n1) = self.cells[0]
            if c0 / (n0 + 0.1) > c1 / (n1 + 0.1) + 0.15:
                self.queue = [C] * 6
                return C
        # Offer a truce, ever more rarely.
        if last == 3 and self.run >= self.patience and left > 40 and self.cells[3][63][0] < 1.5:
            self.patience *= 4
            self.queue = [C] * (2 if self.patience < 30 else 5)
            self.patience *= 1 if self.patience < 30 else 9
            return C
        c, n = self.cells[2][0]
        if last == 0 and self.age > 30 and left > 8 and c > 0.93 * n and n > 2 and sum(self.pay[-24:]) < 70:
            return C
        return move
    # EVOLVE-BLOCK-END
