"""What the filter and the broker guard where Landlock is too old to do so."""

import os
import subprocess
import sys

import pytest

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote, refusal

FAMILY = Access(subprocesses=True)
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or bool(refusal(SandboxSettings(), FAMILY)), reason="needs Landlock"
)


@pytest.fixture(scope="module")
def zygote():
    with Zygote("sandbox_guest", ["sandbox_old_landlock", "subprocess"]) as zygote:
        yield zygote


@pytest.mark.parametrize("mode", [os.O_RDONLY, os.O_ACCMODE])
def test_a_readable_file_cannot_be_emptied(run, tmp_path, mode):
    notes = tmp_path / "notes.txt"
    notes.write_text("private")
    with pytest.raises(CandidateError, match="PermissionError"):
        run(f"import os; os.open('{notes}', {mode} | os.O_TRUNC)", Access(read=[notes]))
    assert notes.read_text() == "private"


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(pid, 15)",
        "os.killpg(pid, 15)",
        "os.kill(os.getppid(), 0)",
        "signal.pidfd_send_signal(os.pidfd_open(pid), 15)",
    ],
)
@pytest.mark.parametrize("access", [Access(), FAMILY])
def test_no_signal_reaches_another_process(run, code, access):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, process_group=0) as bystander:
        with pytest.raises(CandidateError, match=r"PermissionError|not implemented"):
            run(f"import os, signal; pid = {bystander.pid}; {code}", access)
        assert bystander.poll() is None


def test_signals_reach_its_own_processes(run):
    code = """
import os, signal, subprocess
one, group = (subprocess.Popen(["sleep", "100"], start_new_session=True) for _ in range(2))
one.kill()
os.killpg(group.pid, 15)
os.kill(0, 0)
signal.raise_signal(signal.SIGCHLD)
result = one.wait(), group.wait()
"""
    assert run(code, FAMILY) == (-9, -15)


def test_a_file_changes_its_folder_only_as_a_copy(run, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    access = Access(write=[tmp_path], subprocesses=True, cwd=tmp_path)
    with pytest.raises(CandidateError, match="cross-device"):
        run("import os; os.rename('file', 'folder/file')", access)
    run("import shutil; shutil.move('file', 'folder')", access)
    assert (tmp_path / "folder" / "file").exists()
