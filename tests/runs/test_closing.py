"""What a run says of its winner at the end."""

import pytest
from projects import EVALUATOR, cli, guessing, status

from openevolve_lite.programs.size import size_of
from openevolve_lite.search import store

pytestmark = pytest.mark.slow
EXAMS = """
__all__ = ["examine", "examine_baselines", "replay", "standing"]

def replay(program_path, seed):
    return {"combined_score": evaluate(program_path, seed).metrics["combined_score"] + OFF}

def examine(program_path, seeds):
    return {"unseen": [evaluate(program_path).metrics["combined_score"] // 1 - 100 for _ in seeds]}

def examine_baselines(seeds):
    return {"unseen": {"The oracle": [-100 for _ in seeds]}}

def standing(program_path):
    return {"rank": 3}
"""
LONGER = (
    "1, 1, 1, 1]\n    [0",
    "3, 14, 1, 1]\n    [0]\n    [0",
    "3, 1, 1, 1]\n    [0]\n    [0]\n    [0",
)


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def evolved(run, hooks, seeds=("1, 1, 1, 1", "3, 14, 1, 1"), evaluator=EVALUATOR):
    config = guessing(run.parent, seeds=seeds)
    (run.parent / "evaluator.py").write_text(evaluator + hooks)
    return cli("evolve", "-c", config, "-o", run, "-i", 0)


def test_the_unseen_score_stands_beside_the_initial_programs_and_the_librarys_best(run):
    said = evolved(run, f"OFF = 0{EXAMS}").out
    table = said.partition("Against opponents that the search never met")[2].splitlines()[2:6]
    assert [line.rsplit(maxsplit=3)[:2] for line in table] == [
        ["winner", "-122.0000"],
        ["the library's best, The oracle", "-100.0000"],
        ["seed0", "-137.0000"],
        ["seed1", "-122.0000"],
    ]
    found = status(run)
    assert (found["unseen_score"], found["replay_agrees"]) == (-122, True)
    assert found["fresh_score"] == pytest.approx(-22, abs=0.01) and "WARNING" not in said
    with store.opened(run) as database:
        assert database.summary().standing == {"rank": 3}


def test_the_closing_scores_are_null_once_the_run_goes_on(run):
    evolved(run, f"OFF = 0{EXAMS}")
    cli("ask", run)
    (run.parent / "reply.txt").write_text("No.")
    cli("tell", run, run.parent / "reply.txt")
    assert (status(run)["fresh_score"], status(run)["unseen_score"]) == (None, None)


def test_a_winner_that_replays_differently_is_announced_with_the_plain_score(run):
    ran = evolved(run, f"OFF = -5{EXAMS}")
    assert "DID NOT HOLD" in ran.out and "DID NOT HOLD" in ran.err
    assert ran.out.index("DID NOT HOLD") < ran.out.index("Winner:")
    found = status(run)
    assert [found["best_score"], found["fresh_score"]] == pytest.approx([-27, -27], abs=0.01)
    assert found["unseen_score"] is None, "`examine` has no plain path here"
    assert found["replay_agrees"] is False and "WARNING" in cli("status", run).out


def test_the_front_has_a_file_and_a_row_for_each_size_that_pays(run):
    said = evolved(run, "", LONGER).out
    front = status(run)["front"]
    assert [(each["program"], each["lines"]) for each in front] == [(1, 4), (2, 5)]
    assert sorted((run / "front").iterdir()) == [run / each["file"] for each in front]
    for each in front:
        assert size_of((run / each["file"]).read_text(encoding="utf-8")).lines == each["lines"]
        assert f"{each['score']:.4f}  {run / each['file']}" in said


@pytest.mark.parametrize(
    "line", ['raise CandidateError("timeout", "too slow")', 'code = code.replace("FROZEN", "F")']
)
def test_a_simplifier_that_fails_or_cuts_frozen_text_changes_nothing(run, line):
    evolved(run, "", ["1, 2, 3, 4"], EVALUATOR.replace('hold("closing")', line))
    assert (run / "best_program.py").read_bytes() == (run.parent / "seed0.py").read_bytes()
