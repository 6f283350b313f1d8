"""A rule means the same in every dialect, and is read back as it was written."""

import random

import pytest
from arena_support import EXAMPLES, MIRROR, write
from reference import MIXED, SEEDS, evaluate, figures, reference_figures

from openevolve_lite.blocks import Source
from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.dialects import assembly, inline
from openevolve_lite.ipd.guards import plans, rulebook, study
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule, When
from openevolve_lite.ipd.guards.trials import Trials
from openevolve_lite.ipd.settings import Setup

TURNS = 140
GAME = {"opponents": MIXED, "turns": TURNS, "noise": 0.05}
PLAYER = rulebook.read((SEEDS / "seed1.py").read_text())
INNER = """\
{imports}

class Evolvo(Player):
    name = "Evolvo"

    def strategy(self, other):
        {above}
        # EVOLVE-BLOCK-START
        # Tit for tat.
        move = other.history[-1] if other.history else {cooperate}
        # EVOLVE-BLOCK-END
        return move
"""
# Each is Tit For Tat.
PYTHON = {
    "function": "def strategy(my_history, opp_history):\n    return opp_history[-1:] != [False]\n",
    "one line": "def strategy(a, b): return not b or b[-1]",
    "clashing names": (
        'turn = -1\ndef strategy(me, opponent):\n\t"""Tabs."""\n\t# EVOLVE-BLOCK-START\n'
        "\treturn not opponent or opponent[turn]\n\t# EVOLVE-BLOCK-END\n"
    ),
    "inner block": INNER.format(
        imports="from axelrod import Action, Player\nC, D = Action.C, Action.D",
        above='"""Echo."""',
        cooperate="C",
    ),
    "inner block, below other lines": INNER.format(
        imports="import axelrod\nPlayer = axelrod.Player",
        above="C = axelrod.Action.C",
        cooperate="C",
    ),
    "inner block, no names for moves": INNER.format(
        imports="from axelrod import Player, TitForTat",
        above="",
        cooperate="TitForTat().strategy(other)",
    ),
}


def traces(folder, code, suffix=".py"):
    return evaluate(write(folder, f"program{suffix}", code), **GAME).traces


@pytest.fixture(scope="module")
def matches():
    return Matches(evaluate(SEEDS / "seed1.py", **GAME).traces.items())


def drawn_rules(matches, seed, count):
    setup = Setup.of({"game": GAME})
    lucky = study.lucky(matches.cases, setup)
    trials = Trials(matches, lucky, setup.game.rules, random.Random(seed), True)
    return [trials.draw([], ["defect"])[0] for _ in range(count)]


@pytest.mark.parametrize("name", PYTHON)
def test_python_rules_play_as_in_a_player_class(name, matches, tmp_path):
    dialect = inline.read(PYTHON[name], TURNS)
    particular = [
        Rule(When(3), ('str(opponent.history).startswith("CCC")',), "reply_CDDD", "DC"),
        Rule(When(9, 5), ("self.answer_rate(opponent, D) <= 0.3",), "cycle_CD"),
        Rule(When(-2), ("opponent.defections - self.defections <= 0",), "defect"),
        Rule(When(0), (), None, "CC"),
        Rule(When(40), (), "cycle_CD_until_20_then_settle_plus_1"),
        Rule(When(90), (), "usual"),
    ]
    for rules in (particular, drawn_rules(matches, name, 25)):
        code = dialect.code(rules)
        assert traces(tmp_path, code) == traces(tmp_path, PLAYER.code(rules))
        assert Source.parse(code).frozen == Source.parse(PYTHON[name]).frozen
        again = inline.read(code, TURNS)
        assert again.rules == rulebook.read(PLAYER.code(rules)).rules
        assert traces(tmp_path, again.code(again.rules)) == traces(tmp_path, code)
        assert again.code([]) == dialect.code([])


def test_rules_begin_even_if_frozen_lines_play_the_first_turn(tmp_path):
    seed = INNER.format(
        imports="from axelrod import Action, Player",
        above="if not self.history: return Action.C",
        cooperate="None",
    )
    code = inline.read(seed, 6).code([Rule(When(2), (), "defect", "DC")])
    path = write(tmp_path, "late.py", code)
    game = {"opponents": ["Cooperator"], "turns": 6, "repetitions": 2}
    assert evaluate(path, **game).traces == {"Cooperator": "RRTRTT\nRRTRTT"}
    assert figures(evaluate(path, **game)) == pytest.approx(reference_figures(path, **game))


