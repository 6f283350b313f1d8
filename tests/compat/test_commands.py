"""OpenEvolve projects, run by changing the command."""

import json
import os
import shutil

import pytest
from arena_support import EXAMPLES
from compat_support import KEY, PASSES_ON, Project
from endpoint import Endpoint
from projects import cli, export, status

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.selection.archive import archive
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import DatabaseSettings
from openevolve_lite.search.steps import TrialEvaluation

pytestmark = pytest.mark.slow


def test_the_example_improves_and_gets_a_report(tmp_path):
    example, run = EXAMPLES / "cache_policy", tmp_path / "run"
    files = [example / "initial_program.py", example / "evaluator.py"]
    ran = cli("evolve", *files, "-c", example / "config.yaml", "-o", run, "-i", 12)
    assert "Warning" not in ran.err and "feature_dimensions" not in ran.err
    assert f"Report: {run / 'report.html'}" in ran.out
    assert "drop_rate" in (run / "report.html").read_text(encoding="utf-8")
    scored = cli("evaluate", run / "best_program.py", "-c", example / "config.yaml", "--json")
    assert json.loads(scored.out)["score"] == status(run)["best_score"] > export(run)[0]["score"]


def test_a_model_gets_openai_api_key_and_no_candidate_or_file_does(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    replies = [
        "import os\nresult = {'combined_score': 2, 'seen': str(os.environ)}",
        "result = {'combined_score': 3, 'seen': open('.env').read()}",
        "raise SystemExit",
    ]
    with Endpoint(lambda request: f"```python\n{replies[request.number]}\n```") as endpoint:
        llm = {"models": [{"name": "m", "weight": 1}], "api_base": endpoint.url, "concurrency": 1}
        llm["api_key"] = "${OPENAI_API_KEY}"
        project = Project(
            tmp_path,
            llm=llm,
            sandbox={"env": ["OPENAI_API_KEY"]},
            database={"feature_dimensions": ["complexity"], "exploration_ratio": 0.3},
        )
        project.write(".env", f"OPENAI_API_KEY={KEY}")
        ran = cli(*project.evolve, "-i", 2)
    assert [each.key for each in endpoint.requests] == [KEY] * 3
    assert [each["score"] for each in export(project.run)] == [1, 2, None]
    assert "may hold a key" in endpoint.requests[2].user
    assert not any(KEY in each.user for each in endpoint.requests)
    assert not any(KEY.encode() in each.read_bytes() for each in project.run.rglob("*.*"))
    for once in ("exploration_ratio has no effect", "is withheld"):
        assert ran.err.count(once) == 1


def test_a_compiled_language(tmp_path):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    source = """
        import subprocess

        def evaluate(program_path):
            subprocess.run(["cc", program_path, "-o", "built"], check=True)
            return {"combined_score": subprocess.run(["./built"]).returncode}
    """
    with Endpoint(lambda request: "```c\nint main(void) { return 7; }\n```") as endpoint:
        project = Project(
            tmp_path,
            source,
            language="C99",
            file_suffix="C",
            diff_based_evolution=False,
            llm={"primary_model": "m", "api_base": endpoint.url},
        )
        project.program = project.write("seed.txt", "int main(void) { return 1; }\n")
        cli(*project.evolve, "-i", 1)
    assert "written in C99" in endpoint.requests[0].user
    assert status(project.run)["best_score"] == 7
    assert "return 7" in (project.run / "best_program.c").read_text()


def test_a_tool_that_the_sandbox_hides_is_named_with_the_settings_that_allow_it(
    tmp_path, monkeypatch
):
    source = """
        import subprocess

        def evaluate(path):
            try:
                subprocess.run(["own-tool"], check=True)
            except OSError as error:
                return {"combined_score": 0, "error": str(error)}
            return {"combined_score": 1}
    """
    project, tools = Project(tmp_path / "project", source), tmp_path / "tools"
    project.write("../tools/own-tool", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    said = cli(*project.evolve, "-i", 0).err
    assert "No such file or directory: 'own-tool'" in said
    assert f"PATH in sandbox.env, and {tools} and what else it needs in sandbox.read" in said
    allowed = Project(project.folder, source, sandbox={"env": ["PATH"], "read": [str(tools)]})
    assert allowed.evaluate("")[0] == 1


def test_a_broken_evaluator_stops_the_run_until_it_is_mended(tmp_path):
    project = Project(tmp_path, "import not_installed" + PASSES_ON)
    failed = cli(*project.evolve, "-i", 2, "-l", "ERROR", expect=1)
    assert failed.err.startswith("Error: The evaluator") and "not_installed" in failed.err
    assert export(project.run) == []
    project.write("evaluator.py", PASSES_ON)
    resumed = cli("resume", project.run, "--log-level", "Warning")
    assert "built-in mutator" in resumed.err and "best per island" not in resumed.err
    assert status(project.run)["iterations"] == 2 and (project.run / "report.html").exists()


def test_without_a_config_the_games_settings_do_not_apply(tmp_path, monkeypatch):
    source = PASSES_ON + "def evaluate_stage1(path): return {'combined_score': 0.25}"
    project = Project(tmp_path / "project", source)
    monkeypatch.chdir(tmp_path)
    ran = cli("evolve", project.program, project.file, "-o", "run", "-i", 0, "--workers", 1)
    assert status("run")["best_score"] == 0.25 and "feature_dimensions" not in ran.err


def test_evaluator_args_come_from_the_flag(tmp_path):
    source = "def evaluate(path, size=1): return {'combined_score': size}"
    project = Project(tmp_path, source, evaluator={"evaluator_args": {"size": 2}})
    assert "JSON object" in cli(*project.evolve, "--evaluator-args", "[3]", expect=2).err
    cli(*project.evolve, "-i", 0, "--evaluator-args", '{"size": 3}')
    assert status(project.run)["best_score"] == 3


def test_evaluate_uses_the_configs_evaluator(tmp_path, capfd, new_pools):
    project = Project(tmp_path, "print('a debugging line')" + PASSES_ON)
    assert ": 1.0000" in cli("evaluate", project.program, "-c", project.config, "-l", "debug").out
    assert "a debugging line" in capfd.readouterr().err
    failing = project.write("failing.py", "1 / 0")
    found = json.loads(cli("evaluate", failing, "-c", project.config, "--json", expect=1).out)
    assert found["score"] is None and "ZeroDivisionError" in found["error"]
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("axis", "kept"), [("speed", [0, 1]), ("complexity", [0, 2]), ("diversity", [0, 2])]
)
def test_an_axis_is_a_metric_or_built_in(axis, kept):
    ranked = [
        Program(at, code, (TrialEvaluation.of(0, -at, EvaluationResult({"speed": speed})),))
        for at, (code, speed) in enumerate([("a", 1), ("b", 9), ("c\nd\ne\nf", 1)])
    ]
    settings = DatabaseSettings(feature_dimensions=[axis], feature_bins=2)
    assert [each.id for each in archive(ranked, settings)] == kept
