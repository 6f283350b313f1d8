"""What a confined evaluator is given, and what it may return."""

import json
import sys

import pytest
from compat_support import PASSES_ON, Project

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import Brief, Mutation, Specimen
from openevolve_lite.search.evaluating import jobs, results
from openevolve_lite.search.steps import Outcome
from openevolve_lite.search.trials import Trial

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("result", "score"),
    [
        ("{'combined_score': -5, 'other': 100}", -5),
        ("{'a': 1, 'b': 2.0, 'passed': True, 'note': 'text', 'axis': 90, 'error': None}", 1.5),
        ("{'axis': 7}", 7),
    ],
)
def test_the_score_is_combined_score_or_the_mean(tmp_path, result, score):
    project = Project(tmp_path, database={"feature_dimensions": ["axis"]})
    assert project.evaluate(f"result = {result}")[0] == score


def test_numpy_values_bytes_and_openevolves_result_become_strict_json(tmp_path):
    score, result = Project(tmp_path).evaluate("""
        import numpy as np
        from openevolve.evaluation_result import EvaluationResult

        metrics = {"combined_score": np.float32(0.5), "n": np.int64(3), "ok": np.bool_(True)}
        result = EvaluationResult.from_dict(metrics | {"row": np.array([1, np.nan]), "\\ud800": 1})
        result.artifacts["log"] = "größe".encode() + b"\\xff"
        result.artifacts["bytes"] = result.get_total_artifact_size()
    """)
    assert score == 0.5
    assert json.dumps(result.metrics, allow_nan=False) == (
        '{"combined_score": 0.5, "n": 3, "ok": true, "row": [1.0, null], "?": 1}'
    )
    assert result.artifacts == {"log": "größe\ufffd", "bytes": 8}


def sent(answer):
    return f"from openevolve_lite.sandbox import Channel; Channel().send({answer})"


@pytest.mark.parametrize(
    ("code", "kind", "says"),
    [
        ("result = {'combined_score': float('nan')}", "bad_score", "no finite score"),
        ("result = {'combined_score': float('inf')}", "bad_score", "no finite score"),
        ("result = {'combined_score': None, 'error': 'why'}", "bad_score", "why"),
        ("result = {'combined_score': 10**400}", "bad_score", "no finite score"),
        ("result = 0.5", "bad_score", "dict of metrics"),
        ("\n1 / 0", "exception", '"<scratch>/program.py", line 2'),
        ("def broken(:", "exception", "SyntaxError"),
        ("print('bye'); raise SystemExit(0)", "exit", "bye"),
        ("import os; os._exit(3)", "exit", "status 3"),
        ("import os; os.abort()", "crash", "SIGABRT"),
        ("bytearray(1 << 32)", "memory", "sandbox.memory_mb"),
        ("result = {str(n): 'x' * 20000 for n in range(500)}", "output", "8 MB"),
        (sent("__import__('pickle').dumps({'combined_score': 1})"), "protocol", "JSON"),
        (sent("b'[' * 100000"), "protocol", "JSON"),
        (sent("""b'{"metrics": 1}'"""), "protocol", "wrong value"),
        (sent("""b'{"metrics": {"combined_score": NaN}}'"""), "bad_score", "no finite score"),
    ],
)
def test_a_failure_is_the_candidates(tmp_path, code, kind, says):
    with pytest.raises(CandidateError) as failure:
        Project(tmp_path).evaluate(code)
    assert failure.value.kind == kind and says in failure.value.message


def test_printing_is_free_but_time_is_not(tmp_path):
    assert Project(tmp_path).value("len(str(print('x' * 1_000_000)))") == 4
    with pytest.raises(CandidateError, match=r"timeout: .*0\.2 seconds.*evaluator\.timeout"):
        Project(tmp_path, evaluator={"timeout": 0.2}).evaluate("while True: print('again')")


@pytest.mark.parametrize("line", ["import not_installed", "def (:", "raise SystemExit"])
def test_an_evaluator_that_cannot_be_imported_is_no_candidates_fault(tmp_path, line):
    with pytest.raises(WorkError, match="cannot be imported"):
        Project(tmp_path, line + PASSES_ON).evaluate("")


def test_an_evaluator_needs_its_function(tmp_path):
    with pytest.raises(UsageError, match=r"evaluate\(program_path\)"):
        jobs.survey(Project(tmp_path, "def evalute(path): ...").evaluator, [])


