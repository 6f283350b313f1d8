"""The family of opponents that combine a few simpler ones."""

import bisect
import random

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.generated import exploiters, learners, machines, reciprocators
from openevolve_lite.ipd.opponents.generated.habits import Design
from openevolve_lite.ipd.players.player import Play

_PARTS = (
    reciprocators.mirror,
    reciprocators.mirror,
    reciprocators.bookkeeper,
    reciprocators.grudger,
    exploiters.aggressor,
    learners.predictor,
    machines.memory_two,
    machines.oblivious,
)


def mixture(rng: random.Random) -> Design:
    """Three strategies follow the match. They vote, or each decides in one phase of it."""
    parts = [make(rng) for make in rng.sample(_PARTS, 3)]
    votes = rng.random() < 0.4
    phase_ends = [rng.choice([3, 5, 10, 20]), rng.choice([30, 50, 100, 150])]

    def play(rules: Rules, chance: random.Random) -> Play:
        plays = [each.play(rules, chance) for each in parts]
        moves, turn = [next(each) for each in plays], 0
        while True:
            outcome = yield sum(moves) // 2 if votes else moves[bisect.bisect(phase_ends, turn)]
            moves, turn = [each.send(outcome) for each in plays], turn + 1

    return Design(play, any(each.stochastic for each in parts))
