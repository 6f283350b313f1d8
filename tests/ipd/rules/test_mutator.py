"""One step of the built-in mutator, and the finishing of a winner, through the hooks."""

import tarfile
from itertools import islice

import pytest
from projects import SMALL_GAME
from rule_programs import PROGRAMS, ROOT, layout

from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd import task
from openevolve_lite.ipd.objectives.registry import OBJECTIVES
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.hooks import line_price
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, Condition, Rule, RuleList
from openevolve_lite.programs.blocks import keeps_frozen

pytestmark = pytest.mark.slow
CONFIG = {"game": SMALL_GAME}
LATE = 500


@pytest.fixture
def specimen(tmp_path):
    def scored(code, suffix=".py", config=CONFIG, rivals=None):
        path = tmp_path / f"program{suffix}"
        path.write_text(code, encoding="utf-8")
        return Specimen(code, {1: task.evaluate(str(path), 1, config, rivals=rivals)})

    return scored


def score(specimen):
    return specimen.results[1].metrics["combined_score"]


def brief(parent, iteration=LATE, line_price=0.0004, **more):
    return Brief(parent, iteration=iteration, line_price=line_price, **more)


def children(brief, suffix=".py", config=CONFIG):
    """Those that differ from the parent. One step is short, and often finds nothing."""
    made = (task.mutate(brief, seed, suffix, config) for seed in range(40))
    return (each for each in made if each.code != brief.parent.code)


@pytest.mark.parametrize("kind", PROGRAMS)
def test_a_child_beats_its_parent_in_the_parents_format(kind, specimen):
    parent, suffix = specimen(*PROGRAMS[kind]), PROGRAMS[kind][1]
    child = next(children(brief(parent, iteration=1), suffix))
    assert child.drafts > 1 and keeps_frozen(child.code, parent.code)
    assert score(specimen(child.code, suffix)) > score(parent)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_it_climbs_the_configured_objective(objective, specimen):
    config = {"game": SMALL_GAME | {"objective": objective}}
    parent = specimen(layout("class").code(TIT_FOR_TAT), config=config)
    made = islice(children(brief(parent, line_price=line_price(config)), config=config), 5)
    assert any(score(specimen(child.code, config=config)) > score(parent) for child in made)


def test_a_step_does_not_depend_on_what_the_process_remembers(specimen):
    config = {"game": SMALL_GAME | {"objective": "general"}}
    first = specimen(layout("class").code(TIT_FOR_TAT), config=config)
    second = specimen(next(children(brief(first), config=config)).code, config=config)
    warm = [task.mutate(brief(second), seed, config=config) for seed in (2, 3, 2)]
    assert warm[0] == warm[2] != warm[1]


def test_a_high_price_buys_no_rule_and_sheds_those_that_do_not_earn_it(specimen):
    crumb = Rule((Condition("turns_left", False, 1),), 1)
    parent = specimen(layout("class").code(RuleList((crumb,), 0)))
    child = next(children(brief(parent, line_price=1)))
    assert not layout_of(child.code, ".py").rules.rules


def test_a_mates_rule_is_borrowed(specimen):
    odd = Rule((Condition("turns_left", False, 1), Condition("hostility", False, 0.987)), 1)
    parent, mate = (specimen(layout("class").code(RuleList(each, 0))) for each in ((), (odd,)))
    assert score(mate) > score(parent)
    assert any("0.987" in child.code for child in children(brief(parent, mates=(mate,))))


def test_the_climb_goes_on_from_a_mate_that_is_better_and_not_from_one_that_is_worse(specimen):
    last = Rule((Condition("turns_left", False, 1),), 1)
    sucker = Rule((Condition("turn", True, 1),), 0)
    good, bad = (specimen(layout("class").code(RuleList((each,)))) for each in (last, sucker))
    assert "migrate" in task.mutate(brief(bad, mates=(good,)), 0, config=CONFIG).operator
    assert "migrate" not in task.mutate(brief(good, mates=(bad,)), 0, config=CONFIG).operator


def test_behind_a_leader_that_is_no_rules_the_climb_goes_on_from_a_mate(specimen):
    last = Rule((Condition("turns_left", False, 1), Condition("hostility", False, 0.987)), 1)
    parent, mate = specimen(PROGRAMS["class"][0]), specimen(layout("class").code(RuleList((last,))))
    alone, behind, led = (
        task.mutate(each, 0, config=CONFIG)
        for each in (brief(parent), brief(parent, mates=(mate,)), brief(mate, mates=(mate,)))
    )
    assert behind.code == led.code != alone.code


@pytest.mark.parametrize("game", [{}, {"hide_length": True}])
def test_only_a_length_that_is_told_can_mean_the_end(game, specimen):
    config = {"game": SMALL_GAME | {"opponents": ["Grudger", "Tit For Tat"], "turns": 20} | game}
    parent = specimen(PROGRAMS["class"][0], config=config)
    made = [layout_of(it.code, ".py") for it in islice(children(brief(parent), config=config), 4)]
    conditions = [each for it in made for rule in it.rules.rules for each in rule.conditions]
    assert any(each.statistic == "turns_left" for each in conditions) == (not game)
    assert max(each.bound for each in conditions) <= 10


def test_the_winner_of_a_released_run_is_improved(specimen):
    with tarfile.open(ROOT / "tests/released/4f10985/finished.tar.xz") as archive:
        code = archive.extractfile("finished/best_program.py").read().decode()
    config = {"game": SMALL_GAME | {"opponents": ["Tit For 2 Tats", "Bully", "Cycler CCD"]}}
    parent = specimen(code, config=config)
    child = next(children(brief(parent), config=config))
    assert score(specimen(child.code, config=config)) > score(parent)


def test_finishing_drops_a_rule_that_another_hides():
    useful = Rule((Condition("turn", True, 20),), 1)
    idle = Rule((*useful.conditions, Condition("peace", True, 2)), 0)
    finished = task.simplify(layout("class").code(RuleList((useful, idle), 0)), [1], config=CONFIG)
    assert finished == layout("class").code(RuleList((useful,), 0))


def test_finishing_cuts_idle_code_but_none_that_is_frozen():
    code = '''\
"""Only what follows "EVOLVE-BLOCK-START" may change."""
import axelrod as axl


class Evolvo(axl.Player):
    def strategy(self, opponent):
        frozen_and_idle = 1
        # EVOLVE-BLOCK-START
        idle = 2
        return axl.Action.D
        # EVOLVE-BLOCK-END
'''
    assert task.simplify(code, [1], config=CONFIG) == code.replace("        idle = 2\n", "")


def test_a_finished_winner_forgets_on_reset_by_means_that_lockstep_allows():
    code = """\
import axelrod as axl


class Evolvo(axl.Player):
    def strategy(self, opponent):
        self.seen = getattr(self, "seen", 0) + 1
        return axl.Action.D if self.seen > 3 else axl.Action.C
"""
    finished = task.simplify(code, [1], config=CONFIG)
    exec(finished, names := {})
    player = names["Evolvo"]()
    player.strategy(None)
    player.reset()
    assert not hasattr(player, "seen") and "vars(" not in finished
