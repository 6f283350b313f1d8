"""The page of a run that `ask` and `tell` drive, and what its advice does."""

import html
import re
import shlex

import pytest
from projects import cli, edit, guessing, status

from openevolve_lite.report.gather import run_report
from openevolve_lite.search import store

pytestmark = pytest.mark.slow


def test_failed_replies_their_authors_and_the_advice(tmp_path):
    run = tmp_path / "a run"

    def page():
        return html.unescape((run / "report.html").read_text("utf-8"))

    def tell(line, author):
        (tmp_path / "reply.txt").write_text(edit(cli("ask", run).out, line))
        cli("tell", run, tmp_path / "reply.txt", "--author", author)

    cli("evolve", "-c", guessing(tmp_path), "-i", 0, "-o", run)
    assert "The run has finished" in page() and "<time datetime=" in page()
    tell("return   oops", "Ann")
    assert "No step failed" not in page() and "The step is still open" in page()
    assert "    return   oops" in page() and "Reply by Ann" in page() and "NameError" in page()
    tell("return [3, 14, 15, 9]", "Bob")
    assert "Then Bob repaired it" in page() and "Repair by Bob" in page()
    assert "1 change by <b>Ann</b>" in page() and "The run has paused" in page()

    [advice] = re.findall(r'class="command">(.*?)</code>', page())
    cli(*shlex.split(advice)[1:])
    assert status(run)["iterations"] == 1 and status(run)["fresh_score"] > 0
    assert "The run has finished" in page()
    with store.locked(run):
        assert "The run is going" in run_report(run, refresh=5)
        # A file outlives a run that is killed.
        assert "is going" not in run_report(run) and "or stopped since" in run_report(run)
