"""Whole keyless runs on a small field, and their winners under axelrod's own tests."""

import subprocess
import sys
import types

import pytest
from projects import SMALL_GAME, cli, dilemma, export, status
from rule_programs import ROOT
from sandbox_kernels import lacking

from openevolve_lite.ipd import task
from openevolve_lite.ipd.players import library

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("plain_pages")]
# It draws, reads the length, and sets an attribute that `__init__` does not know.
UNTIDY = """\
import axelrod as axl


class Evolvo(axl.Player):
    name = "Evolvo"

    def strategy(self, opponent):
        self.anger = getattr(self, "anger", 0) + (opponent.history[-1:] == [axl.Action.D])
        if len(self.history) + 1 == self.match_attributes["length"]:
            return axl.Action.D
        return self._random.random_choice(1 / (1 + self.anger))
"""


def evolved(folder, program=None, **settings):
    if program:
        (folder / "initial.py").write_text(program)
        settings["initial_programs"] = ["initial.py"]
    cli("evolve", "-c", dilemma(folder, **settings), "-o", folder / "run")
    return folder / "run"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return evolved(tmp_path_factory.mktemp("keyless"), max_iterations=4)


def player_class(code, monkeypatch):
    """In a module that can be imported, as pickling needs."""
    library.load()
    module = types.ModuleType("winner")
    monkeypatch.setitem(sys.modules, "winner", module)
    exec(code, vars(module))
    return module.Evolvo


def hold_to_axelrods_tests(player, stochastic, uses):
    from axelrod.tests.strategies.test_player import TestPlayer

    axl, case = library.load(), TestPlayer()
    case.player = player
    case.expected_classifier = {
        "memory_depth": float("inf"),
        "stochastic": stochastic,
        "makes_use_of": uses,
        **dict.fromkeys(("long_run_time", "inspects_source"), False),
        **dict.fromkeys(("manipulates_source", "manipulates_state"), False),
    }
    case.test_initialisation()
    case.test_repr()
    case.test_match_attributes()
    case.test_reset_history_and_attributes()
    case.test_reset_clone()
    case.equality_of_players_test(player(), player().clone(), 1, axl.Random)
    assert player.name.startswith("Evolvo ")


def test_status_counts_drafts_and_the_winner_beats_the_initial_programs(run):
    found, steps = status(run), export(run)
    assert found["drafts"] > found["evaluations"] and not found["failures"]
    assert f"{found['drafts']:,} drafts" in cli("status", run).out
    assert found["best_score"] > max(step["score"] for step in steps[:4])


def test_a_winner_passes_axelrods_player_tests(run, monkeypatch):
    code = (run / "best_program.py").read_text()
    uses = {name for name in ("length", "game") if f'match_attributes["{name}"]' in code}
    hold_to_axelrods_tests(player_class(code, monkeypatch), False, uses)


def test_so_does_a_winner_that_is_not_made_of_rules(monkeypatch):
    code = task.simplify(UNTIDY, [1], config={"game": SMALL_GAME})
    hold_to_axelrods_tests(player_class(code, monkeypatch), True, {"length"})


def test_different_children_have_different_names(run, monkeypatch):
    codes = {step["code"] for step in export(run) if step["mutator"] == "builtin" and step["code"]}
    classes = [player_class(code, monkeypatch) for code in codes]
    assert len({each.name for each in classes}) == len(classes) > 1


def test_every_child_fits_a_tight_limit(tmp_path):
    program = (ROOT / "seeds/seed1.py").read_text()
    run = evolved(tmp_path, program, max_code_length=1000, max_iterations=12)
    steps = export(run)
    assert not status(run)["failures"] and status(run)["best_score"] > steps[0]["score"]
    assert max(len(step["code"] or "") for step in steps) <= 1000
    assert len((run / "best_program.py").read_text()) <= 1000


@pytest.mark.skipif(sys.platform != "linux", reason="it takes parts of Linux away")
@pytest.mark.parametrize("missing", [["landlock"], ["seccomp"], ["landlock", "seccomp"]])
def test_a_keyless_run_needs_no_sandbox(missing, tmp_path):
    config = dilemma(tmp_path, max_iterations=1, initial_programs=[str(ROOT / "seeds/seed1.py")])
    command = [
        "-m",
        "openevolve_lite",
        "evolve",
        "-c",
        config,
        "-o",
        tmp_path / "run",
        "--workers",
        "1",
    ]
    ran = subprocess.run(
        [*lacking(*missing), sys.executable, *command], capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert "the winner gets the same score" in ran.stdout
    assert not status(tmp_path / "run")["failures"]
    assert (tmp_path / "run/report.html").exists()
