"""Where rules are printed, how they read, and that they are read back."""

import ast
import random

import pytest
from rule_programs import PROGRAMS, covering_lists, layout

from openevolve_lite.ipd.rules.formats import exact_rules, layout_of
from openevolve_lite.ipd.rules.formats.notation import function_lines
from openevolve_lite.ipd.rules.formats.sentences import sentence
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, Statistic
from openevolve_lite.programs.blocks import keeps_frozen

LAST_WORD = Rule((Condition("turn", True, 29),), 1)
RULES = RuleList((LAST_WORD,))
PLAYER = """\
import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    def strategy(self, opponent):
        return C
"""


@pytest.mark.parametrize("kind", PROGRAMS)
def test_printed_rules_are_read_back_and_frozen_text_stays(kind):
    original, suffix = PROGRAMS[kind]
    for rules in covering_lists(random.Random(1), kind, 1 if kind == "assembly" else 5):
        for statistic in rules.needed:
            for number, value in statistic.numbers:
                rules = rules.with_number(statistic.name, number, value / 2)
        code = layout(kind).code(rules)
        again = layout_of(code, suffix)
        assert again.rules == rules and again.code(rules) == code
        assert again.is_exact == (kind != "method")
        assert keeps_frozen(code, original)


def test_a_player_has_named_quantities_and_a_sentence_for_each_rule():
    rule = Rule((Condition("turn", True, 10), Condition("hostility", True, 0.6)), 1)
    assert (
        layout("class")
        .code(RuleList((rule,), 0))
        .endswith('''
    def __init__(self):
        super().__init__()
        self.their_defections = 0

    def strategy(self, opponent):
        """The first rule that fits decides."""
        ours, theirs = self.history, opponent.history
        if not ours:
            return C
        turn = len(ours)
        they_defected = theirs[-1] == D
        self.their_defections += they_defected
        hostility = self.their_defections / turn

        # Defect if at least 10 turns have been played, and at least 60% of their moves were
        # defections.
        if turn >= 10 and hostility >= 0.6:
            return D
        # Otherwise, repeat their last move.
        return theirs[-1]

    # EVOLVE-BLOCK-END
''')
    )


@pytest.mark.parametrize(
    ("conditions", "clause"),
    [
        ([("turns_left", False, 1)], "this is the last turn"),
        ([("provoked", False, 0)], "we cooperated the turn before last"),
        ([("betrayals", False, 0)], "they have never defected unprovoked"),
        ([("betrayals", True, 1)], "they have defected unprovoked at least once"),
        ([("betrayals", True, 11)], "they have defected unprovoked at least 11 times"),
        ([("pardons", False, 0)], "they have let no defections of ours pass"),
        ([("peace", False, 0)], "we have not both just cooperated"),
        ([("deadlock", True, 1)], "both just defected"),
        ([("their_temper", False, 0)], "none of their recent moves were defections"),
        ([("retaliation_rate", True, 1.0)], "they have punished all of our defections"),
        ([("their_lead", False, -2)], "we have defected at least twice more than they have"),
        ([("their_lead", False, 0)], "they have defected no more often than we have"),
        ([("reciprocity", False, -0.0)], "our defecting does not raise their chance of defecting"),
        (
            [("reciprocity", True, -0.1)],
            "our defecting lowers their chance of defecting by at most 10%",
        ),
        ([("turn", True, 2), ("turn", False, 9)], "2 to 9 turns have been played"),
        ([("turn", True, 1), ("turn", False, 1)], "exactly 1 turn has been played"),
    ],
)
def test_sentences(conditions, clause):
    rule = Rule(tuple(Condition(*each) for each in conditions), 0)
    assert sentence(rule, STATISTICS) == f"Cooperate if {clause}."


@pytest.mark.parametrize(
    ("kind", "docstring", "at_least", "clause"),
    [
        ("float", "They tolerate {} defections.", True, "they tolerate at least 3 defections"),
        ("float", "D pays {} more. It is a guess.", False, "D pays at most 3 more"),
        ("float", "How patient they are.", True, "mood is at least 3"),
        ("bool", "A raid is due.", True, "a raid is due"),
        ("bool", "A raid is due.", False, "it is not so that a raid is due"),
    ],
)
def test_a_models_docstring_is_made_to_fit_into_a_sentence(kind, docstring, at_least, clause):
    mood = Statistic.of(f'def mood(turn) -> {kind}:\n    """{docstring}"""\n    return turn')
    rule = Rule((Condition("mood", at_least, at_least if kind == "bool" else 3),), 0)
    assert sentence(rule, {"mood": mood}) == f"Cooperate if {clause}."


