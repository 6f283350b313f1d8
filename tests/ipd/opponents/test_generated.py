"""Generated opponents repeat, differ from each other, and the unseen ones stay unseen."""

import hashlib
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from reference import SEEDS

from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.registry import OBJECTIVES
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.generated import exploiters, learners, machines, reciprocators
from openevolve_lite.ipd.opponents.generated import habits as h
from openevolve_lite.ipd.opponents.generated.families import FAMILIES
from openevolve_lite.ipd.opponents.generated.parts import NEVER, scripts
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.scripted import scripted

# Cooperation, a few defections with pauses, and then a random mix.
PROBE = [0] * 12 + [1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0] + random.Random(1).choices((0, 1), k=40)
TIT_FOR_TAT = reciprocators.mirror((1, 0, False))


def replies(opponents, seed=0, moves=PROBE, **rules):
    matches = Matches.of(opponents, Rules(**{"turns": len(moves), **rules}), seed)
    return [row.tobytes() for row in play(scripted(moves), matches).outcomes & 1]


def habit(*values, opening="-", **others):
    return h.with_habits([*scripts(opening), 1, *h.Habit(*values, **others)], [TIT_FOR_TAT])


@pytest.mark.parametrize(
    ("kernel", "ours", "theirs"),
    [
        (TIT_FOR_TAT, "CDDCC", "CCDDC"),
        (reciprocators.mirror((2, 0, False)), "DCDDCC", "CCCCDC"),
        (reciprocators.mirror((2, 1, False)), "DCCC", "CDDC"),
        (reciprocators.punisher((1, 1, 1, 0, 1)), "DDCDDCCC", "CCDCCDDC"),
        (reciprocators.punisher((0, 1, 0, 2, 0)), "DCDCCC", "CDDDDC"),
        (reciprocators.bookkeeper((3, 0, 0.5, 0, False)), "CDDCCC", "CCCDDC"),
        (exploiters.detective((1, *scripts("DC DDC"), False, 1, 0)), "CCCCCCC", "CDCDDCD"),
        (exploiters.detective((1, *scripts("DC DDC"), False, 1, 1)), "CCDDDCC", "CDCCCDC"),
        (exploiters.opportunist((2, 2, True)), "CCCDCCCCC", "CCDCCCCCD"),
        (learners.predictor((1, 3)), "CCCCC", "CCCDC"),
        (learners.estimator((1, 0.6, 0.1, 0)), "CDDC", "CCDD"),
        (learners.switcher((2, 1, 2, 1)), "CCCCCC", "CCDDDD"),
        (machines.memory_one((0, 1, 1, 0)), "CDCDC", "CCDDC"),
        (machines.moody((3, 2, 1, 2)), "DDDCCC", "CDDDDC"),
        (machines.oblivious((*scripts("CCD"), 0)), "DDDDDD", "CCDCCD"),
        (habit(h.END_IS_NEAR, -2, opening="D"), "CCCCC", "DCCDD"),
        (habit(h.OFFENCES, 2, turns=NEVER), "DCDCC", "CDCDD"),
        (habit(h.DEADLOCK, 2, move=0), "DDDDDD", "CDDCDD"),
        (habit(h.ECHO, 1, move=0), "DCDCD", "CDCCC"),
        (habit(h.TURN, 0, interval=3), "CCCCCC", "CCDCCD"),
        (habit(h.HOSTILITY, 2, turns=3), "DDCCCC", "CDDDDC"),
        (habit(h.KINDNESS, 2), "CCCDC", "CCDDD"),
        (habit(h.CALM, 2), "CCCCCC", "CCDCCD"),
        (habit(h.AHEAD, 1, move=0, opening="DD"), "CCDDDD", "DDCCDD"),
        (habit(h.COOPERATING, 0.9), "CCCCCCCCCC", "CCCCCCCCDD"),
        (habit(h.DEFECTING, 0.25), "DDCCCCCCCC", "CDDCCCCCDC"),
        (habit(h.FICKLE, 0.5), "DCDCCDCCCC", "CDCDCCDCDD"),
    ],
)
def test_a_kernel_plays_as_its_table_says(kernel, ours, theirs):
    opponents = Opponents.equal([CompiledPlayer("it", kernel)])
    (moves,) = replies(opponents, moves=["CD".index(letter) for letter in ours])
    assert "".join("CD"[move] for move in moves) == theirs


