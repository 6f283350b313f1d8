import os
import shutil
import subprocess
import sys

import psutil
import pytest

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox import Access, SandboxSettings, refusal

SETTINGS = SandboxSettings()
pytestmark = pytest.mark.skipif(
    bool(refusal(SETTINGS, Access(subprocesses=True))), reason="needs the whole sandbox"
)


def said(process):
    with process, open(process.stdout, "rb", closefd=False) as stdout:
        return stdout.read()


@pytest.mark.parametrize("subprocesses", [False, True])
def test_a_program_talks_over_its_pipes_and_ends_with_the_context(zygote, subprocesses):
    with zygote.launch(["cat"], SETTINGS, Access(subprocesses=subprocesses)) as process:
        os.write(process.stdin, b"\1")
        assert os.read(process.stdout, 1) == b"\1"
    assert not psutil.pid_exists(process.pid)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiled_program_needs_no_grant(zygote, tmp_path):
    source = b'#include <stdio.h>\nint main() { puts("built"); }'
    subprocess.run(["cc", "-xc", "-", "-o", tmp_path / "entry"], input=source, check=True)
    assert said(zygote.launch([tmp_path / "entry"], SETTINGS)) == b"built\n"


def test_a_shell_script_can_be_granted_subprocesses(zygote, tmp_path):
    script = tmp_path / "entry.sh"
    script.write_text("echo $(echo abc | tr a-c A-C)\ncat <<< here")
    access = Access(read=[script], subprocesses=True)
    assert said(zygote.launch(["bash", script], SETTINGS, access)) == b"ABC\nhere\n"


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("open(sys.argv[1])", "PermissionError"),
        ("os.fork()", "PermissionError"),
        ("socket.socket()", "PermissionError"),
        ("os.fstat(4)", "Bad file descriptor"),
        ("bytearray(1 << 30)", "MemoryError"),
    ],
)
def test_a_program_is_confined(zygote, tmp_path, code, error):
    notes = tmp_path / "notes.txt"
    notes.touch()
    argv = [sys.executable, "-c", f"import os, socket, sys; {code}", notes]
    process = zygote.launch(argv, SETTINGS)
    said(process)
    assert error in process.output


def test_stderr_is_bounded_and_never_stalls(zygote):
    code = "import sys; sys.stderr.write('x' * 10**6 + 'end'); print('done')"
    process = zygote.launch([sys.executable, "-c", code], SandboxSettings(output_kb=1))
    assert said(process) == b"done\n"
    assert process.output == "x" * 1021 + "end"


@pytest.mark.parametrize("subprocesses", [False, True])
def test_a_file_that_is_no_program_is_a_candidates_failure(zygote, tmp_path, subprocesses):
    entry = tmp_path / "entry"
    entry.write_text("not a program")
    entry.chmod(0o755)
    with pytest.raises(CandidateError, match="exit: It could not be started: Exec format error"):
        zygote.launch([entry], SETTINGS, Access(subprocesses=subprocesses))
