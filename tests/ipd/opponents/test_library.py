"""Each of the library's kernels against the library's own object, move for move.

A kernel that drew one number too many or too few would soon make another move, as both sides of a
comparison start from one seed.
"""

import os
import random

import pytest

from openevolve_lite.ipd.engine.loops import play_kernel
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players import library

# Set this to 50 or so after a change to a kernel.
ROUNDS = int(os.environ.get("KERNEL_ROUNDS", "1"))

# Snowdrift, Stag Hunt, a donation game, one of losses, and two near the usual one.
POINTS = [
    (3, 1, 5, 0),
    (4, 0, 3, 2),
    (2, -1, 3, 0),
    (-1, -3, 0, -2),
    (3, 0, 4.7, 1),
    (3.1, 0.1, 5, 1),
]
GAMES = [Payoffs(reward=r, sucker=s, temptation=t, punishment=p) for r, s, t, p in POINTS]
WITH_ARGUMENTS = [
    "Random: 0.1",
    "Random: 1",
    "GTFT: 0.123",
    "Cycler: CDDC",
    "Naive Prober: 0.4",
    "ZD-Extort-2: 0.05, 0.6",
    "MemoryOnePlayer: (0.9, 0, 1, 0.2), D",
    "FSM Player: ((1, C, 2, D), (1, D, 1, C), (2, C, 1, C), (2, D, 2, D)), 2, D",
]


def rivals(rng):
    """Each gives a rival's next move from both histories. Cycles and echoes wake the hunters."""
    bias, slip = rng.choice([0.02, 0.1, 0.3, 0.7, 0.95]), rng.choice([0, 0.01, 0.1])
    cycle = [rng.randrange(2) for _ in range(rng.randint(1, 13))]
    chances, start = [rng.random() for _ in range(4)], rng.choice([0, 5, 10])
    phases = [rng.choice([0, 0, 0.5, 0.5, 0.8, 1]) for _ in range(9)]
    span = rng.choice([7, 18, 36, 45])
    return [
        lambda own, other: rng.random() < bias,
        lambda own, other: cycle[len(own) % len(cycle)] if len(own) >= start else len(own) % 2,
        lambda own, other: bool(other and other[-1]) ^ (rng.random() < slip),
        lambda own, other: rng.random() < chances[2 * own[-1] + other[-1] if own else 0],
        lambda own, other: rng.random() < phases[len(own) // span % 9],
    ]


def some_rules(rng):
    """One set for each rival."""
    rules = [
        Rules(),
        Rules(turns=110, noise=0.1),
        Rules(turns=rng.randint(1, 12), noise=rng.choice([0, 0.3])),
        Rules(turns=70, hide_length=True, payoffs=rng.choice(GAMES), noise=0.02),
        Rules(turns=1100 if rng.random() < 0.05 else 60, payoffs=rng.choice(GAMES)),
    ]
    return rng.sample(rules, len(rules))


def assert_same_moves(player, rules, rival, rng):
    seed = rng.randrange(2**32)
    quick, plain = play_kernel(player.kernel(rules), rules, seed, 0), player.play(rules, seed, 0)
    played, answered, outcome = [], [], None
    for turn in range(rules.turns):
        move = plain.send(outcome)
        assert quick.send(outcome) == move, f"turn {turn} of {rules}"
        answered.append(int(rival(answered, played)))
        played.append(move ^ (rng.random() < rules.noise))
        outcome = 2 * played[-1] + answered[-1]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", [*library.DEFAULT_FIELD, *WITH_ARGUMENTS])
def test_a_kernel_moves_as_the_librarys_object_does(name):
    player, rng = library.find(name), random.Random(name)
    for _ in range(ROUNDS):
        for rules, rival in zip(some_rules(rng), rivals(rng), strict=True):
            if library.is_defined(player, rules):
                assert_same_moves(player, rules, rival, rng)
            else:
                with pytest.raises(library.UsageError, match="does not define"):
                    player.play(rules, 0, 0)


def test_the_default_field_is_the_librarys_quick_strategies():
    assert [it.strategy for it in library.short_run_time()] == (
        library.load().short_run_time_strategies
    )
