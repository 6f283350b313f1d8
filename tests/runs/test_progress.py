"""What a run shows while it goes."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from endpoint import Endpoint
from projects import cli, guessing

pytestmark = pytest.mark.slow
LAST = (
    r"iteration 12/12, [\d,.]+/(s|min), 0:00:00 left\W+best per island -36\.9\d+ -36\.9\d+\W+"
    r"12 failures, 180 tokens"
)


@pytest.fixture
def command(tmp_path):
    with Endpoint(lambda request: "No.") as endpoint:
        config = guessing(tmp_path, endpoint, evaluator={"seed_interval": 0})
        yield ["evolve", "-c", config, "-o", tmp_path / "run"]


def test_piped_progress_is_a_few_plain_lines(command):
    result = cli(*command)
    assert re.search(LAST, result.err) and "\x1b" not in result.err
    assert "iteration 12/12" not in result.out


def test_a_terminal_gets_a_live_panel_and_its_cursor_back(command):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "openevolve_lite", *command],
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100", "PYTHONUTF8": "1"},
    ) as process:
        os.close(terminal)
        shown = b""
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    text = shown.decode()
    assert process.returncode == 0
    assert "━" in text and re.search(LAST, text)
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")
