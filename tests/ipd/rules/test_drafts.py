"""A draft, however it is played, makes the moves of its printed program."""

import random

import numpy as np
import pytest
from rule_programs import PROGRAMS, covering_lists, layout, random_condition

from openevolve_lite.ipd.engine.luck import draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.climbing.draft_player import DraftPlayer
from openevolve_lite.ipd.rules.climbing.memory import showing_of
from openevolve_lite.ipd.rules.climbing.sheet import Draft, Sheet
from openevolve_lite.ipd.rules.climbing.situations import Situations
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS
from openevolve_lite.ipd.settings import Setup

pytestmark = pytest.mark.slow
FIELD = ["Tit For Tat", "Random", "Defector", "Cooperator", "Prober", "Win-Stay Lose-Shift", "GTFT"]


def setup_of(**game):
    return Setup.of({"game": {"opponents": FIELD, "turns": 30, **game}})


def shown(rules, sheet):
    return showing_of(Draft(rules, DraftPlayer(rules)), sheet, {})


def printed(kind, rules, setup):
    code = layout(kind).code(rules)
    return as_player(Entry("printed", layout(kind).kind, code.encode()), setup.sandbox)


def played(player, setup, seed):
    [outcomes] = scoring.play(player, objective_of(setup).schedule(seed)).outcomes
    return [row.tobytes() for row in outcomes[:, 0]]


def lists_for(kind, seed):
    # Assembly has room for the counters of two rules.
    rules_each = 2 if kind == "assembly" else 4
    return covering_lists(random.Random(seed), layout(kind).vocabulary, rules_each)


@pytest.mark.parametrize("kind", PROGRAMS)
def test_the_evaluator_plays_a_printed_program_as_its_draft(kind):
    setup = setup_of(noise=0.15)
    fitting = [rules for rules in lists_for(kind, 1) if layout(kind).code(rules)]
    assert len(fitting) >= 5
    for seed, rules in enumerate(fitting):
        draft = shown(rules, Sheet(objective_of(setup), seed))
        assert played(printed(kind, rules, setup), setup, seed) == draft.matches, rules


@pytest.mark.parametrize("kind", PROGRAMS)
def test_rules_in_front_decide_where_they_fit_and_leave_the_rest_to_the_code(kind):
    strike = Rule((Condition("turn", True, 9), Condition("peace", True, 4)), 1)
    setup, rules = setup_of(), RuleList((strike, Rule((Condition("retaliations", True, 6),), 0)))
    matches = played(printed(kind, rules, setup), setup, 1)
    situations = Situations(matches, [30] * len(matches))
    cooperates, defects = situations.decisions(rules)
    ours, left = situations.moves["ours"], ~(cooperates | defects)
    assert ours[defects].all() and not ours[cooperates].any()
    assert 0 < ours[left].mean() < 1 and cooperates.any() and defects.any()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["class", "method"])
@pytest.mark.parametrize("hide_length", [False, True])
def test_axelrod_plays_a_printed_player_as_its_draft(kind, hide_length):
    axl, game = library.load(), Rules(turns=40, noise=0.15, hide_length=hide_length)
    told = {"length": -1, "game": axl.Game(), "noise": 0.15} if hide_length else None
    for seed, rules in enumerate(lists_for(kind, 3) + lists_for(kind, 4)):
        names = {}
        exec(layout(kind).code(rules), names)
        player = names.get("Evolvo", names.get("Patient"))()
        for opponent in map(library.find, FIELD):
            pair = (player, opponent.strategy())
            match = axl.Match(pair, 40, noise=0.15, seed=seed, match_attributes=told)
            outcomes = bytes(2 * ours.value + theirs.value for ours, theirs in match.play())
            [luck] = draw_luck(game, seed, (False, opponent.stochastic), 1)
            assert play_match(DraftPlayer(rules), opponent, game, luck) == outcomes, rules


@pytest.mark.parametrize("name", STATISTICS)
def test_a_statistic_has_the_same_values_as_an_array_and_turn_by_turn(name):
    """Both sides' moves are random, and the draft is only asked what it would do."""
    rng = random.Random(name)
    matches = [
        bytes(rng.choices(range(4), [rng.random() ** 2 for _ in range(4)], k=rng.randint(1, 40)))
        for _ in range(12)
    ]
    matches = list(dict.fromkeys(matches))
    situations = Situations(matches, [40] * len(matches))
    values = situations[name][situations.turn > 0].tolist()
    for value in rng.sample(values, 6):
        at_least = bool(value) if isinstance(value, bool) else rng.random() < 0.5
        rules = RuleList((Rule((Condition(name, at_least, value + 0),), rng.randint(0, 1)),), 0)
        plays = [DraftPlayer(rules).play(Rules(turns=40), 0, 0) for _ in matches]
        moves = [
            move
            for play, match in zip(plays, matches, strict=True)
            for move in (next(play), *map(play.send, match[:-1]))
        ]
        assert np.array_equal(situations.decisions(rules)[1], moves), rules


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"noise": 0.1, "repetitions": 3},
        {"turns": None, "prob_end": 0.05},
        {"objective": "robust"},
        {"objective": "general", "turns": 10},
        {"objective": "invade"},
        {"objective": "resist", "noise": 0.1},
        {"opponents": [{"name": "Random", "weight": 3}, "Grudger"]},
    ],
    ids=str,
)
def test_replaying_only_the_touched_matches_gives_the_objectives_score(game):
    rng, objective = random.Random(5), objective_of(setup_of(**game))
    sheet = Sheet(objective, 7)
    showing = shown(RuleList((), 0), sheet)
    for name in rng.sample(list(STATISTICS), 8):
        rule = Rule((Condition("turn", True, 3), random_condition(rng, name)), rng.randint(0, 1))
        rules = showing.rules.spliced(0, rng.randint(0, 1), rule)
        draft = Draft(rules, DraftPlayer(rules))
        showing = showing.changed(rules, sheet.replay(draft, showing.touched(rules)))
        assert showing.worth.score == pytest.approx(scoring.bare_score(draft.player, objective, 7))
