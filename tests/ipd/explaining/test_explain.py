import json

import pytest
from projects import cli
from reference import SEEDS

import openevolve_lite as oe
from openevolve_lite.ipd.engine import Matches, play
from openevolve_lite.ipd.explaining import checks, curves, panel
from openevolve_lite.ipd.explaining.deciding import deciding_lines
from openevolve_lite.ipd.explaining.explain import explain
from openevolve_lite.ipd.explaining.findings import BestResponse, Circumstance
from openevolve_lite.ipd.explaining.knockouts import knockouts
from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.settings import Setup

GAME = {"opponents": ["Tit For Tat", "Cooperator", "Grudger", "Defector"], "turns": 10}
# Its second rule mistakes turn 10 for the end.
HASTY = """\
def strategy(my, opp):
    if not opp:
        return True
    if len(opp) >= 9:
        return False
    if len(opp) > 5000: return True
    return opp[-1]
"""


@pytest.fixture(autouse=True)
def _few_conditions(monkeypatch):
    monkeypatch.setattr(curves, "LENGTHS", (10, 50))
    monkeypatch.setattr(curves, "NOISES", (0, 0.05))
    monkeypatch.setattr(panel, "MOST_SEEDS", 2)


def python(code):
    return Entry("player", "python", code.encode())


def test_branches_and_updates_are_knocked_out_one_at_a_time():
    code = (
        "class A:\n    name = 'A'\n    def __init__(self):\n        self.n = 0\n"
        "    def strategy(self, o):\n        s = 'é'; self.n += 1\n        while s:\n"
        "            s = s[1:]\n        if(self.n >\n           3):\n            self.n = 0\n"
        "        elif o:\n            pass\n        return 1 if self.n else 0\n"
    )
    changes = [
        (each.line, *sorted(set(each.without.content.decode().split("\n")) - set(code.split("\n"))))
        for each in knockouts(python(code))
    ]
    assert changes == [
        (6, "        pass; self.n += 1"),
        (6, "        s = 'é'; pass"),
        (9, "        if((False)):"),
        (12, "        elif (False):"),
        (14, "        return 1 if (False) else 0"),
    ]


@pytest.mark.slow
def test_a_rule_is_worth_what_the_printed_program_loses_without_it():
    last, grudge = (
        Rule((Condition("turns_left", False, 1),), 1),
        Rule((Condition("their_defections", True, 1),), 1),
    )
    layout = layout_of((SEEDS / "seed1.py").read_text(), ".py")
    whole, *lesser = (layout.code(RuleList(it)) for it in ((last, grudge), (grudge,), (last,)))
    found = explain(python(whole), Setup.of({"game": GAME}), brief=True)
    scores = [oe.evaluate(code, config={"game": GAME}).score for code in lesser]
    assert [each.kind for each in found.parts] == ["statistic", "rule", "rule"]
    assert [each.worth for each in found.parts[1:]] == pytest.approx(
        [found.score - each for each in scores]
    )
    assert "turns_left <= 1" in whole.split("\n")[found.parts[1].line - 1]
    assert found.parts[1].worth == pytest.approx(3 * 0.2 / 4)


@pytest.mark.slow
@pytest.mark.parametrize("frame", [(SEEDS / "seed1.py").read_text(), HASTY])
def test_a_kernel_names_the_lines_that_the_watched_code_does(frame):
    rules = Rule((Condition("turn", True, 25),), 1), Rule((Condition("hostility", False, 0.3),), 0)
    code = layout_of(frame, ".py").code(RuleList(rules))
    setup = Setup.of({"game": GAME | {"noise": 0.2, "turns": 40, "prob_end": 0.02}})
    player = as_player(python(code), setup.sandbox)
    played = play(player, Matches.of(field_of(setup), setup.game.rules, 0, 3))
    lines = deciding_lines(player, code, played, 30)
    assert lines == deciding_lines(player.written, code, played, 30)
    assert len({line for each in lines for line in each}) == 4


