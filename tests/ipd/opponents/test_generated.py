"""Generated opponents repeat, differ from each other, and the unseen ones stay unseen."""

import functools
import hashlib
import random
import re
from pathlib import Path

import pytest
from reference import SEEDS

from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.engine import field_side, referee
from openevolve_lite.ipd.engine.reply_tree import ReplyTree
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.registry import OBJECTIVES, objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.settings import Setup

# Cooperation, a few defections with pauses, and then a random mix.
PROBE = [0] * 12 + [1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0] + random.Random(1).choices((0, 1), k=40)


def moves(player, seed=0, rules=Rules(turns=len(PROBE) + 1), other=PROBE):  # noqa: B008
    play = player.play(rules, seed, 1)
    made = [next(play)]
    for move in other:
        made.append(play.send(2 * made[-1] + move))
    return bytes(made)


def test_the_unseen_opponents_are_those_of_this_version():
    """If this fails, raise `generated.VERSION` and run benchmarks/shipped.py."""
    digest = hashlib.sha256(b"".join(map(moves, generated.unseen().players))).hexdigest()[:16]
    assert (generated.VERSION, digest) == (2, "c2408ba0b6416424")


def test_a_seed_gives_the_same_sample_and_each_stream_another():
    def behaviour(sample):
        return [moves(each) for each in sample.players]

    first = behaviour(generated.drawn(0))
    generated.drawn.cache_clear()
    assert behaviour(generated.drawn(0)) == first
    ours = dict(zip(generated.drawn(0).names, first, strict=True))
    for other in (generated.drawn(1), generated.unseen(), generated.practice()):
        same = [moves(each) == ours[each.name] for each in other.players if each.name in ours]
        # The simplest designs, such as plain Tit For Tat, come up in every sample.
        assert sum(same) < len(same) / 10


def test_a_sample_is_varied():
    players = generated.unseen().players
    assert len({each.name for each in players}) == len(players) == generated.UNSEEN_SIZE
    assert len(set(map(moves, players))) > 0.7 * len(players)
    nice = [not any(moves(each, other=[0] * 40)) for each in players]
    assert 0.4 < sum(nice) / len(players) < 0.8


def test_only_a_stochastic_opponent_depends_on_the_seed():
    """The engine reuses a deterministic opponent's replies on every seed."""
    for player in (*generated.unseen().players, *generated.drawn(3).players):
        assert moves(player, 1) == moves(player, 1)
        assert player.stochastic or moves(player, 1) == moves(player, 2), player.name


@pytest.mark.parametrize("seed", range(3))
def test_matches_that_advance_together_do_not_affect_each_other(seed):
    players, rules = generated.drawn(seed).players, Rules(turns=len(PROBE) + 1)
    pairs = [(each, other) for each in players for other in (PROBE, PROBE[::-1])]
    plays = [each.play(rules, 0, 1) for each, _ in pairs]
    together = [[next(play)] for play in plays]
    for turn in range(len(PROBE)):
        for play, made, (_, other) in zip(plays, together, pairs, strict=True):
            made.append(play.send(2 * made[-1] + other[turn]))
    assert list(map(bytes, together)) == [moves(each, other=other) for each, other in pairs]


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
    assert {*b"".join(moves(each, 0, Rules(**rules)) for each in generated.drawn(0).players)} == {
        0,
        1,
    }


def test_general_is_half_the_field_and_half_a_fresh_sample():
    objective = objective_of(Setup.of({"game": {"objective": "general", "opponents": ["Grudger"]}}))
    for seed in (1, 2):
        field, strangers = objective.schedule(seed).lineups
        assert (field.opponents.names, strangers.opponents) == (["Grudger"], generated.drawn(seed))


@pytest.mark.slow
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_no_hook_that_steers_a_search_meets_the_unseen(objective, monkeypatch):
    unseen, play, met = set(generated.unseen().players), generated.GeneratedPlayer.play, set()
    monkeypatch.setattr(
        generated.GeneratedPlayer, "play", lambda self, *it: met.add(self) or play(self, *it)
    )
    # What other tests have played would be remembered, and not played again.
    monkeypatch.setattr(field_side, "_tree", functools.cache(ReplyTree))
    referee._matches_of.cache_clear()
    game = {"objective": objective, "opponents": ["Grudger", "Alternator"], "turns": 7}
    config = {"game": game}
    path = SEEDS / "seed1.py"
    brief = Brief(Specimen(path.read_text(), {0: task.evaluate(str(path), 0, config)}))
    task.advise(brief, 0, config)
    task.mutate(brief, 0, config=config)
    assert met
    assert not met & unseen
    task.examine(str(path), [0], config)
    assert met >= unseen


def test_only_what_judges_a_finished_program_names_the_unseen():
    package = Path(task.__file__).parent
    users = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if re.search(r"generated\.unseen|import .*\bunseen\b", path.read_text("utf-8"))
    }
    assert {each for each in users if not each.startswith("validation/")} == {"book/appraisal.py"}
