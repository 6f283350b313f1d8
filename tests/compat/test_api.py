import asyncio
import re
import runpy
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from compat_support import KEY, PROGRAM, Project
from projects import export

import openevolve_lite as oe
from openevolve_lite.commands.blocking import wait_for

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_examples_in_the_docs_run(tmp_path):
    shutil.copytree(ROOT / "examples/cache_policy", tmp_path / "examples/cache_policy")
    page = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    (tmp_path / "page.py").write_text("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    names = runpy.run_path("page.py", run_name="__main__")
    first, later, run = names["result"], names["later"], names["run"]
    assert (first.iterations, later.iterations) == (5, 12) and later == run
    assert oe.read_run(run.output_dir).best_code == (run.output_dir / "best_program.py").read_text()
    assert list(run.steps()) == export(run.output_dir)
    assert export(run.output_dir)[0]["score"] < later.best_score == later.metrics["combined_score"]
    assert names["found"].best_score > -7


@pytest.mark.slow
def test_it_works_inside_a_running_event_loop(tmp_path, caplog):
    project = Project(tmp_path)

    async def cell():
        return oe.run_evolution(PROGRAM, project.source, {"log_dir": 1}, 3, target_score=1)

    result = asyncio.run(cell())
    assert (result.best_code, result.best_score, result.iterations) == (PROGRAM, 1, 0)
    assert result.output_dir.parent == tmp_path / "checkpoints"
    assert "log_dir has no effect" in caplog.text


def test_an_interrupt_inside_an_event_loop_cancels_the_work_and_waits_for_it():
    stages = []

    async def work():
        try:
            await asyncio.sleep(0.1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            await asyncio.Event().wait()
        finally:
            stages.append("cleaned up")

    async def cell():
        # As a notebook's kernel does while a cell runs.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            wait_for(work())
        stages.append("interrupted")

    asyncio.run(cell())
    assert stages == ["cleaned up", "interrupted"]


@pytest.mark.slow
def test_a_function_is_confined_like_a_file(tmp_path):
    (tmp_path / ".env").write_text("ANY=thing")
    found = oe.evaluate(PROGRAM, lambda path: {"combined_score": len(Path(".env").read_text())}, {})
    assert found.score is None and "may hold a key" in found.error


def test_wrong_input_is_refused_before_there_is_a_run(tmp_path):
    project, lock, key = Project(tmp_path), threading.Lock(), KEY
    for says, *arguments in [
        (r"missing\.py", "missing.py", project.file),
        ("Markers must come in pairs", "# EVOLVE-BLOCK-START\n", project.file),
        ("a path or a dict", PROGRAM, project.file, 3),
        ("max_iterations", PROGRAM, project.file, None, -1),
        ("Put it in a file", PROGRAM, lambda path: lock),
        ("holds the model's key", PROGRAM, lambda path: key, {"llm": {"api_key": KEY}}),
    ]:
        with pytest.raises(oe.UsageError, match=says):
            oe.run_evolution(*arguments)
    assert not (tmp_path / "checkpoints").exists()
    with pytest.raises(oe.UsageError, match="not a run"):
        oe.read_run(tmp_path)


def test_importing_the_package_loads_none_of_the_api():
    code = "import sys, openevolve_lite; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openevolve_lite.api", "pydantic", "numpy", "asyncio"} & set(loaded)
    assert all(hasattr(oe, name) for name in oe.__all__) and not hasattr(oe, "evolve")
