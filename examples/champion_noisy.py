import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    # EVOLVE-BLOCK-START
    """Weigh theories of the opponent by Bayes' rule, and let them vote on each move.

    Moves are 0 (C) and 1 (D). A turn's outcome is 2 * ours + theirs: R, S, T, P = 0, 1, 2, 3.
    A theory's vote is our long-run gain from C over D if it is true, times hope ** worth,
    where worth is the payoff per turn that it promises. Its prior is roughly how many such
    opponents to expect. A review, every fourth turn, drops theories that have failed.
    """

    name = "Evolvo"
    OPTIMISM = 1.0  # Theories that promise more get extra votes, so they get tested.
    DOUBT = 0.0012  # Belief handed back to the prior at each review: opponents can change.
    FAINT = 0.003  # A theory has failed when it sinks to this part of its prior,
    COMMON = 4  # unless its prior is at least this.
    HORIZON = 45  # Turns that a machine plans ahead.
    OPENING = 12  # Turns spent on making a good first impression.
    GOODWILL = 0.5  # Defections often have late costs that a learner's short contexts miss.
    NEWS = 0.8  # A learner plans again once its prediction errors add up to this.
    HEED = 0.03  # A learner with less belief neither plans nor votes.

    @staticmethod
    def build_machines():
        """The common kinds of opponent, as finite-state machines in one table of states."""
        priors, starts, chances, links = [], [], [], []  # Links: next states.

        def add(prior, start, chance, step):
            priors.append(prior)
            starts.append(len(chances))
            states = [start]
            for state in states:  # The list grows as new states are reached.
                row = [step(state, outcome // 2, outcome % 2) for outcome in range(4)]
                states += [new for new in dict.fromkeys(row) if new not in states]
                links.append(tuple(starts[-1] + states.index(new) for new in row))
                chances.append(0.06 + 0.88 * chance(state))

        def memory_one(prior, *chances):
            """Chances of C after R, S, T, P, and on the first turn."""
            add(prior, 4, lambda s: chances[s], lambda s, we, they: 2 * we + they)

        def window(prior, size, rule):
            """Reacts to our last few moves, oldest first."""
            add(prior, (0,) * size, rule, lambda s, we, they: s[1:] + (we,))

        def grudger(prior, limit, retaliates=False):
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

        memory_one(7, 1, 1, 1, 1, 0.85)  # Cooperator
        memory_one(4, 0, 0, 0, 0, 0.3)  # Defector
        for prior, chance in (3, 0.92), (2, 0.75), (4, 0.5), (1, 0.2):  # Random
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
        window(2, 5, lambda s: sum(s) < 3)
        window(3, 2, lambda s: not any(s))  # Two Tits For Tat
        window(2, 3, lambda s: not any(s))
        window(1, 3, all)  # Yields only to steady defection
        for kind in (10, 1), (2, 2), (2, 4), (2, 5, True):
            grudger(*kind)
        # Tit For Tat that never forgives two defections in a row.
        add(2, 0, lambda s: s == 0, lambda s, we, they: 2 if s == 2 else (s + 1) * we)
        # Changes its move only after we have played the same twice.
        add(1, (0, 0), lambda s: not s[1], lambda s, we, they: (we, we if we == s[0] else they))
        # Cooperates if both played alike in the last two turns.
        add(1, 0, lambda s: s == 0, lambda s, we, they: 2 if we != they else max(0, s - 1))
        for sentence in (4, 2, 0), (10, 0, 0), (1, 2, 1), (1, 0, 1):
            punisher(1.5, *sentence)
        for pattern in "CCD", "DDC", "CCCD", "CCCCCD", "CCCDCD", "DC":  # Cyclers
            add(0.7, pattern, lambda s: s[0] == "C", lambda s, we, they: s[1:] + s[0])
        for knocks in 2, 3:  # Opens after some defections in a row, and shuts at the next.
            add(1, 0, lambda s: s == knocks,
                lambda s, we, they: (0 if we else s) if s == knocks else (s + 1) * we)
        # Cooperates while we are in credit: C earns 1, D costs 2.
        add(1.5, 7, lambda s: s > 0, lambda s, we, they: max(-7, min(8, s + 1 - 3 * we)))
        # Two defections in a row earn a long sentence: (our last move, turns left).
        add(1.5, (0, 0), lambda s: not s[1],
            lambda s, we, they: (we, s[1] - 1 if s[1] > 1 else 11 * s[0] * we))
        return tuple(priors), tuple(starts), tuple(chances), tuple(links)

    @staticmethod
    def look_ahead(chances, links, values, discount):
        """One Bellman step: each state's new discounted value, and its gain from C over D."""
        new_values, gains = [], []
        for q, (r, s, t, p) in zip(chances, links):
            c = q * (3.0 + values[r]) + (1.0 - q) * values[s]
            d = q * (5.0 + values[t]) + (1.0 - q) * (1.0 + values[p])
            gain = c - d
            new_values.append(discount * (c - 0.05 * gain if gain > 0.0 else d + 0.05 * gain))
            gains.append(gain)
        return new_values, gains

    @staticmethod
    def solve(chances, links, look_ahead, horizon, optimism):
        """For 0 to 100 turns left: (hope, the vote in each state)."""
        values, span, plans = [0.0] * len(chances), 0.0, []
        for left in range(101):
            if left < horizon:
                values, gains = look_ahead(chances, links, values, 0.98)
                span = 0.98 * (1 + span)
            if left < 10 or left % 5 == 0:  # Far from the end, plans change slowly.
                hope = 2.718 ** (optimism * left / 100)
                plan = hope, tuple([g * hope ** (v / span) for g, v in zip(gains, values)])
            plans.append(plan)
        return tuple(plans)

    # Solved once, as tuples, so that all matches can share them.
    PRIORS, STARTS, CHANCES, LINKS = build_machines()
    PLANS = solve(CHANCES, LINKS, look_ahead, HORIZON, OPTIMISM)
    NEXT = tuple(zip(*LINKS))  # By outcome, then state.
    LIKELIHOODS = CHANCES, tuple(1 - q for q in CHANCES)  # By their move, then state.
    # A learner's next context, by context and outcome.
    TWO_OUTCOMES = tuple((s, s + 1, s + 2, s + 3) for s in range(0, 16, 4)) * 4
    OUR_FOUR_MOVES = tuple((s, s, s + 1, s + 1) for s in range(0, 16, 2)) * 2

    # Each theory that cannot be solved in advance is a generator. It is sent
    # (outcome, turn, turns left, our belief in it), and yields (chance of C, gain, worth).

    def learner(self, links, hunches):
        """An unknown opponent: count its answers in each context, and plan against the counts."""
        # Counts fade 5% a visit. A context borrows 3 visits from its pool, a pool 2 from a hunch.
        kind, seen, pool_kind, pool_seen = [0.0] * 16, [3.0] * 16, [0.0] * 4, [2.0] * 4
        rough = [3.0 * hunch for hunch in hunches]
        values, state, news, chance, gain, worth = [0.0] * 16, 0, 9.0, hunches[0], 0.0, 0.0
        while True:
            outcome, turn, _, belief = yield chance, gain, worth
            answer, pool = 0.0 if outcome & 1 else 1.0, state & 3
            news += chance if outcome & 1 else 1.0 - chance
            kind[state] = 0.95 * kind[state] + answer
            seen[state] = 0.95 * seen[state] + 1.15
            k = pool_kind[pool] = 0.95 * pool_kind[pool] + answer
            n = pool_seen[pool] = 0.95 * pool_seen[pool] + 1.1
            rough[pool] = (3.0 * k + 6.0 * hunches[pool]) / n
            state = links[state][outcome]
            chance = (kind[state] + rough[state & 3]) / seen[state]
            chance = 0.95 if chance > 0.95 else 0.05 if chance < 0.05 else chance
            if belief < self.HEED or turn < self.OPENING:
                gain = 0.0
                continue
            if news > self.NEWS:
                chances = [(k + r) / n for k, r, n in zip(kind, rough * 4, seen)]
                for _ in range(5 if news > 4.0 else 2):
                    before = sum(values)
                    values, gains = self.look_ahead(chances, links, values, 0.95)
                # The values would go on drifting together: allow for that.
                drift, news = (sum(values) - before) / 16, 0.0
            gain, worth = gains[state] + self.GOODWILL, drift + values[state] / 19.0

    @staticmethod
    def in_debt(debt, left, peace):
        """They defect, but `debt` turns as the sucker would buy a payoff of `peace` a turn."""
        profit = (left - debt) * (peace - 1.15) - debt
        return 0.06, max(-1.0, min(6.0, profit / 4)), 1.15 + max(0.0, profit) / left

    def majority(self, size, demand):
        """Cooperates if our Cs lead our Ds by `demand` in the last `size` turns."""
        marks, lead, spend = [0] * size, -demand, False
        while True:
            outcome, _, left, _ = yield 0.94 if lead >= 0 else 0.06, -1.0 if spend else 2.5, 3.7
            marks.append(1 if outcome < 2 else -1)
            lead += marks[-1] - marks[-size - 1]
            kept = lead - marks[-size]  # The oldest mark is about to lapse.
            spend = kept >= 3 or kept >= left or -2 * kept > left

    def copier(self):
        """Copies our average move: early cooperation pays for longest."""
        share, gain = 0.8, 0.0
        while True:
            _, turn, left, _ = yield 0.06 + 0.88 * share, gain, 1.0 + 2.0 * share
            share = 1.0 - self.history.defections / turn
            gain = 3.3 * left / (turn + 1 + left / 2) - 1.0 - share

    def quota(self):
        """After ten turns, defects while over a fifth of our moves were defections."""
        view = 0.94, 0.0, 0.0
        while True:
            _, turn, left, _ = yield view
            spare = turn / 5 - self.history.defections
            view = (self.in_debt(-spare / 0.15, left, 3.0) if spare < 0.0 and turn >= 10
                    else (0.94, 4.0 if spare < min(2.5, left / 4) else -1.0, 3.1))

    def retaliator(self, rate):
        """Defects until it has cheated us `rate` times for each time that we cheated it."""
        view, debt, costs, peace = (0.94, 0.0, 0.0), 0, (0, -1, rate, 0), 63 / (20 + rate)
        while True:
            outcome, _, left, _ = yield view
            debt += costs[outcome]
            view = (self.in_debt(1.1 * debt, left, peace) if debt > 0
                    else (0.94, min(6.0, left - 2.0), 2.2))

    def grump(self):
        """Turns grumpy once our Ds lead by over 10, and stays so until our Cs do."""
        view, lead, grumpy = (0.94, 0.0, 0.0), 0, False
        while True:
            outcome, _, left, _ = yield view
            lead += 1 if outcome < 2 else -1
            grumpy = lead <= 10 if grumpy else lead < -10
            view = (self.in_debt(1.1 * (11 - lead), left, 3.8) if grumpy
                    else (0.94, -2.0 if lead > -7 or left < 4 else 6.0, 3.9))

    def downing(self):
        """Cooperates if we seem to reward C and punish D. So keep seeming to."""
        view, theirs, kind, seen = (0.06, 0.0, 0.0), 0, [1, 0], [1, 0]  # After their C, their D.
        while True:
            outcome, _, left, _ = yield view
            kind[theirs] += outcome < 2
            seen[theirs] += 1
            theirs = outcome & 1
            margin = (3 * kind[0] / max(2, seen[0]) - 4 * kind[1] / max(2, seen[1]) - 1) / 1.5
            gain = -2.0 if theirs or margin > min(0.35, left / 100) else 5.0
            view = 0.94 if margin >= 0.0 else 0.06, gain, 3.4 if margin > -0.7 else 1.5

    def build_models(self):
        return [  # (Prior, generator)
            (26, self.learner(self.TWO_OUTCOMES, (0.93, 0.65, 0.35, 0.3))),
            (14, self.learner(self.OUR_FOUR_MOVES, (0.9, 0.4, 0.7, 0.25))),
            *[(1, self.majority(size, lead)) for size in (10, 20, 40, 200) for lead in (0, 1)],
            *[(1.5, self.retaliator(rate)) for rate in (10, 12.5, 20)],
            (2, self.copier()), (1, self.quota()), (1, self.grump()), (2, self.downing()),
        ]

    def review(self, theories, scale):
        """Rescale the beliefs, add doubt, and return the surviving theories."""
        for theory in theories:
            theory[0] = theory[0] * scale + self.DOUBT * theory[1]
        return [t for t in theories if t[1] >= self.COMMON or t[0] > self.FAINT * t[1]]

    def moves(self, ours, theirs):
        """Yields our move for each turn."""
        # A theory is [belief, prior, state], or [belief, prior, chance of C, generator].
        machines = [[prior, prior, start] for prior, start in zip(self.PRIORS, self.STARTS)]
        models = [[prior, prior, next(model)[0], model] for prior, model in self.build_models()]
        total = mass = sum(theory[0] for theory in machines + models)
        length, turn, move, slipped = self.match_attributes["length"], 0, C, False
        while True:
            yield move
            turn += 1
            left = length - turn - 1 if 0 < length - turn < 200 else 200
            if left == 0:
                move = D
                continue
            if turn % 4 == 0:
                machines, models = [self.review(each, total / mass) for each in (machines, models)]
                mass = total
            defected = 1 if theirs[-1] is D else 0
            outcome = defected + 2 if ours[-1] is D else defected
            hope, votes = self.PLANS[left if left < 100 else 100]
            likelihoods, following = self.LIKELIHOODS[defected], self.NEXT[outcome]
            # Apply Bayes' rule, move each theory on by a turn, and take its vote.
            before, mass, vote = mass, 0.0, 0.0
            for theory in machines:
                belief, _, state = theory
                theory[0] = belief = belief * likelihoods[state]
                theory[2] = state = following[state]
                mass += belief
                vote += belief * votes[state]
            for theory in models:
                belief, _, chance, model = theory
                theory[2], gain, worth = model.send((outcome, turn, left, belief / before))
                theory[0] = belief = belief * (1.0 - chance if defected else chance)
                mass += belief
                vote += belief * gain * hope**worth
            if turn >= self.OPENING:
                move = C if vote >= 0.0 else D
            else:  # Contrite Tit For Tat, since many opponents test us early and never think again.
                sorry, slipped = slipped, outcome == 2 and move is C
                first_slip = 3 <= turn <= 6 and theirs.defections == 1
                move = D if defected and not (sorry or first_slip) else C

    def strategy(self, opponent):
        if not self.history:
            self.play = self.moves(self.history, opponent.history)
        return next(self.play)
    # EVOLVE-BLOCK-END