def test_an_edited_plan_is_kept():
    rules = [Rule(When(3), (), "punish_2_in_4")]
    code = inline.read(PYTHON["function"], TURNS).code(rules).replace("[-4:]", "[-7:]")
    assert "opp_history[-7:]" in inline.read(code, TURNS).code(
        [*rules, Rule(When(5), (), "defect")]
    )


@pytest.mark.parametrize("seed", range(12))
def test_assembly_rules_play_as_in_a_player_class(seed, matches, tmp_path):
    dialect = assembly.read(MIRROR, TURNS)
    rng, by_turn = random.Random(seed), {}
    for drawn in drawn_rules(matches, seed, 24):
        # Where two rules meet on one turn, or in another's script, the dialects may differ.
        turn = rng.choice((4, 8, 30, 127, 133, -3))
        plan = rng.choice((drawn.plan, "usual", plans.drawn(rng, 0, True)))
        rule = dialect.nearest(Rule(When(turn), drawn.conditions, plan, drawn.script), matches)
        if rule and dialect.code([*by_turn.values(), rule]):
            by_turn[turn] = rule
    rules = rulebook.ordered(list(by_turn.values()))
    assert len(rules) >= 3
    code = dialect.code(rules)
    assert traces(tmp_path, code, ".asm") == traces(tmp_path, PLAYER.code(rules))
    assert assembly.read(code, TURNS).rules == tuple(rules)
    assert assembly.read(code, TURNS).code(rules) == code


@pytest.mark.parametrize(
    "rule",
    [
        Rule(When(10, 4), ("opponent.history[-3:] == [D, C, D]",), None, "C"),
        Rule(When(20, 1), ("self.history[-1:] == [D]", "opponent.defections <= 40"), None, "C"),
        Rule(When(135), ("opponent.defections >= 100",), "cooperate"),
    ],
)
def test_assembly_counts_past_a_signed_byte(rule, tmp_path):
    code = assembly.read(MIRROR, TURNS).code([rule])
    assert traces(tmp_path, code, ".asm") == traces(tmp_path, PLAYER.code([rule]))


def test_a_condition_out_of_reach_becomes_one_that_picks_the_same_matches():
    matches = Matches([("a", "RRSRRR"), ("b", "RRRRRR"), ("c", "SPPPPP"), ("d", "RSRRRR")])
    wanted = Rule(When(5), ('str(opponent.history).startswith("CCD")',), "defect")
    nearest = assembly.read(MIRROR, 6).nearest(wanted, matches)
    assert nearest.holds(matches).ravel().tolist() == [True, False, False, False]
    assert "startswith" not in str(nearest.conditions)


def test_assembly_keeps_to_its_size_and_off_the_programs_registers():
    dialect = assembly.read((EXAMPLES / "prison/three_strikes.asm").read_text(), TURNS)
    assert tuple(dialect.registers) == ("R2", "R3", "", "")
    assert dialect.code([Rule(When(turn), (), "defect") for turn in range(10)])
    assert dialect.code([Rule(When(turn), (), "defect") for turn in range(30)]) is None


@pytest.mark.parametrize(
    ("code", "suffix"),
    [
        ("ADD R0, R1\nADD R2, R3\nPLAY DEFECT\n", ".asm"),
        ("NOP\n; EVOLVE-BLOCK-START\nPLAY DEFECT\n; EVOLVE-BLOCK-END\n", ".asm"),
        ("# EVOLVE-BLOCK-START\nN = 2\n# EVOLVE-BLOCK-END\n" + PYTHON["function"], ".py"),
    ],
)
def test_a_program_with_no_place_for_rules_is_left_to_the_generic_operators(code, suffix, tmp_path):
    result = evaluate(write(tmp_path, f"program{suffix}", code), **GAME)
    assert task.mutate(Brief(Specimen(code, {0: result})), 0, suffix, {"game": GAME}) is None


def test_simplify_drops_assembly_rules_that_change_nothing():
    useful, idle = (
        Rule(When(-1), (), None, "D"),
        Rule(When(2), ("opponent.defections >= 9",), "defect"),
    )
    dialect = assembly.read(MIRROR, TURNS)
    simpler = task.simplify(dialect.code([useful, idle]), [0, 1], ".asm", {"game": GAME})
    assert simpler == dialect.code([useful])
