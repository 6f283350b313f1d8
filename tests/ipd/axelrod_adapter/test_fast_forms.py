"""Every library player, as we run it, against the library's own object."""

import random

import pytest

from openevolve_lite.ipd.axelrod_adapter.fast_forms import has_fast_form
from openevolve_lite.ipd.axelrod_adapter.objects import match_attributes
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players import library

pytestmark = pytest.mark.slow
axl = library.load()
ACTIONS = (axl.Action.C, axl.Action.D)


def rivals(rng):
    """Each gives the rival's next move from both histories. Cycles and echoes wake the hunters."""
    for bias in (0.03, 0.2, 0.5, 0.9):
        yield lambda own, other, bias=bias: rng.random() < bias
    cycle = [rng.randrange(2) for _ in range(rng.randint(1, 13))]
    yield lambda own, other: cycle[len(own) % len(cycle)]
    yield lambda own, other: other[-1] if other else 0


def assert_same_moves(player, rules, rival, rng):
    seed = rng.randrange(2**32)
    theirs, dummy = player.strategy(), axl.Player()
    theirs.set_match_attributes(**match_attributes(*rules.terms))
    if player.stochastic:
        theirs.set_seed(seed)
    ours = player.play(rules, seed, 0)
    played, answered, outcome = [], [], None
    for turn in range(rules.turns):
        move = ours.send(outcome)
        assert ACTIONS[move] == theirs.strategy(dummy), f"turn {turn}, seed {seed}"
        answered.append(int(rival(answered, played)))
        played.append(move ^ (rng.random() < rules.noise))
        theirs.update_history(ACTIONS[played[-1]], ACTIONS[answered[-1]])
        dummy.update_history(ACTIONS[answered[-1]], ACTIONS[played[-1]])
        outcome = 2 * played[-1] + answered[-1]


@pytest.mark.parametrize("player", library.short_run_time(), ids=lambda player: player.name)
def test_plays_move_for_move_as_the_library_does(player):
    rng = random.Random(player.name)
    variants = [Rules(noise=0.1)]
    if has_fast_form(player.strategy):
        other_payoffs = Payoffs(temptation=4.5)
        variants += [Rules(), Rules(turns=120, hide_length=True, payoffs=other_payoffs)]
    for rules in variants:
        for rival in rivals(rng):
            assert_same_moves(player, rules, rival, rng)


@pytest.mark.parametrize("seed", [0, 1, 2**32 - 2])
def test_stream_draws_what_axelrods_generator_draws(seed):
    ours, theirs = Stream(seed), axl.RandomGenerator(seed)
    weights = [0.1, 0.0, 0.6, 0.3]
    for size in range(1, 200):
        assert ours.random() == theirs.random()
        assert ours.randint(5, 5 + size) == theirs.randint(5, 5 + size)
        assert ours.random_choice(size % 5 / 4) == theirs.random_choice(size % 5 / 4)
        assert ours.uniform(3, 7) == theirs.uniform(3, 7)
        assert ours.choice(range(size)) == theirs.choice(range(size))
        assert ours.random_seed_int() == theirs.random_seed_int()
        assert ours.weighted_index(weights) == theirs.choice(4, 1, p=weights)[0]
