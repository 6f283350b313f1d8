"""Families that learn during a match. Each function draws one member's parameters."""

import random
from collections import Counter

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.opponents.generated.habits import Design, sometimes
from openevolve_lite.ipd.players.player import Play

# Simple ways to play, as the move after each outcome: always C, always D, Tit For Tat, and
# Win-Stay Lose-Shift.
_POLICIES = ((0, 0, 0, 0), (1, 1, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0))


def predictor(rng: random.Random) -> Design:
    """Counts what the other did after the same last few turns, and plays the move it expects."""
    contexts = 4 ** rng.choice([1, 1, 2, 2, 3])
    # It may instead defect against a cooperation of which it has seen this much evidence.
    greed = sometimes(rng, 0.3, 3, 5, 10, 20)

    def play(rules: Rules, chance: random.Random) -> Play:
        # By context, the other's cooperations minus its defections.
        balance: Counter[int] = Counter()
        context, move = 0, COOPERATE
        while True:
            outcome = yield move
            balance[context] += 1 - 2 * (outcome & 1)
            context = (4 * context + outcome) % contexts
            expected = balance[context]
            move = int(expected < 0 or 0 < greed <= expected) if expected else outcome & 1

    return Design(play)


def estimator(rng: random.Random) -> Design:
    """Estimates how the other answers each of its moves, and keeps to the one that pays more."""
    memory = rng.choice([0.8, 0.9, 0.95, 1])
    # Its first guess at the chance that a cooperation, and a defection, is met with cooperation.
    prior = (rng.uniform(0.6, 1), rng.uniform(0, 0.5))
    curiosity = sometimes(rng, 0.4, 0.02, 0.05, 0.1)

    def play(rules: Rules, chance: random.Random) -> Play:
        reward, sucker, temptation, punishment = rules.payoffs.by_outcome
        kind, seen = list(prior), [1.0, 1.0]
        before = (yield COOPERATE) >> 1
        while True:
            if_nice = sucker + (reward - sucker) * kind[COOPERATE]
            if_nasty = punishment + (temptation - punishment) * kind[DEFECT]
            explores = curiosity > 0 and chance.random() < curiosity
            outcome = yield int((if_nasty > if_nice) != explores)
            seen[before] = memory * seen[before] + 1
            kind[before] += (1 - (outcome & 1) - kind[before]) / seen[before]
            before = outcome >> 1

    return Design(play, curiosity > 0)


def switcher(rng: random.Random) -> Design:
    """Tries a few simple policies for a spell each, and then plays the one that has paid best."""
    policies = rng.sample(_POLICIES, rng.randint(2, 4))
    spell = rng.choice([3, 5, 6, 10, 20])
    step = rng.choice([0.3, 0.5, 1])
    curiosity = sometimes(rng, 0.5, 0.05, 0.1, 0.2)

    def play(rules: Rules, chance: random.Random) -> Play:
        points, outcome = rules.payoffs.by_outcome, 0
        worth: dict[tuple[int, ...], float] = {}
        while True:
            if len(worth) < len(policies):
                policy: tuple[int, ...] = policies[len(worth)]
            elif curiosity and chance.random() < curiosity:
                policy = chance.choice(policies)
            else:
                policy = max(worth, key=worth.__getitem__)
            earned = 0.0
            for _ in range(spell):
                outcome = yield policy[outcome]
                earned += points[outcome]
            worth[policy] = step * earned + (1 - step) * worth.get(policy, earned)

    return Design(play, curiosity > 0)
