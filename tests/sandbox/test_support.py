"""When untrusted code may run. What a kernel lacks is really taken away, in a subprocess."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from sandbox_kernels import lacking

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox import SandboxSettings, check, refusal
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import seatbelt

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="imitates Linux kernels")
# For each request, prints what the code came to, or the error.
OWNER = """
import json, sys
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote

zygote = Zygote("sandbox_guest", ["socket"])
for code, access, settings in json.loads(sys.argv[1]):
    arguments = SandboxSettings(**settings), Access(**access)
    try:
        if code == "launch":
            zygote.launch(["true"], *arguments).close()
            print("launched")
        else:
            with zygote.spawn("run", arguments[0], 30, arguments[1]) as child:
                print(child.ask(b"import os, socket; " + code.encode()).decode())
    except Exception as error:
        print(type(error).__name__, error)
"""


def outcomes(parts, requests):
    command = [*lacking(*parts), sys.executable, "-c", OWNER, json.dumps(requests)]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    lines = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert len(lines) == len(requests)
    return lines


@linux_only
@pytest.mark.parametrize("parts", [["seccomp"], ["landlock", "seccomp"]])
def test_without_seccomp_nothing_runs_unless_the_sandbox_is_off(parts):
    *refused, ran = outcomes(
        parts,
        [
            ("result = 1", {}, {"strict": False}),
            ("result = 1", {"subprocesses": True}, {}),
            ("launch", {}, {}),
            ("result = 1", {}, {"enabled": False, "strict": True}),
        ],
    )
    for said in refused:
        assert said.startswith("UsageError") and "seccomp" in said and "sandbox.enabled" in said
    assert ran == "1"


@linux_only
def test_without_landlock_nothing_runs_that_needs_a_file(tmp_path):
    grants = [{name: [str(tmp_path)]} for name in ("read", "write", "browse")]
    grants += [{"subprocesses": True}, {"network": True}]
    requests = [("result = 1", access, {}) for access in grants]
    requests += [("launch", {}, {}), ("launch", {}, {"enabled": False})]
    *refused, ran = outcomes(["landlock"], requests)
    for said in refused:
        assert said.startswith("UsageError") and "Landlock" in said and "sandbox.enabled" in said
    assert ran == "launched"


@linux_only
@pytest.mark.parametrize("parts", [["landlock"], ["landlock", "seccomp's query"]])
def test_seccomp_alone_holds_code_that_needs_no_file(tmp_path, parts):
    notes = tmp_path / "notes.txt"
    notes.write_text("private")
    attempts = [
        f"open('{notes}')",
        f"open('{notes}', 'w')",
        f"open('{notes}.new', 'w')",
        f"os.open('{notes}', os.O_PATH)",
        f"os.truncate('{notes}', 0)",
        f"os.unlink('{notes}')",
        f"os.listdir('{tmp_path}')",
        f"os.readlink('/proc/{os.getpid()}/cwd')",
        f"os.kill({os.getpid()}, 0)",
        "socket.socket()",
        "os.fork()",
    ]
    codes = ["result = 6 * 7", "import decimal", *attempts]
    computed, imported, *denied = outcomes(parts, [(code, {}, {}) for code in codes])
    assert computed == "42"
    assert "decimal cannot be imported, since without Landlock" in imported
    assert all("PermissionError" in said for said in denied)
    assert notes.read_text() == "private"


def test_a_disabled_sandbox_is_announced():
    (sentence,) = check(SandboxSettings(enabled=False))
    assert "sandbox is off" in sentence


def test_a_system_without_a_sandbox_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "freebsd14")
    assert "no sandbox for freebsd14" in refusal(SandboxSettings())
    assert refusal(SandboxSettings(enabled=False)) is None


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert "WSL" in refusal(SandboxSettings(enabled=False))
    with pytest.raises(UsageError, match="WSL"):
        check(SandboxSettings())


def test_seatbelt_hides_other_processes():
    rules = seatbelt.profile(Order()).split("\n")
    about_processes = [rule for rule in rules if "process-info" in rule]
    assert about_processes == ["(deny process-info*)", "(allow process-info* (target self))"]