@pytest.mark.parametrize(
    "other",
    [
        "class Decoy(axl.Player):\n    def strategy(self, opponent):\n        return D\n",
        "class Helper:\n    def strategy(self, opponent):\n        return D\n",
        "def strategy(ours, theirs):\n    return True\n",
    ],
)
def test_rules_go_into_the_class_that_plays(other):
    code = layout_of(f"{PLAYER}\n\n{other}", ".py").code(RULES)
    assert code.endswith(other) and "turn >= 29" in ast.unparse(ast.parse(code).body[2])


def test_a_marker_quoted_in_a_docstring_opens_no_block():
    head = '"""Edit below "EVOLVE-BLOCK-START" only."""\n' + PLAYER.removesuffix(
        "        return C\n"
    )
    frozen = f"{head}        unused = 1\n        # EVOLVE-BLOCK-START\n"
    found = layout_of(f"{frozen}        return C\n        # EVOLVE-BLOCK-END\n", ".py")
    assert found is None


@pytest.mark.parametrize(
    "code",
    [
        PLAYER.replace("    ", "\t"),
        PLAYER.replace("    ", "  "),
        PLAYER.rstrip(),
        PLAYER.replace("Evolvo", "Größe"),
        PLAYER.replace("C, D = axl.Action.C, axl.Action.D", "C = axl.Action.C"),
    ],
    ids=["tabs", "two spaces", "no last newline", "other name", "no D"],
)
def test_any_layout_of_a_player_takes_rules(code):
    assert layout_of(layout_of(code, ".py").code(RULES), ".py").rules == RULES


@pytest.mark.parametrize(
    ("code", "suffix"),
    [
        ("# EVOLVE-BLOCK-START\nLIMIT = 3\n# EVOLVE-BLOCK-END\n" + PLAYER, ".py"),
        ("def strategy(:\n", ".py"),
        ("LIMIT = 3\n", ".py"),
        ("NOP\n; EVOLVE-BLOCK-START\nPLAY DEFECT\n; EVOLVE-BLOCK-END\n", ".asm"),
        ("int main() {}\n", ".c"),
    ],
)
def test_some_programs_have_no_place_for_rules(code, suffix):
    assert layout_of(code, suffix) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("turn >= 29", "turn > 29"),
        ("turn = len(ours)", "turn = len(ours) + 1"),
        ("import axelrod as axl", "import axelrod as axl, os"),
        ("axl.Action.C, axl.Action.D", "axl.Action.D, axl.Action.C"),
        ("(axl.Player)", "(axl.Player, metaclass=print)"),
        ('name = "Evolvo', 'name = print() or "Evolvo'),
        ('"stochastic": False', '"stochastic": print()'),
        ("(self, opponent)", "(self, opponent=print())"),
        ("    # EVOLVE-BLOCK-END", "    # EVOLVE-BLOCK-END\nEvolvo = axl.Defector"),
    ],
)
def test_a_file_that_does_anything_else_is_not_trusted_to_be_its_rules(old, new):
    code = layout("class").code(RULES)
    assert exact_rules(code, ".py") == RULES and old in code
    assert exact_rules(code.replace(old, new), ".py") is None


def test_edited_bounds_and_comments_leave_a_file_its_rules():
    code = layout("class").code(RULES).replace("turn >= 29:", "turn >= 7:  # sooner")
    assert exact_rules(code, ".py") == RuleList((Rule((Condition("turn", True, 7),), 1),))


def test_assembly_refuses_rules_that_overflow_the_machine():
    [many] = covering_lists(random.Random(1), "assembly", 99)
    too_high = RuleList((Rule((Condition("betrayals", True, 127),), 1),), 0)
    assert layout("assembly").code(many) is layout("assembly").code(too_high) is None


@pytest.mark.parametrize(
    "docstring", ["", '"""they did {}"""', '"""A summary.\n\n    they did {}\n    """']
)
def test_a_long_statistic_is_printed_whatever_its_docstring(docstring, monkeypatch):
    body = "seen[0] += turn\n    return seen[0]"
    statistic = Statistic.of(f"def new(turn, seen: list):\n    {docstring}\n    {body}\n")
    monkeypatch.setitem(STATISTICS, "new", statistic)
    exec("\n".join(function_lines(statistic, {})), names := {})
    assert names["new"](3, [1.0]) == 4
