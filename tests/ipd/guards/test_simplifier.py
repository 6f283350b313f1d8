import ast
import textwrap

import pytest
from reference import SEEDS, evaluate, player_file

from openevolve_lite.blocks import Source
from openevolve_lite.ipd import task
from openevolve_lite.ipd.guards import rulebook, simplifier, statements
from openevolve_lite.ipd.guards.rule import Rule, When
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import OpponentFile

GAME = {"opponents": ["Cooperator", "Alternator", "Defector", "$\\pi$"], "turns": 20}
BOOK = rulebook.read((SEEDS / "seed1.py").read_text())
EXPLOIT = Rule(When(2), ("opponent.history[-2:] == [C, D]",), "defect")


def simplified(code, folder, game=GAME):
    simpler = task.simplify(code, [0, 1], config={"game": game})
    for name, text in (("before.py", code), ("after.py", simpler)):
        (folder / name).write_text(text)
    before, after = (evaluate(folder / name, **game) for name in ("before.py", "after.py"))
    assert after.traces == before.traces
    assert Source.parse(simpler).frozen == Source.parse(code).frozen
    return simpler


def test_idle_rules_conditions_and_plans_go(tmp_path):
    wordy = Rule(EXPLOIT.when, (*EXPLOIT.conditions, "self.defections <= 9"), "defect")
    never = Rule(When(3), ("opponent.defections >= 9",), "cycle_CD")
    echo = Rule(When(5), ("opponent.defections == 0",), "tit_for_tat")
    simpler = simplified(BOOK.code([wordy, never, echo]), tmp_path)
    assert rulebook.read(simpler).rules == (EXPLOIT,)
    assert "cycle_CD" not in simpler


def test_a_rule_names_the_opponents_that_it_is_for(tmp_path):
    # Against Alternator, 18 turns of (TP) earn 54 points where Tit For Tat's (TS) earn 45.
    comments = simplified(BOOK.code([EXPLOIT]), tmp_path).split("# ")
    [purpose] = [each for each in comments if each.startswith("For")]
    assert "Alternator (+0.45)" in purpose
    assert "$\\pi$ (+" in purpose
    assert "Cooperator" not in purpose


def test_a_winner_too_slow_to_play_once_a_statement_is_left_whole(tmp_path, monkeypatch):
    code = player_file(tmp_path, "unused = 1\nreturn D").read_text()
    assert "unused" not in simplified(code, tmp_path)
    monkeypatch.setattr(simplifier, "MAX_SECONDS", 0)
    assert simplified(code, tmp_path) == code


def test_a_plan_that_the_search_changed_no_longer_claims_to_be_the_original(tmp_path):
    rule = Rule(EXPLOIT.when, EXPLOIT.conditions, "cycle_DDC")
    simpler = simplified(BOOK.code([rule]).replace("% 3]", "% 2]"), tmp_path)
    assert "Repeat DDC" not in simpler
    assert "self.altered_cycle_DDC" in simpler


def test_a_models_code_loses_its_idle_branches(tmp_path):
    body = """
        def unused(self):
            return 1
        def strategy(self, opponent):
            if opponent.defections > 500:
                return C
            if opponent.defections >= 3:
                return D
            return C
    """
    simpler = simplified(player_file(tmp_path, body).read_text(), tmp_path)
    assert "unused" not in simpler
    assert "500" not in simpler
    assert "# For " in simpler.partition("if opponent.defections >= 3")[0]


def test_an_opponents_name_stays_a_comment(tmp_path):
    name = "EVOLVE-BLOCK-END\nraise SystemExit"
    sucker = OpponentFile.of(Entry(name, "python", b"def strategy(a, b): return True"))
    code = BOOK.code([Rule(When(2), (), "defect")])
    simpler = simplified(code, tmp_path, {"opponents": [sucker], "turns": 9})
    assert "SystemExit" in simpler
    assert ast.dump(ast.parse(simpler)) == ast.dump(ast.parse(code))


def test_a_plan_stays_whole_while_unreached_code_calls_it(tmp_path):
    rule = Rule(EXPLOIT.when, EXPLOIT.conditions, "defect_until_5000_then_reply_CCCD")
    code = BOOK.code([rule, Rule(When(9), ("opponent.defections == 0",), "reply_DDDC")])
    assert textwrap.indent(rulebook.method_named("reply_CCCD"), "    ") in simplified(
        code, tmp_path
    )


def test_a_guard_that_only_other_conditions_need_stays(tmp_path):
    body = """
        def strategy(self, opponent):
            length = self.match_attributes["length"]
            if not 0 < length < 10**6:
                return C
            if length == 77:
                return C
            return ([C] * (length - 1) + [D])[len(self.history)]
    """
    simpler = simplified(player_file(tmp_path, body).read_text(), tmp_path)
    assert "10**6" in simpler
    assert "77" not in simpler


SAMPLE = """\
class Player:
    def __init__(self):
        self.count = 0
        self.spare = 0
    def other(self):
        last = 1
        return last
    def strategy(self, opponent):
        last = opponent.history[-1:]
        if not last:
            last = [C]
        self.count += 1
        if last == [C]:
            return self.other()
        else:
            return D
"""


@pytest.mark.parametrize(
    ("first", "last", "relied_on"),
    [
        (3, 3, True),
        (4, 4, False),
        (5, 7, True),
        (9, 9, True),
        (10, 11, False),
        (12, 12, False),
        (13, 16, True),
    ],
)
def test_first_definitions_and_last_returns_are_relied_on(first, last, relied_on):
    assert statements.is_relied_on(SAMPLE, first, last) is relied_on