def test_a_chance_is_as_likely_as_it_says():
    coin = CompiledPlayer("coin", machines.oblivious((*scripts("C"), 0.3)), stochastic=True)
    tosses = replies(Opponents.equal([coin] * 100), moves=[0] * 100)
    assert len(set(tosses)) == 100
    assert sum(map(sum, tosses)) == pytest.approx(3000, abs=150)


def test_the_unseen_opponents_are_those_of_this_version():
    """If this fails, raise `generated.VERSION`."""
    digest = hashlib.sha256(b"".join(replies(generated.unseen()))).hexdigest()[:16]
    assert (generated.VERSION, digest) == (4, "cecf89df315cf982")


def test_a_seed_gives_the_same_sample_and_each_stream_another():
    first = replies(generated.drawn(0, 400))
    others = [generated.drawn(seed, 400) for seed in range(1, 6)]
    assert replies(generated.drawn(0, 400)) == first
    for other in (*others, generated.unseen()):
        # The simplest designs, such as plain Tit For Tat, come up in every sample.
        assert sum(map(bytes.__eq__, first, replies(other))) < 40


@pytest.mark.parametrize("size", [1, 37, 1000])
def test_a_sample_has_the_size_asked_for_and_each_family_its_share(size):
    names = generated.drawn(0, size).names
    assert len(set(names)) == len(names) == size
    for name, family in FAMILIES.items():
        count = sum(each.rpartition(" ")[0] == name for each in names)
        assert abs(count - size * family.share / 100) < 1


def test_a_sample_is_varied():
    sample = generated.unseen()
    assert len(set(replies(sample))) > 0.6 * len(sample)
    nice = [not any(moves[:40]) for moves in replies(sample, moves=[0] * 100)]
    assert 0.35 < sum(nice) / len(sample) < 0.55


def test_an_opponent_that_draws_says_that_it_is_stochastic():
    matches = Matches.of(Opponents.equal([scripted(PROBE)]), Rules(turns=len(PROBE)), 0)
    for player in generated.drawn(3, 500).players:
        assert player.stochastic or not play(player, matches).stochastic, player.name


@pytest.mark.parametrize(
    "rules",
    [
        {"turns": 1},
        {"turns": None, "prob_end": 0.1, "noise": 0.2},
        {"payoffs": {"reward": 4, "temptation": 3, "punishment": 2}},
        {"payoffs": {"reward": 0, "temptation": 0, "punishment": 0}},
    ],
)
def test_they_play_under_any_rules(rules):
    assert {*b"".join(replies(generated.drawn(0), **rules))} == {0, 1}


def test_numba_waits_for_a_sample_and_axelrod_is_not_needed():
    code = (
        "import sys; from openevolve_lite.ipd.opponents import generated;"
        "assert 'numba' not in sys.modules; generated.practice();"
        "assert 'axelrod' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_no_hook_that_steers_a_search_meets_the_unseen(objective):
    generated.unseen.cache_clear()
    config = {"game": {"objective": objective, "opponents": ["Grudger", "Alternator"], "turns": 7}}
    path = SEEDS / "seed1.py"
    brief = Brief(Specimen(path.read_text(), {0: task.evaluate(str(path), 0, config)}))
    task.advise(brief, 0, config)
    task.mutate(brief, 0, config=config)
    assert not generated.unseen.cache_info().currsize
    task.examine(str(path), [0], config)
    assert generated.unseen.cache_info().currsize


def test_only_what_judges_a_finished_program_names_the_unseen():
    package = Path(task.__file__).parent
    users = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if re.search(r"generated\.unseen|import .*\bunseen\b", path.read_text("utf-8"))
    }
    assert {each for each in users if not each.startswith("validation/")} == {"book/appraisal.py"}
