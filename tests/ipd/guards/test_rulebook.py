"""What the mutator believes about a rule is what Python does with it."""

import random

import pytest
from reference import MIXED, SEEDS, evaluate

from openevolve_lite.ipd.axelrod_adapter.history import C, D, axl
from openevolve_lite.ipd.guards import conditions, plans, rulebook, study
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import NEVER, Rule, When
from openevolve_lite.ipd.guards.trials import Trials
from openevolve_lite.ipd.settings import Setup

GAME = {"opponents": MIXED, "turns": 60, "noise": 0.1}


@pytest.fixture(scope="module")
def matches():
    return Matches(evaluate(SEEDS / "seed3.py", **GAME).traces.items())


def drawn(matches, seed, count=12):
    setup = Setup.of({"game": GAME})
    lucky = study.lucky(matches.cases, setup)
    trials = Trials(matches, lucky, setup.game.rules, random.Random(seed), wide=True)
    return [rule for _ in range(count) for rule in trials.draw([], ["usual"])]


def players_after(matches, row, turn):
    names = {"C": C, "D": D}
    exec(conditions.ANSWER_RATE, names)
    player = type("Player", (axl.Player,), {"answer_rate": names["answer_rate"]})()
    opponent = axl.Player()
    for own, other in zip(matches.own[row, :turn], matches.other[row, :turn], strict=True):
        player.update_history(D if own else C, D if other else C)
        opponent.update_history(D if other else C, D if own else C)
    return {"self": player, "opponent": opponent, "turn": turn, **names}


def test_conditions_on_traces_equal_the_python_text(matches):
    texts = {text for rule in drawn(matches, 0, 60) for text in rule.conditions}
    assert all(any(name in text for text in texts) for name in conditions.MEASURES)
    answers = set()
    for row in range(0, len(matches.cases), 2):
        for turn in (0, 1, 2, 3, 7, 30, 59):
            names = players_after(matches, row, turn)
            for text in texts:
                believed = conditions.test_of(text)(matches, matches.everyone[[row]], turn)
                assert believed[0] == eval(text, names), (text, row, turn)
                answers.add(bool(believed[0]))
    assert answers == {True, False}


@pytest.mark.parametrize("seed", sorted(SEEDS.glob("*.py")), ids=lambda path: path.stem)
def test_rules_are_read_back_and_no_rules_change_nothing(seed, matches, tmp_path):
    book = rulebook.read(seed.read_text())
    rules = rulebook.ordered(drawn(matches, seed.stem))
    code = book.code(rules)
    again = rulebook.read(code)
    assert again.code(again.rules) == code
    assert set(again.rules) >= {rule for rule in rules if rule.conditions and rule.script}
    assert again.code([]) == book.code([])
    (tmp_path / "bare.py").write_text(book.code([]))
    assert evaluate(tmp_path / "bare.py", **GAME).traces == evaluate(seed, **GAME).traces


def test_a_players_own_plan_attribute_is_kept_apart(tmp_path):
    code = (SEEDS / "seed3.py").read_text().replace("self.sentence", "self.plan")
    (tmp_path / "ruled.py").write_text(rulebook.read(code).code([]))
    expected = evaluate(SEEDS / "seed3.py", **GAME).traces
    assert evaluate(tmp_path / "ruled.py", **GAME).traces == expected


@pytest.mark.parametrize(
    ("plan", "script", "trace"),
    [
        # The opponent plays CCD over and over. The rule fires before the third turn.
        ("cooperate", "", "RRSRRSRRS"),
        ("defect", "C", "RRSTTPTTP"),
        ("cycle_DC", "", "RRPRTSTRP"),
        ("anti_tit_for_tat", "", "RRPRTPRTP"),
        ("reply_DCCC", "", "RRPRTSRTS"),
        ("punish_1_in_2", "", "RRSTTSTTS"),
        ("settle_plus_1", "", "RRSRRSTRS"),
        ("steal_every_2", "", "RRPTRSTRS"),
        (plans.until("defect", 2, "cooperate"), "", "RRPTTPRRS"),
    ],
)
def test_plans_play_as_their_names_say(plan, script, trace, tmp_path):
    book = rulebook.read((SEEDS / "seed1.py").read_text())
    (tmp_path / "planned.py").write_text(book.code([Rule(When(2), (), plan, script)]))
    played = evaluate(tmp_path / "planned.py", opponents=["Cycler CCD"], turns=9)
    assert played.traces == {"Cycler CCD": trace}


def test_rules_that_never_fire_or_are_overruled_are_dead():
    matches = Matches([("kind", "RRRR"), ("cruel", "SPPP")])
    cruel = ("opponent.defections >= 1",)
    never = Rule(When(2), ("opponent.defections >= 3",), "defect")
    overruled, overruling = Rule(When(2), cruel, "cooperate"), Rule(When(2), (), "defect")
    scripted = Rule(When(2), cruel, None, "C")
    rules = (never, overruled, scripted, overruling)
    assert study.live_rules(rules, matches) == (scripted, overruling)


def test_a_rule_for_the_end_counts_back_from_each_matchs_own_length():
    matches = Matches([("short", "R"), ("usual", "RRSR"), ("long", "RRRRRRRR")])
    assert Rule(When(-2)).first_turns(matches).tolist() == [NEVER, 2, 6]
