import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    """Weigh theories of the opponent by Bayes' rule, and let them vote on each move.

    Moves are 0 (C) and 1 (D). A turn's outcome is 2 * ours + theirs: R, S, T, P = 0, 1, 2, 3.
    A theory offers a view: (chance that they play C, our long-run gain from C over D,
    our payoff per turn if the theory is true).
    """

    name = "Evolvo"
    OPTIMISM = 1.0  # Theories that promise more get extra votes, so they get tested.
    DOUBT = 0.0003  # Belief handed back to the prior each turn: opponents can change.
    HORIZON = 45  # Turns that a machine plans ahead.
    OPENING = 12  # Turns spent on making a good first impression.

    class Machine:
        """A fixed finite-state opponent, with our best reply found by dynamic programming."""

        def __init__(self, prior, start, chance, step, horizon):
            self.prior = prior
            states, index, self.next = [start], {start: 0}, []
            for state in states:  # The list grows as new states are reached.
                row = [step(state, outcome // 2, outcome % 2) for outcome in range(4)]
                for new in row:
                    if new not in index:
                        index[new] = len(states)
                        states.append(new)
                self.next.append([index[new] for new in row])
            chances = [0.06 + 0.88 * chance(state) for state in states]
            values, span, self.views = [0.0] * len(states), 0.0, []
            gains = values
            for depth in range(horizon):  # views[n] is for when n more turns follow.
                before = gains
                values, gains = self.look_ahead(chances, self.next, values, 0.98)
                span = 1 + 0.98 * span
                self.views.append(list(zip(chances, gains, [v / span for v in values])))
                if depth >= 8 and all(abs(a - b) < 0.05 for a, b in zip(gains, before)):
                    break  # Looking further would change nothing.
            self.views += self.views[-1:] * (horizon - len(self.views))

        @staticmethod
        def look_ahead(chances, successors, values, discount):
            """One Bellman step: each state's new value, and the gain from C over D in it."""
            new_values, gains = [], []
            for q, (r, s, t, p) in zip(chances, successors):
                c = 3 * q + discount * (q * values[r] + (1 - q) * values[s])
                d = 1 + 4 * q + discount * (q * values[t] + (1 - q) * values[p])
                new_values.append(0.95 * c + 0.05 * d if c > d else 0.95 * d + 0.05 * c)
                gains.append(c - d)
            return new_values, gains

    class Learner:
        """An unknown opponent: count its answers in each context, and plan against the counts."""

        DISCOUNT = 0.95
        GOODWILL = 0.5  # Defections often have late costs that short contexts miss.

        def __init__(self, prior, size, step, group, hunches, look_ahead):
            self.prior, self.look_ahead, self.state = prior, look_ahead, 0
            self.next = [[step(s, o) for o in range(4)] for s in range(size)]
            self.groups = [group(s) for s in range(size)]  # Rare contexts borrow from a group.
            self.hunches = hunches
            self.fine = [[0.0, 0.0] for _ in range(size)]  # [cooperations, visits]
            self.coarse = [[0.0, 0.0] for _ in hunches]
            self.values, self.gains, self.stale = [55.0] * size, [0.0] * size, True
            self.news = 0.0  # Prediction error since the last plan.

        def chance(self, state):
            group = self.groups[state]
            kind, seen = self.coarse[group]
            rough = (kind + 2 * self.hunches[group]) / (seen + 2)
            kind, seen = self.fine[state]
            return min(0.95, max(0.05, (kind + 3 * rough) / (seen + 3)))

        def view(self, belief):
            if belief < 0.02:  # Not worth the time to plan.
                self.stale = True
                return self.chance(self.state), 0.0, 2.5
            if self.stale or self.news > 0.45:
                self.plan()
            worth = min(5.0, max(1.0, self.values[self.state] * (1 - self.DISCOUNT)))
            return self.chance(self.state), self.gains[self.state] + self.GOODWILL, worth

        def plan(self):
            """Refine the last plan by a few steps of value iteration."""
            chances = [self.chance(s) for s in range(len(self.next))]
            for _ in range(8 if self.stale else 3):
                new, self.gains = self.look_ahead(chances, self.next, self.values, self.DISCOUNT)
                # Add at once the common drift that later steps would add little by little.
                drift = (sum(new) - sum(self.values)) / len(new) / (1 - self.DISCOUNT)
                self.values = [v + self.DISCOUNT * drift for v in new]
            self.stale, self.news = False, 0.0

        def observe(self, outcome):
            self.news += abs(1 - outcome % 2 - self.chance(self.state))
            for count in self.fine[self.state], self.coarse[self.groups[self.state]]:
                count[0] = 0.95 * count[0] + 1 - outcome % 2
                count[1] = 0.95 * count[1] + 1
            self.state = self.next[self.state][outcome]

    def build_machines(self):
        """The common kinds of opponent. A prior is roughly how many of that kind to expect."""
        machines = []

        def add(prior, start, chance, step):
            machines.append(self.Machine(prior, start, chance, step, self.HORIZON))

        def memory_one(prior, *chances):
            """Chances of C after R, S, T, P, and on the first turn."""
            add(prior, 4, lambda s: chances[s], lambda s, we, they: 2 * we + they)

        def window(prior, size, rule):
            """Reacts to our last few moves, oldest first."""
            add(prior, (0,) * size, rule, lambda s, we, they: s[1:] + (we,))

        def grudger(prior, limit, retaliates):
            """Defects for ever after `limit` defections; may play Tit For Tat until then."""
            add(prior, (0, 0), lambda s: s[0] < limit and not (retaliates and s[1]),
                lambda s, we, they: (min(limit, s[0] + we), we))

        def punisher(prior, length, peace, growth):
            """Answers a defection with a sentence, then peace. Sentences may grow."""
            def step(state, we, they):
                term, left = state
                if left > 1 or (left and not peace and not we):
                    return term, left - 1
                return (min(term + growth, max(length, 7)), term + peace) if we else (term, 0)
            add(prior, (length, 0), lambda s: s[1] <= peace, step)

        def cycler(pattern):
            add(0.7, 0, lambda s: pattern[s] == "C", lambda s, we, they: (s + 1) % len(pattern))

        def fortress(knocks):
            """Opens after some defections in a row, and shuts at the next."""
            add(1, 0, lambda s: s == knocks,
                lambda s, we, they: (0 if we else s) if s == knocks else (s + 1) * we)

        memory_one(7, 1, 1, 1, 1, 0.85)  # Cooperator
        memory_one(3, 0, 0, 0, 0, 0.3)  # Defector
        for prior, chance in (3, 0.92), (2, 0.75), (3, 0.5), (1, 0.2):  # Random
            memory_one(prior, *[chance] * 5)
        memory_one(24, 1, 1, 0, 0, 0.8)  # Tit For Tat
        memory_one(5, 1, 1, 0.3, 0.3, 1)  # ... generous
        memory_one(3, 1, 1, 0.6, 0.6, 1)
        memory_one(4, 0.9, 0.9, 0, 0, 1)  # ... sneaky
        memory_one(2, 0.7, 0.7, 0, 0, 1)
        memory_one(1, 1, 1, 0, 0.67, 1)  # Firm But Fair
        memory_one(4, 1, 0, 0, 1, 1)  # Win-Stay Lose-Shift
        memory_one(1, 0, 1, 1, 0, 0)  # ... and its opposite
        memory_one(3, 0, 0, 1, 1, 0.3)  # Bully
        memory_one(2, 0, 1, 0, 1, 0.7)  # Alternator
        memory_one(2, 0.87, 0.35, 0.45, 0, 1)  # Extortioners
        memory_one(2, 0.65, 0.4, 0.1, 0, 1)
        memory_one(2, 1, 0.5, 0.1, 0.1, 1)  # Slow to make up
        memory_one(1, 1, 0, 0, 0, 1)
        memory_one(1, 1, 0.29, 0.29, 1, 1)  # Grofman
        memory_one(1, 1, 1, 1, 0, 0.5)  # Willing
        memory_one(1, 0, 1, 1, 1, 0.5)  # Hopeless
        memory_one(1, 0, 0, 0, 1, 0.5)  # Desperate
        window(5, 2, lambda s: sum(s) < 2)  # Tit For Two Tats
        window(1, 3, lambda s: not (s[1] and (s[0] or s[2])))
        window(2, 3, lambda s: sum(s) < 2)
        window(2, 5, lambda s: sum(s) < 3)
        window(3, 2, lambda s: not any(s))  # Two Tits For Tat
        window(2, 3, lambda s: not any(s))
        window(1, 5, lambda s: not any(s))
        window(1, 3, all)  # Yields only to steady defection
        for prior, limit in (10, 1), (2, 2), (2, 4):
            grudger(prior, limit, False)
        grudger(2, 5, True)
        # Tit For Tat that never forgives two defections in a row.
        add(2, 0, lambda s: s == 0, lambda s, we, they: 2 if s == 2 else (s + 1) * we)
        # Changes its move only after we have played the same twice.
        add(1, (0, 0), lambda s: not s[1], lambda s, we, they: (we, we if we == s[0] else they))
        # Cooperates if both played alike in the last two turns.
        add(1, 0, lambda s: s == 0, lambda s, we, they: 2 if we != they else max(0, s - 1))
        for sentence in (4, 2, 0), (10, 0, 0), (1, 2, 1), (1, 0, 1):
            punisher(1.5, *sentence)
        for pattern in "CCD", "DDC", "CCCD", "CCCCCD", "CCCDCD", "CD", "DC":
            cycler(pattern)
        fortress(2)
        fortress(3)
        # Cooperates while we are in credit: C earns 1, D costs 2.
        add(1.5, 7, lambda s: s > 0, lambda s, we, they: max(-7, min(8, s + 1 - 3 * we)))

        def once_bitten(state, we, they):
            """Two defections in a row earn a long sentence."""
            last, left = state
            return we, left - 1 if left > 1 else 11 * (last and we)

        add(1.5, (0, 0), lambda s: not s[1], once_bitten)
        return machines

    # Opponents that go by our majority: (prior, turns remembered, lead of C that they demand).
    MAJORITIES = [(1, size, lead) for size in (10, 20, 40, 999) for lead in (0, 1)]

    def prepare(self):
        """Set up the theories and our beliefs in them, on the first turn."""
        self.machines = self.build_machines()
        look, hunches = self.Machine.look_ahead, (0.93, 0.65, 0.35, 0.3)
        self.learners = [  # Contexts: the last outcome; the last two; our last four moves.
            self.Learner(12, 4, lambda s, o: o, lambda s: s, hunches, look),
            self.Learner(20, 16, lambda s, o: s % 4 * 4 + o, lambda s: s % 4, hunches, look),
            self.Learner(12, 16, lambda s, o: s % 8 * 2 + o // 2, lambda s: s % 4,
                         (0.9, 0.4, 0.7, 0.25), look),
        ]
        self.states = [0] * len(self.machines)
        self.slipped = False
        self.leads = [0]  # Our cooperations less defections, after each turn.
        priors = [theory.prior for theory in self.learners + self.machines]
        self.tally = [0] * 4  # How often each outcome has come up.
        self.replies = [[1, 1], [0, 0]]  # After their C, and their D: [our Cs, our moves].
        self.theirs = 0
        self.grumpy = self.sorry = False
        self.meant = C
        records = list(self.record_views(0, 200))
        priors += [prior for prior, _, _, _ in records]
        total = sum(priors)
        self.priors = self.beliefs = [prior / total for prior in priors]
        self.views = []

    @staticmethod
    def debt_advice(debt, left, peace):
        """(Gain, worth) if `debt` turns as the sucker would buy a payoff of `peace` a turn."""
        profit = (left - debt) * (peace - 1.15) - debt
        return max(-1.0, min(6.0, profit / 4)), 1.15 + max(0, profit) / left

    def record_views(self, turn, left):
        """Theories about our whole record, which have too many states to solve exactly.

        Each yields (prior, chance that they mean to play C, gain, worth).
        """
        leads = self.leads
        for prior, size, demand in self.MAJORITIES:
            lead = leads[-1] - leads[max(0, turn - size)] - demand
            kept = leads[-1] - leads[max(0, turn + 1 - size)] - demand
            spend = kept >= min(3, left) or kept < -left / 2
            yield prior, lead >= 0, -1.0 if spend else 2.5, 3.7
        share = self.cooperations / turn if turn else 0.8
        # Copies our average move: early cooperation pays for longest.
        gain = 3.3 * left / (turn + 1 + left / 2) - 1 - share
        yield 2, share, gain, 1 + 2 * share
        # Defects while our share of defections is over a limit.
        for limit, grace in (0.1, 0), (0.2, 10):
            excess = self.defections - limit * turn
            if excess <= 0 or turn < grace:
                yield 1, 1, 4.0 if excess > -min(2.5, left / 4) else -1.0, 3.1
            else:
                yield 1, 0, *self.debt_advice(excess / (limit - 0.05), left, 3)
        # Defects until it has cheated us many times for each time that we cheated it.
        for rate in 10, 12.5, 20:
            debt = rate * self.tally[2] - self.tally[1]
            if debt <= 0:
                yield 1.5, 1, min(6.0, left - 2.0), 2.2
            else:
                yield 1.5, 0, *self.debt_advice(1.1 * debt, left, 63 / (20 + rate))
        # Turns grumpy once our Ds lead by 10, and stays so until our Cs lead by 10.
        if self.grumpy:
            yield 1, 0, *self.debt_advice(1.1 * (11 - leads[-1]), left, 3.8)
        else:
            yield 1, 1, -2.0 if leads[-1] > -7 or left < 4 else 6.0, 3.9
        # Downing: cooperates if we seem to reward C and punish D. So keep seeming to.
        good, bad = (kind / max(2, seen) for kind, seen in self.replies)
        for margin in (3 * good - 4 * bad - 1) / 1.5, 2 * good - 3 * bad - 1:
            spend = self.theirs or margin > min(0.35, left / 100)
            yield 1, margin >= 0, -2.0 if spend else 5.0, 3.4 if margin > -0.7 else 1.5

    def opening_move(self, turn):
        """Contrite Tit For Tat, since many opponents test us early and never think again."""
        first_slip = 3 <= turn <= 6 and self.tally[1] + self.tally[3] == 1
        return D if self.theirs and not (self.sorry or first_slip) else C

    def observe(self, ours, theirs):
        """Apply Bayes' rule to their move, and move every theory on by one turn."""
        weights = [b * (1 - v[0] if theirs else v[0]) for b, v in zip(self.beliefs, self.views)]
        scale = (1 - self.DOUBT) / sum(weights)
        self.beliefs = [w * scale + self.DOUBT * p for w, p in zip(weights, self.priors)]
        outcome = 2 * ours + theirs
        self.states = [m.next[s][outcome] for m, s in zip(self.machines, self.states)]
        for learner in self.learners:
            learner.observe(outcome)
        self.leads.append(self.leads[-1] + 1 - 2 * ours)
        self.grumpy = self.leads[-1] <= 10 if self.grumpy else self.leads[-1] < -10
        self.tally[outcome] += 1
        self.replies[self.theirs][0] += 1 - ours
        self.replies[self.theirs][1] += 1
        self.theirs = theirs
        # We owe an apology if noise made us cheat them on the turn before this one.
        self.sorry, self.slipped = self.slipped, outcome == 2 and self.meant == C

    def strategy(self, opponent):
        turn = len(self.history)
        left = int(min(self.match_attributes["length"] - turn - 1, 200))
        if left == 0:
            return D
        if left < 0:
            left = 200
        if turn:
            self.observe(int(self.history[-1] == D), int(opponent.history[-1] == D))
        else:
            self.prepare()
        depth = min(left, self.HORIZON - 1)
        self.views = [learner.view(b) for learner, b in zip(self.learners, self.beliefs)]
        self.views += [m.views[depth][s] for m, s in zip(self.machines, self.states)]
        self.views += [(0.06 + 0.88 * q, g, w) for _, q, g, w in self.record_views(turn, left)]
        if turn < self.OPENING:
            self.meant = self.opening_move(turn)
            return self.meant
        hope = 2.718 ** (self.OPTIMISM * min(1, left / 100))
        vote = sum(
            belief * hope**worth * gain
            for belief, (_, gain, worth) in zip(self.beliefs, self.views)
            if belief > 0.0005
        )
        return C if vote >= 0 else D
    # EVOLVE-BLOCK-END
