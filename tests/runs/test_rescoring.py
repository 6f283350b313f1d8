"""Scores by another evaluator never compete."""

import pytest
from projects import EVALUATOR, cli, edit, export, guessing, status

from openevolve_lite import read_run
from openevolve_lite.search.evaluating import sources

pytestmark = pytest.mark.slow
SAID = "no longer hold"
UNSEEDED = """
import runpy
from pathlib import Path
from lib import sign

def evaluate(path):
    weight = float((Path(__file__).parent / "data/weight.txt").read_text())
    return {"combined_score": 1 * weight * sign.SIGN * sum(runpy.run_path(path)["guess"]())}
"""


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.mark.parametrize("name", ["evaluator.py", "lib/sign.py", "data/weight.txt"])
def test_a_change_in_the_evaluator_or_its_files_gives_a_true_winner(tmp_path, run, name):
    config = guessing(tmp_path)
    files = {"evaluator.py": UNSEEDED, "lib/sign.py": "SIGN = 1", "data/weight.txt": "1"}
    for each, text in files.items():
        (tmp_path / each).parent.mkdir(exist_ok=True)
        (tmp_path / each).write_text(text)
    cli("evolve", "-c", config, "-o", run, "-i", 2)
    assert status(run)["best_score"] >= 62
    (tmp_path / name).write_text(files[name].replace("1", "-1"))
    said = cli("resume", run).err
    assert SAID in said and name.partition("/")[0] in said
    found, scope = read_run(run), {}
    exec(found.best_code, scope)
    assert found.best_score == -sum(scope["guess"]()) >= -4
    assert [each.score for each in found.front] == [found.best_score]
    assert SAID not in cli("resume", run).err


def test_a_change_that_leaves_the_scores_changes_nothing(tmp_path, run):
    cli("evolve", "-c", guessing(tmp_path), "-o", tmp_path / "whole")
    cli("evolve", "-c", guessing(tmp_path), "-o", run, "-i", 6)
    (tmp_path / "evaluator.py").write_text(f"{EVALUATOR}# A remark.\n")
    assert SAID not in cli("resume", run, "-i", 12).err
    assert export(run) == export(tmp_path / "whole")


def test_a_branch_from_before_the_change_is_scored_again_too(tmp_path, run):
    cli("evolve", "-c", guessing(tmp_path), "-o", run)
    (tmp_path / "evaluator.py").write_text(EVALUATOR.replace("-abs(", "-100 - abs("))
    for arguments in ([], ["--from", 10, "-o", tmp_path / "branch"]):
        assert SAID in cli("resume", run, "-i", 20, *arguments).err
    for found in (status(run), status(tmp_path / "branch")):
        scores = [*found["island_scores"], found["fresh_score"], found["front"][0]["score"]]
        assert max(scores) < -399 and found["iterations"] == 20


def test_a_reply_outlives_a_change_of_the_evaluator(tmp_path, run):
    prompt = cli("ask", run, "-c", guessing(tmp_path)).out
    (tmp_path / "reply.txt").write_text(edit(prompt, "return [3, 14, 15, 9]"))
    (tmp_path / "evaluator.py").write_text(EVALUATOR.replace("-abs(", "-100 - abs("))
    assert SAID in cli("tell", run, tmp_path / "reply.txt").err
    assert status(run)["best_score"] == pytest.approx(-400, abs=0.02)


def test_an_evaluator_that_fails_everything_leaves_the_run_as_it_was(tmp_path, run):
    cli("evolve", "-c", guessing(tmp_path), "-o", run)
    before = export(run)
    (tmp_path / "evaluator.py").write_text(EVALUATOR.replace('"guess"', '"other"'))
    assert "fails every program" in cli("resume", run, expect=1).err
    assert export(run) == before


@pytest.mark.parametrize(
    ("source", "has_task", "passes_on"),
    [
        ("from openevolve_lite.ipd.task import evaluate", True, True),
        ("from openevolve_lite.ipd.task import *", True, True),
        ("from openevolve_lite.ipd.task import evaluate\nevaluate = less(evaluate)", True, False),
        ("def evaluate(path):\n from openevolve_lite.ipd import task", True, False),
        ("from helper import evaluate", True, False),
        ("from openevolve_lite.errors import CandidateError", False, False),
    ],
)
def test_an_evaluator_has_the_task_that_it_imports(tmp_path, source, has_task, passes_on):
    (tmp_path / "helper.py").write_text("import openevolve_lite.ipd.task")
    found = sources.read(tmp_path / "evaluator.py", source)
    assert found.task == ("openevolve_lite.ipd.task" if has_task else None)
    assert found.passes_on_evaluate == passes_on
