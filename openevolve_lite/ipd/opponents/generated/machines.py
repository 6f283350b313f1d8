"""Families that play from a table. Each function draws one member's table."""

import itertools
import random

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.opponents.generated.habits import Design, script
from openevolve_lite.ipd.players.player import Play

# The move after the outcomes of the last two turns, in some well-known strategies.
_CLASSICS = (
    lambda before, last: last & 1,
    lambda before, last: last & before & 1,
    lambda before, last: (last | before) & 1,
    lambda before, last: (last >> 1) ^ (last & 1),
    lambda before, last: int(last != 0 and not last == before == 3),
)


def finite_state(rng: random.Random) -> Design:
    """A ladder of moods from friendly to hostile, with a few steps rewired at random."""
    size = rng.randint(3, 8)
    friendly = rng.randint(1, size // 2)
    moves = [COOPERATE] * friendly + [int(rng.random() < 0.8) for _ in range(size - friendly)]
    # By mood, the next one after the other's cooperation and after its defection.
    steps = [
        [max(0, mood - rng.randint(1, 3)), min(size - 1, mood + rng.randint(1, 2))]
        for mood in range(size)
    ]
    for _ in range(rng.randint(1, 3)):
        rng.choice(steps)[rng.randrange(2)] = rng.randrange(size)
    start = 0 if rng.random() < 0.75 else rng.randrange(size)

    def play(rules: Rules, chance: random.Random) -> Play:
        mood = start
        while True:
            mood = steps[mood][(yield moves[mood]) & 1]

    return Design(play)


def memory_two(rng: random.Random) -> Design:
    """A chance to defect for each pair of last outcomes: a classic's, with a few changed."""
    classic = rng.choice(_CLASSICS)
    table: list[float] = [classic(before, last) for before in range(4) for last in range(4)]
    uses_chance = rng.random() < 0.5
    # The first entry is for steady cooperation, which authors seldom touch.
    for at in rng.sample(range(1, 16), rng.randint(0, 5)):
        table[at] = round(rng.random(), 1) if uses_chance else 1 - table[at]

    def play(rules: Rules, chance: random.Random) -> Play:
        recent = 0
        while True:
            outcome = yield int(chance.random() < table[recent])
            recent = 4 * (recent & 3) + outcome

    return Design(play, any(0 < each < 1 for each in table))


def oblivious(rng: random.Random) -> Design:
    """Ignores the other: it repeats a pattern, or tosses a coin."""
    pattern = script(rng.choice(["C", "D", "D", "CD", "CCD", "DDC", "CCDD", "CCCCD"]))
    bias = rng.choice([0.1, 0.3, 0.5, 0.5, 0.7, 0.9]) if rng.random() < 0.4 else 0

    def play(rules: Rules, chance: random.Random) -> Play:
        for move in itertools.cycle(pattern):
            yield (DEFECT if chance.random() < bias else COOPERATE) if bias else move

    return Design(play, bias > 0)
