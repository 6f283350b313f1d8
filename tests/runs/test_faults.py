"""Projects that once gave a wrong result without a word, each run as its user would."""

import os
import subprocess
import sys
from signal import SIGHUP, SIGTERM

import pytest
from compat_support import Project
from endpoint import Endpoint
from lifetimes import eventually
from projects import cli, guessing, started, status, stop

pytestmark = pytest.mark.slow
CATCHES = """
import runpy

def evaluate(path):
    try:
        return {{"combined_score": -abs(runpy.run_path(path)["guess"] - 12), "valid": 1}}
    except Exception as problem:
        return {}
"""
INTERRUPTED_IMPORT = """
import signal, sys
from openevolve_lite.cli import main

def interrupt(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1]:
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
main(["evolve"])
"""


@pytest.mark.parametrize("reported", ['{"valid": 0, "error": str(problem)}', '{"seconds": 3.5}'])
def test_a_crash_that_the_evaluator_catches_does_not_win(tmp_path, reported):
    with Endpoint(lambda request: "```python\nguess = nothing\n```") as endpoint:
        llm = {"primary_model": "m", "api_base": endpoint.url}
        project = Project(tmp_path, CATCHES.format(reported), llm=llm)
        project.write("initial_program.py", "guess = 5\n")
        cli(*project.evolve, "-i", 1)
    found = status(project.run)
    assert (found["best_score"], found["failures"]) == (-7, {"bad_score": 1})
    assert (project.run / "best_program.py").read_text() == "guess = 5\n"


@pytest.mark.parametrize("signal", [SIGTERM, SIGHUP])
def test_the_next_command_removes_a_stopped_runs_temporary_folders(tmp_path, signal):
    (temporary := tmp_path / "temporary").mkdir()
    env = os.environ | {"TMPDIR": str(temporary)}
    (tmp_path / "hold-evaluation").touch()
    with started("evolve", "-c", guessing(tmp_path), "-o", tmp_path / "run", env=env) as process:
        eventually((tmp_path / "held-evaluation").exists, 60)
        assert any(temporary.iterdir())
        assert "Traceback" not in stop(process, signal)
    with started("export", tmp_path / "run", env=env) as process:
        assert process.wait(60) == 0
    assert not any(temporary.iterdir())


@pytest.mark.parametrize("library", ["typer", "pydantic", "numpy"])
def test_ctrl_c_while_the_command_loads_gives_one_line(tmp_path, library):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, library]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted.\n")
