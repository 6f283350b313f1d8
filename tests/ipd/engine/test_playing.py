"""Every way of playing gives what axelrod's own tournament gives."""

from contextlib import nullcontext
from typing import NamedTuple

import axelrod as axl
import numpy as np
import pytest

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine import (
    FREE,
    Matches,
    Opponents,
    attempt,
    pair_seeds,
    plain_path,
    play,
)
from openevolve_lite.ipd.engine.chance import random, random_below, random_move, random_seed
from openevolve_lite.ipd.engine.kernel import Pointer, Seat, ask, kernel, member, tell
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.scripted import scripted
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings


class Bias(NamedTuple):
    cooperation: float


class Grudge:
    offences: int


@kernel
def coin(me: Seat, table: Bias) -> int:
    return random_move(me, table.cooperation)


@kernel
def grudger(me: Seat, memory: Grudge) -> int:
    memory.offences += me.theirs
    return memory.offences > 0


@kernel
def any_member(me: Seat) -> int:
    defects = 0
    for number in range(me.members):
        if me.turn:
            tell(member(me, number), me.outcome)
        defects |= ask(member(me, number))
    return defects


@kernel
def draws_as_listed(me: Seat, table: Pointer[float]) -> int:
    """Cooperates while its draws are those in its table."""
    drawn = (random(me), float(random_below(me, 5)), float(random_seed(me)))
    return drawn != (table[3 * me.turn], table[3 * me.turn + 1], table[3 * me.turn + 2])


GRUDGER = CompiledPlayer("Grudger", grudger())
COIN = CompiledPlayer("Random", coin(Bias(0.9)), stochastic=True)
GRUDGER_CODE = "def strategy(mine, theirs):\n    return all(theirs)"
RULES = [
    Rules(turns=12),
    Rules(turns=400, noise=0.1),
    Rules(turns=5, noise=1),
    Rules(turns=None, prob_end=0.1, noise=0.05),
    Rules(turns=9, prob_end=0.2),
    Rules(turns=None, prob_end=1),
]


def in_sandbox(code):
    return as_player(Entry("guest", "python", code.encode()), SandboxSettings())


def axelrods_traces(rules, seed, repetitions):
    traces = []
    for pair_seed, other in zip(
        pair_seeds(seed, 2).tolist(), [axl.Random(0.9), axl.Grudger()], strict=True
    ):
        options = {"turns": rules.turns, "prob_end": rules.prob_end, "noise": rules.noise}
        match = axl.Match((axl.Grudger(), other), seed=pair_seed, **options)
        for _ in range(repetitions):
            moves = match.play()
            traces.append(bytes(2 * (a == axl.Action.D) + (b == axl.Action.D) for a, b in moves))
    return traces


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("path", [nullcontext, plain_path])
@pytest.mark.parametrize("player", [GRUDGER, in_sandbox(GRUDGER_CODE)], ids=["kernel", "guest"])
@pytest.mark.parametrize("other", [GRUDGER, in_sandbox(GRUDGER_CODE)], ids=["kernel", "guest"])
def test_all_ways_of_playing_agree_with_axelrod(rules, path, player, other):
    luck = Matches.of(Opponents.equal([COIN, GRUDGER]), rules, 7, 3).luck
    with path():
        played = play(player, Matches.with_luck(Opponents.equal([COIN, other]), rules, luck))
    assert [played.trace(match) for match in range(6)] == axelrods_traces(rules, 7, 3)
    assert played.counts.tolist() == [
        [row.count(it) for it in range(4)] for row in played.outcomes.tolist()
    ]
    assert played.finished.all()
    assert not played.stochastic


def test_pair_seeds_are_a_tournaments():
    wanted = np.random.RandomState(5).randint(0, 2**32 - 1, size=700, dtype="uint64")
    assert pair_seeds(5, 700).tolist() == wanted.tolist()


def test_a_kernel_draws_what_axelrods_generator_draws():
    source = axl.RandomGenerator(11)
    draws = [[source.random(), source.randint(0, 5), source.random_seed_int()] for _ in range(400)]
    player = CompiledPlayer("checker", draws_as_listed(draws), stochastic=True)
    for seed, defections in ((11, 0), (12, 400)):
        moves = player.play(Rules(turns=400), seed, 0)
        assert next(moves) + sum(moves.send(0) for _ in range(399)) == defections


def test_members_advise_a_kernel_at_any_depth():
    inner = any_member(members=[scripted([0, 1, 0]).compiled])
    team = CompiledPlayer("team", any_member(members=[inner, grudger()]))
    matches = Matches.of(Opponents.equal([scripted([0, 0, 0, 1, 0])]), Rules(turns=6), 0)
    assert list(play(team, matches).trace(0)) == [0, 2, 0, 1, 2, 2]


def test_a_kernel_that_draws_is_reported_as_stochastic():
    assert play(COIN, Matches.of(Opponents.equal([GRUDGER]), Rules(), 0)).stochastic


def test_some_of_the_matches_keep_their_luck():
    opponents = Opponents.equal([COIN, GRUDGER, library.find("GTFT")])
    matches = Matches.of(opponents, Rules(turns=30, noise=0.1), 3, 2)
    whole = play(COIN, matches).outcomes
    assert (play(COIN, matches.take([5, 0])).outcomes == whole[[5, 0]]).all()
    assert (play(COIN, matches.against([2])).outcomes == whole[4:]).all()


def test_a_fault_is_raised_or_told_with_whose_it_was():
    fragile = in_sandbox("def strategy(mine, theirs):\n    return 1 / (3 - len(mine)) > 0")
    matches = Matches.of(Opponents.equal([GRUDGER]), Rules(turns=5), 0, 4)
    with pytest.raises(CandidateError, match="ZeroDivisionError"):
        play(fragile, matches)
    played = attempt(fragile, matches)
    assert (played.fault.match, played.fault.theirs) == (0, None)
    assert played.outcomes[:2].tolist() == [[0, 0, 0, ENDED, ENDED], [ENDED] * 5]
    with pytest.raises(WorkError, match="The opponent guest failed"):
        play(GRUDGER, Matches.of(Opponents.equal([fragile]), Rules(turns=5), 0))


def test_replies_are_remembered_only_where_no_chance_was_drawn():
    late_coin = in_sandbox(
        "import random\ndef strategy(mine, theirs):\n    return all(theirs) or random.random() < .5"
    )
    opponents = Opponents.equal([late_coin])
    for seed, moves in enumerate([[0], [0], [0, 0, 1], [0, 0, 1], [0]]):
        matches = Matches.of(opponents, Rules(turns=30), seed)
        quick = play(scripted(moves), matches)
        with plain_path():
            assert quick.trace(0) == play(scripted(moves), matches).trace(0)


@pytest.mark.parametrize("path", [nullcontext, plain_path])
@pytest.mark.parametrize("player", [GRUDGER, in_sandbox(GRUDGER_CODE)], ids=["kernel", "guest"])
def test_a_steered_player_makes_the_given_moves_and_then_its_own(path, player):
    matches = Matches.of(Opponents.equal([GRUDGER]), Rules(turns=4), 0, 2)
    moves = np.array([[1, FREE, 0, FREE], [FREE] * 4], np.uint8)
    with path():
        assert play(player, matches.steered(moves)).outcomes.tolist() == [[2, 1, 1, 3], [0] * 4]


def test_a_failure_against_its_own_copy_is_the_players():
    fragile = in_sandbox("def strategy(mine, theirs):\n    return 1 / (3 - len(mine)) > 0")
    with pytest.raises(CandidateError):
        play(fragile, Matches.of(Opponents.equal([fragile]), Rules(turns=5), 0))
