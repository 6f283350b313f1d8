"""Families that answer the other's defections. Each function draws one member's parameters."""

import math
import random
from collections import deque

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.opponents.generated.habits import DUPED, EXPLOITED, Design, sometimes
from openevolve_lite.ipd.players.player import Play


def mirror(rng: random.Random) -> Design:
    """Defects if the other did on enough of the last few turns, as Tit For Tat does for one."""
    needed, window = rng.choice([(1, 1)] * 8 + [(2, 2), (2, 2), (1, 2), (2, 3), (1, 3), (3, 5)])
    # It may overlook a defection that only answers its own unprovoked one.
    contrite = rng.random() < 0.25
    # It may end a run of alternating defections by cooperating.
    longest_echo = sometimes(rng, 0.3, 2, 3, 4, 6, otherwise=math.inf)

    def play(rules: Rules, chance: random.Random) -> Play:
        recent: deque[int] = deque(maxlen=window)
        last, echo, at_fault = 0, 0, False
        while True:
            outcome = yield int(sum(recent) >= needed and echo < longest_echo)
            excused = contrite and at_fault
            at_fault = outcome == EXPLOITED and not any(recent)
            recent.append(0 if excused else outcome & 1)
            alternates = {last, outcome} == {DUPED, EXPLOITED}
            echo = echo + 1 if alternates and echo <= longest_echo else 0
            last = outcome

    return Design(play)


def punisher(rng: random.Random) -> Design:
    """Answers a defection with a run of defections, perhaps longer each time, then makes peace."""
    free = sometimes(rng, 0.3, 1, 1, 2, 3)
    first = rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 10])
    growth = rng.choice([0, 0, 0.5, 1, 1, 2])
    longest = rng.choice([5, 10, math.inf, math.inf])
    peace = rng.choice([0, 0, 1, 2, 2])
    # It may go on until the other has cooperated this many times in a row.
    amends = sometimes(rng, 0.3, 1, 2, 3, 5)

    def play(rules: Rules, chance: random.Random) -> Play:
        offences = -free
        while True:
            if not (yield COOPERATE) & 1:
                continue
            offences += 1
            if offences <= 0:
                continue
            left, cooperations = min(first + growth * (offences - 1), longest), 0
            while left > 0 or cooperations < amends:
                cooperations = 0 if (yield DEFECT) & 1 else cooperations + 1
                left -= 1
            for _ in range(peace):
                yield COOPERATE

    return Design(play)


def grudger(rng: random.Random) -> Design:
    """Defects for good after some defections, counted in all or in a row."""
    limit = rng.choice([1, 1, 1, 2, 2, 3, 4, 5, 10])
    in_a_row, answers_meanwhile = rng.random() < 0.25, rng.random() < 0.5

    def play(rules: Rules, chance: random.Random) -> Play:
        defections = theirs = 0
        while defections < limit:
            theirs = (yield theirs if answers_meanwhile else COOPERATE) & 1
            defections = 0 if in_a_row and not theirs else defections + theirs
        while True:
            yield DEFECT

    return Design(play)


def bookkeeper(rng: random.Random) -> Design:
    """Keeps the other's rate of cooperation, over a window or fading, and acts on that."""
    window = rng.choice([3, 5, 5, 10, 10, 20, 50, None, None, None])
    fading = sometimes(rng, 0.25, 0.7, 0.8, 0.9, 0.95)
    low = rng.choice([0.3, 0.4, 0.5, 0.5, 0.6, 0.7, 0.8])
    # It defects below `low` and trusts from `high`. In between it copies the last move.
    high = low + sometimes(rng, 0.5, 0.1, 0.2, 0.3, 0.5)
    # Or it cooperates with the other's rate as its chance.
    matches_rate = rng.random() < 0.2
    # It may take a nearly perfect cooperator for a fool, from this turn on.
    greed = sometimes(rng, 0.15, 5, 10, 20, 50, otherwise=math.inf)

    def play(rules: Rules, chance: random.Random) -> Play:
        recent: deque[int] = deque()
        move, rate, cooperations, turn = COOPERATE, 1.0, 0, 0
        while True:
            theirs = (yield move) & 1
            turn += 1
            recent.append(1 - theirs)
            cooperations += 1 - theirs - (recent.popleft() if len(recent) > (window or turn) else 0)
            faded = fading * rate + (1 - fading) * (1 - theirs)
            rate = faded if fading else cooperations / len(recent)
            if turn >= greed and rate > 0.95:
                move = DEFECT
            elif matches_rate:
                move = int(chance.random() >= rate)
            else:
                move = DEFECT if rate < low else COOPERATE if rate >= high else theirs

    return Design(play, matches_rate)
