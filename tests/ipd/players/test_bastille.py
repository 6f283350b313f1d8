import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from arena_support import EXAMPLES, compile_echo, write

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.deadlines import Deadlines
from openevolve_lite.ipd.players.sources import as_player, read_entry
from openevolve_lite.sandbox import SandboxSettings

BASH, PYTHON = "#!/bin/bash\n", "#!/usr/bin/python3\nimport os, sys, time\n"


def moves(path, replies, **deadlines):
    player = as_player(read_entry(str(path)), SandboxSettings(), deadlines=Deadlines(**deadlines))
    with closing(player.play(Rules(), 0, 0)) as play:
        made = [next(play)]
        for reply in replies:
            made.append(play.send(2 * made[-1] + "CD".index(reply)))
    return "".join("CD"[move] for move in made)


def test_entries_in_c_bash_and_python_play_without_a_run_bit(tmp_path):
    assert moves(compile_echo(tmp_path), "CDDC") == "CCDDC"
    assert moves(EXAMPLES / "bastille/grudge.sh", "CDCC") == "CCDDD"
    assert moves(EXAMPLES / "bastille/pavlov.py", "CDDC") == "CCDCC"


def test_a_script_may_use_the_usual_tools(tmp_path):
    script = BASH + "printf '\\001'\nwhile dd bs=1 count=1 2>/dev/null; do :; done\n"
    assert moves(write(tmp_path, "dd", script), "DCD") == "CDCD"


@pytest.mark.parametrize(
    ("script", "kind", "message"),
    [
        (BASH + "printf 1; cat", "protocol", r"byte 0x31 \('1'\) in round 1"),
        (BASH + "printf '\\001'; echo oh no >&2; exit 3", "exit", r"round 2\..*\n *oh no"),
        (BASH + "printf '\\001'; sleep 5", "timeout", "within 50 ms in round 2"),
        (BASH + "printf '\\001'; (while :; do :; done)", "timeout", "within 50 ms in round 2"),
        (PYTHON + "print(end='\\1'); time.sleep(5)", "timeout", "300 ms in round 1.*flush"),
        (PYTHON + "def (", "exit", r"(?s)round 1.*SyntaxError"),
        ("#!/usr/bin/env no-such-shell\n", "syntax", "'no-such-shell', which is not installed"),
        ("#!\n", "syntax", "not installed"),
        (b"\x7fELF and no more", "exit", "could not be started"),
    ],
)
def test_faults_give_the_reason(tmp_path, script, kind, message):
    with pytest.raises(CandidateError, match=message) as caught:
        moves(write(tmp_path, "entry", script), "CC", first_move_ms=300)
    assert caught.value.kind == kind


def test_deadlines_can_be_raised(tmp_path):
    slow = write(tmp_path, "slow", BASH + "printf '\\001'; sleep 0.3; printf '\\000'")
    assert moves(slow, "C", move_ms=3000) == "CD"


def test_an_entry_that_never_listens_and_talks_without_end_does_not_stall_a_long_match(tmp_path):
    script = PYTHON + "os.write(2, b'x' * 500_000)\nwhile True: os.write(1, bytes(4096))"
    assert moves(write(tmp_path, "deaf", script), "C" * 70_000) == "D" * 70_001


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to a core")
def test_waiting_for_a_core_is_not_charged(tmp_path):
    # 20 ms of work on a core shared with 20 rivals takes about 400 ms: far over the 50 ms for a
    # move, and far under the grace that ends any wait. The entry defects to confirm that it waited.
    script = PYTHON + (
        "os.write(1, b'\\1'); os.read(0, 1)\n"
        "start, until = time.monotonic(), time.process_time() + 0.02\n"
        "while time.process_time() < until: pass\n"
        "os.write(1, b'\\0' if time.monotonic() - start > 0.08 else b'\\1'); os.read(0, 1)\n"
    )
    player = as_player(read_entry(str(write(tmp_path, "starved", script))), SandboxSettings())
    core = {min(os.sched_getaffinity(0))}
    with closing(player.play(Rules(), 0, 0)) as play:
        next(play)
        [entry] = [p for p in psutil.Process().children(True) if p.cmdline()[-1:] == ["entry"]]
        # Linux may share a core by session, not by process, so each rival has its own.
        rivals = [
            subprocess.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True)
            for _ in range(20)
        ]
        try:
            for process in (entry, *rivals):
                os.sched_setaffinity(process.pid, core)
            assert play.send(0) == 1
        finally:
            for rival in rivals:
                rival.kill()
                rival.wait()
    assert not entry.is_running()
