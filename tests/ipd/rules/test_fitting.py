"""A model's statistics: checked, compiled in the sandbox, fitted and printed."""

import pytest
from rule_programs import PROGRAMS

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import kernel_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules import mutator
from openevolve_lite.ipd.rules.formats import exact_rules, layout_of
from openevolve_lite.ipd.rules.hooks import fit
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT
from openevolve_lite.programs.size import size_of
from openevolve_lite.sandbox import SandboxSettings

pytestmark = pytest.mark.slow
# It punishes on any turn but every seventh, which no statistic of ours can tell.
MACHINE = [
    move
    for state in range(7)
    for move in (
        [state, "C", (state + 1) % 7, "C"],
        [state, "D", (state + 1) % 7 if state == 0 else 7, "C" if state == 0 else "D"],
    )
] + [[7, "C", 7, "D"], [7, "D", 7, "D"]]
OPPONENT = {"name": "FSMPlayer", "args": {"transitions": MACHINE, "initial_state": 0}}
CONFIG = {"game": {"opponents": [OPPONENT], "turns": 70}}
WEEKDAY = '''
def weekday(turn, seen: list, period=7) -> int:
    """How far into the week we are."""
    seen[0] += math.sqrt(1.0)  # Days so far.
    return int(seen[0]) % period

def idle(weekday):
    return 0.0

if weekday <= 0 and their_defections <= 0:
    return D
'''


@pytest.fixture(autouse=True, scope="module")
def _few_rounds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mutator, "_FITTING_ROUNDS", 3)
        yield


def brief(code=PROGRAMS["class"][0], **more):
    return Brief(Specimen(code, {}), line_price=0.002, **more)


@pytest.fixture(scope="module")
def child():
    return fit(brief(), WEEKDAY, 0, config=CONFIG)


def test_a_useful_statistic_is_used_credited_and_printed_as_written(child, tmp_path):
    assert child.worths["weekday"] > 0.05 and child.worths["idle"] == 0
    assert "math.sqrt(1.0)  # Days so far." in child.code and "idle" not in child.code
    (path := tmp_path / "child.py").write_text(child.code)
    assert task.evaluate(str(path), 0, CONFIG).metrics["combined_score"] > 3.2


def test_a_program_with_inventions_is_read_back_but_never_trusted(child):
    rules = exact_rules(child.code, ".py")
    assert [each.name for each in rules.inventions] == ["weekday"]
    assert layout_of(child.code, ".py").code(rules) == child.code
    player = as_player(Entry("child", "python", child.code.encode()), SandboxSettings())
    assert kernel_of(player, Rules()) is None


def test_a_mates_statistic_passes_to_another_island(child):
    parent = layout_of(child.code, ".py").code(TIT_FOR_TAT)
    assert "weekday" not in parent
    made = task.mutate(brief(parent, mates=(Specimen(child.code, {}),)), 0, config=CONFIG)
    assert "def update_weekday" in made.code


@pytest.mark.parametrize(
    ("proposal", "message"),
    [
        ("def a(:", "syntax"),
        ("x = 1", "defines no statistic"),
        ("def peace(turn):\n    return 1", "name is taken"),
        ("def a(histories):\n    return 1", "`histories` is neither"),
        ("def a(turn):\n    import os\n    return 1", "`import os` is not allowed"),
        ("def a(turn):\n    return turn.real", "only module is `math`"),
        ("def a(turn):\n    return open(turn)", "`open` is not defined"),
        ("def a(turn, b=print()):\n    return 1", "plain number"),
        ("def a(turn, seen: list):\n    return seen[turn / 2]", "does not compile"),
        ("def a(turn, seen: list):\n    return seen[turn * 9]", "IndexError"),
        ("def a(turn):\n    return 1 / (turn - 3)", "ZeroDivisionError"),
        (
            "def a(turn):\n    x = 0.0\n    for _ in range(4000):\n        x = x * 0.9 + turn\n"
            "    return x",
            "too slow",
        ),
    ],
)
def test_a_statistic_that_does_not_work_gets_a_message(proposal, message):
    with pytest.raises(CandidateError, match=message):
        fit(brief(), proposal, 0, config=CONFIG)


def test_a_number_that_fails_once_it_is_tuned_is_no_fault_of_the_reply():
    brittle = "def a(turn, seen: list, place=255.5):\n    return seen[int(place)] + turn % 7\n"
    made = fit(brief(), f"{brittle}if a <= 0 and their_defections <= 0: return D", 0, config=CONFIG)
    assert made.worths["a"] > 0.05


def test_a_statistic_that_never_returns_is_stopped():
    endless = "def a(turn, seen: list):\n    while turn:\n        seen[0] += 1\n    return 1"
    with pytest.raises(CandidateError, match="timeout"):
        fit(brief(), endless, 0, config=CONFIG | {"evaluator": {"timeout": 0.4}})


def test_an_annotation_is_never_run(monkeypatch):
    monkeypatch.setattr(mutator, "_FITTING_ROUNDS", 1)
    proposal = "def a(turn: 1 / 0) -> 1 / 0:\n    return turn"
    assert "1 / 0" not in fit(brief(), proposal, 0, config=CONFIG).code


def test_a_statistic_that_pays_must_still_fit_into_150_lines():
    padding = "    day += 0\n" * 50
    chain = "".join(
        f"def {name}({given}) -> int:\n    day = {given} % 7\n{padding}    return day\n"
        for name, given in (("a", "turn"), ("b", "a"), ("c", "b"))
    )
    made = fit(brief(), f"{chain}if c <= 0 and their_defections <= 0: return D", 0, config=CONFIG)
    assert size_of(made.code).lines <= 150 and made.worths["c"] == 0