def test_an_installed_openevolve_is_not_shadowed(tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    project.write("../clone/openevolve/__init__.py", "")
    project.write("../clone/openevolve/evaluation_result.py", "WHOSE = 'installed'")
    monkeypatch.syspath_prepend(tmp_path / "clone")
    monkeypatch.delitem(sys.modules, "openevolve", raising=False)
    assert project.value("__import__('openevolve.evaluation_result').evaluation_result.WHOSE") == (
        "installed"
    )


STAGES = """
from openevolve.evaluation_result import EvaluationResult

def stage(path, number):
    score = float(open(path).read().split()[number - 1])
    return EvaluationResult({"combined_score": score, f"stage{number}": 1}, {"last": number})

def evaluate_stage1(path): return stage(path, 1)
def evaluate_stage2(path): return stage(path, 2)
def evaluate_stage3(path): return stage(path, 3)
def evaluate(path): return EvaluationResult({"combined_score": -1}, {"last": 0})
"""


@pytest.mark.parametrize(
    ("settings", "scores", "score", "last"),
    [
        ({}, "0.49 1 1", 0.49, 1),
        ({}, "0.5 0.7 1", 0.7, 2),
        ({}, "0.5 0.75 0.1", 0.1, 3),
        ({"cascade_thresholds": [0]}, "0 0.9 1", 0.9, 2),
        ({"cascade_evaluation": False}, "1 1 1", -1, 0),
    ],
)
def test_stages_run_while_their_thresholds_are_reached(tmp_path, settings, scores, score, last):
    found, result = Project(tmp_path, STAGES, evaluator=settings).evaluate(scores)
    assert (found, result.artifacts["last"]) == (score, last)
    assert list(result.metrics)[1:] == [f"stage{number + 1}" for number in range(last)]


def test_parameters_are_passed_by_name_and_the_config_has_no_llm(tmp_path):
    source = """
        def evaluate(path, seed, config, weight, rivals=None):
            return {"combined_score": seed * weight, "keys": list(config), "rivals": rivals}
    """
    project = Project(tmp_path, source, evaluator={"evaluator_args": {"weight": 2}})
    score, result = project.evaluate("", seed=21)
    assert (score, result.metrics["rivals"]) == (42, {})
    assert "database" in result.metrics["keys"] and "llm" not in result.metrics["keys"]
    assert project.evaluator.takes("seed")


def test_hooks_and_cases_work_in_the_sandbox(tmp_path):
    source = """
        from openevolve_lite.evaluation import EvaluationResult, Mutation

        def evaluate(path):
            return EvaluationResult({"a": 1}, {}, {"one": 0.5}, {"one": "trace"}, bytes([255, 254]))
        def describe(suffix): return f"Write {suffix}."
        def mutate(brief, seed): return Mutation(brief.parent.code + str(seed), "append")
        def simplify(code, seeds): return code.strip()
        def baselines(seeds): return {"guess": [each / 2 for each in seeds]}
        def invite(code): return "Propose."
        def fit(brief, proposal): return Mutation(proposal, "fit", 3, {"idea": 0.5})
        def examine(path, seeds): return {"unseen": [len(open(path).read())]}
        __all__ = ["invite", "fit", "examine"]
    """
    evaluator = Project(tmp_path, source).evaluator
    assert jobs.survey(evaluator, []).description == "Write .py."
    assert evaluator.call("mutate", Brief(Specimen("x", {})), seed=1) == Mutation("x1", "append")
    assert evaluator.call("simplify", " x ", [1]) == "x"
    assert evaluator.call("baselines", [1, 2]) == {"guess": [0.5, 1]}
    assert evaluator.call("invite", "x") == "Propose."
    assert evaluator.call("fit", None, "y") == Mutation("y", "fit", 3, {"idea": 0.5})
    assert evaluator.call("examine", [1], program="four") == {"unseen": [4]}
    assert evaluator.call("line_price") is None
    result = evaluator.evaluate("", 0, {})[1]
    assert (result.cases, result.traces) == ({"one": 0.5}, {"one": "trace"})
    assert result.behaviour == bytes([255, 254])


def test_functions_that_only_share_a_hooks_name_are_left_alone(tmp_path):
    source = "from operator import add as simplify\ndef describe(result): ...\n" + PASSES_ON
    evaluator = Project(tmp_path, source).evaluator
    assert not evaluator.hooks
    assert Project(tmp_path, f"__all__ = ['simplify']\n{source}").evaluator.hooks == {"simplify"}


@pytest.mark.parametrize(
    ("initial", "child", "fails"),
    [
        ({"combined_score": -7, "valid": 1}, {"valid": 0, "seconds": 1, "error": "boom"}, True),
        ({"combined_score": -7}, {"error": 1.0}, True),
        ({"loss": -7, "valid": 1}, {"valid": 0, "error": "boom"}, True),
        ({"loss": -7, "late_stage": 1}, {"loss": -9}, False),
        ({"combined_score": -7, "valid": 1}, {"combined_score": -9}, False),
    ],
)
def test_a_caught_crash_fails_for_lack_of_the_initial_programs_metric(
    tmp_path, initial, child, fails
):
    project = Project(tmp_path)
    metrics = results.scored_metrics([project.evaluate(f"result = {initial}")[1]])
    made = Outcome("any", code=f"result = {child}")
    scored = jobs.score(project.evaluator, made, [Trial(0, 0, {})], metrics)
    assert (scored.error_kind, scored.score) == (("bad_score", None) if fails else (None, -9))