@pytest.mark.slow
def test_the_command_finds_what_a_rule_earns_and_what_it_costs(tmp_path):
    (tmp_path / "hasty.py").write_text(HASTY)
    (tmp_path / "game.yaml").write_text(json.dumps({"game": GAME}))
    arguments = "explain", tmp_path / "hasty.py", "-c", tmp_path / "game.yaml"
    found = json.loads(cli(*arguments, "--json").out)
    assert found["score"] == pytest.approx((3 * 3.2 + 0.9) / 4) and found["needed"] == [2]
    ending, idle = found["parts"]
    assert (ending["line"], ending["text"]) == (4, "if len(opp) >= 9: return False")
    assert ending["worth"] == pytest.approx(3 * 0.2 / 4) and ending["standard_error"] == 0
    assert [each["name"] for each in ending["opponents"]] == GAME["opponents"][:3]
    # In 50 turns it falls out with two of them for 40, and robs the third for 41.
    assert ending["worth_long"] == pytest.approx((2 * (2 - 2 * 40) + 2 * 41) / 200)
    assert (idle["worth"], idle["opponents"], idle["costs"]) == (0, [], [])
    usual, long, noisy = found["conditions"]
    assert (usual["score"], long["turns"], noisy["noise"]) == (found["score"], 50, 0.05)
    best = oe.evaluate(long["library_best_name"], config={"game": GAME}, turns=50).score
    assert long["library_best"] == pytest.approx(best) and best >= (3 * 3 + 0.98) / 4
    assert found["best_response"]["moves"] == "C" * 8 + "DD" and found["best_response"]["exact"]
    assert found["against_itself"] == 2.8 and found["worst_opponent"]["name"] == "Defector"
    assert "It is fragile. At 50 turns" in cli(*arguments).out


@pytest.mark.slow
def test_the_api_gives_frames_for_a_player_without_code():
    found = oe.explain("Tit For 2 Tats", {"game": GAME})
    assert found.to_frame().empty and "worth" in found.to_frame()
    assert found.to_frame("conditions")["turns"].tolist() == [10, 50, 10]
    assert "".join(found.to_frame("best_response")["move"]) == found.best_response.moves
    assert "It is easily exploited" in [each.title for each in found.checks]
    small = {"game": GAME | {"unseen_opponents": 4}}
    assert oe.validate("Tit For 2 Tats", small, repetitions=1).checks[0] == found.checks[0]


@pytest.mark.slow
def test_a_crash_that_only_a_stranger_causes_is_a_finding():
    code = "def strategy(my, opp):\n"
    code += "    return 1 / (opp[-3:] != [False, True, False] and len(my) < 20) > 0\n"
    found = explain(python(code), Setup.of({"game": GAME}))
    assert found.best_response is None and found.conditions[1].score is None
    assert [(each.title, "ZeroDivisionError" in each.text) for each in found.checks] == (
        [("It can be made to fail", True), ("It is fragile", True)]
    )


@pytest.mark.slow
def test_with_no_time_it_says_that_it_is_incomplete():
    found = explain(python(HASTY), Setup.of({"game": GAME}), seconds=0)
    assert not found.complete and not found.parts and not found.conditions


@pytest.mark.parametrize(
    ("leads", "passed"),
    [((0.1, -0.05), True), ((0.1, -0.2), False), ((-0.3, -0.35), True), ((-0.3, -0.5), False)],
)
def test_fragile_means_falling_back_and_not_being_behind_all_along(leads, passed):
    conditions = [
        Circumstance(turns=turns, noise=0, score=3 + lead, library_best=3, library_best_name="Best")
        for turns, lead in zip((200, 1000), leads, strict=True)
    ]
    assert checks.fragility(conditions, Payoffs()).passed == passed


def test_a_bound_is_called_a_bound():
    found = {"payoff": 3.01, "standard_error": 0, "leaves": 3, "moves": "", "replies": ""}
    for exact in (False, True):
        check = checks.exploitability(
            BestResponse(**found, exact=exact, random=False), 1, Payoffs()
        )
        assert check.passed and ("only a bound" in check.text) != exact


def test_a_random_length_stands_for_its_mean(monkeypatch):
    monkeypatch.undo()
    assert curves.usual_length(Rules(turns=None, prob_end=0.01)) == 100
    assert curves.usual_length(Rules(turns=200, prob_end=0.01)) == 87
