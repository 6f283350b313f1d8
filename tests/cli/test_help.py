"""`--help` lists the commands by job, and what plays no game loads nothing that could play one."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import typer

from openevolve_lite.cli.application import app

COMMANDS = typer.main.get_command(app).commands
EACH_COMMAND = """
import sys
from openevolve_lite.cli import main

for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as ending:
        assert not ending.code, line
    assert not {"axelrod", "numba"} & set(sys.modules), line
"""


def test_every_command_has_a_job_and_no_job_is_a_heap():
    jobs = [each.rich_help_panel for each in COMMANDS.values()]
    assert all(isinstance(job, str) and jobs.count(job) < 10 for job in jobs)


@pytest.mark.slow
def test_help_and_commands_that_play_no_game_import_neither_axelrod_nor_numba(tmp_path):
    tests = Path(__file__).parents[1]
    for name in ("finished", "experiment"):
        with tarfile.open(tests / "released" / "7d6d873" / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    shutil.copy(tests / "ipd/arena/released/7d6d873/matches.db", tmp_path)
    lines = ["--help", *(f"{name} --help" for name in COMMANDS), "init project"]
    lines += ["status finished", "export finished", "compare experiment -o page.html"]
    lines += ["leaderboard --db matches.db", "matrix --db matches.db", "invite contest Ada"]
    command = [sys.executable, "-c", EACH_COMMAND, *lines]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert ended.returncode == 0, ended.stderr
