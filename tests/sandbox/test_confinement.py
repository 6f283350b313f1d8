"""Each guard is tried on a file, server or process that the test made itself."""

import os
import shutil
import socket
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import openevolve_lite
from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote, cache_folder, refusal

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or bool(refusal(SandboxSettings(), Access(subprocesses=True))),
    reason="needs the whole sandbox",
)
IMPORTS = "import ctypes, fcntl, os, resource, shutil, socket, subprocess, threading, time\n"
CHANGES = [
    "open(path, 'a')",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "os.open(path, os.O_ACCMODE | os.O_TRUNC)",
    "os.truncate(path, 0)",
    "os.unlink(path)",
    "os.rename(path, path + '.moved')",
    "os.mkdir(path + '.new')",
    "os.chmod(path, 0o777)",
    "os.chmod(os.open(path, os.O_RDONLY), 0o777)",
    "os.chown(path, os.getuid(), -1)",
    "os.utime(path, (0, 0))",
    "os.setxattr(path, 'user.mark', b'1')",
]


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "project" / "notes.txt"
    path.parent.mkdir()
    path.write_text("private")
    return path


@pytest.fixture
def evaluator(tmp_path, notes):
    """The access that a whole evaluator gets."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    return Access(read=[notes.parent], write=[scratch], subprocesses=True, cwd=scratch)


@pytest.fixture
def denied(run):
    def denied(code, access=None):
        with pytest.raises(CandidateError, match=r"PermissionError|Errno 18|can't start new"):
            run(IMPORTS + code, access)

    return denied


def test_files_are_read_only_with_a_grant(run, denied, notes):
    code = f"result = open({str(notes)!r}).read()"
    denied(code)
    denied(f"os.listdir({str(notes.parent)!r})")
    denied(f"open({str(Path(__file__).parents[2] / 'pyproject.toml')!r})")
    assert run(code, Access(read=[notes])) == "private"
    assert run(code, Access(read=[notes.parent, notes.parent / "absent"])) == "private"
    assert run(code, enabled=False) == "private"


@pytest.mark.parametrize("code", CHANGES)
def test_readable_files_cannot_be_changed(denied, notes, evaluator, code):
    before = notes.stat().st_ctime_ns
    for access in (Access(read=[notes.parent]), evaluator):
        denied(f"path = {str(notes)!r}\n{code}", access)
    assert notes.stat().st_ctime_ns == before
    assert list(notes.parent.iterdir()) == [notes]


@pytest.mark.parametrize("link", ["os.symlink", "os.link"])
def test_links_do_not_widen_a_write_grant(denied, notes, evaluator, link):
    denied(f"{link}({str(notes)!r}, 'link'); os.chmod('link', 0o777)", evaluator)
    assert notes.stat().st_mode & 0o777 != 0o777


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("grant", [".", "cache", "cache/openevolve-lite/kernels"])
def test_no_grant_opens_the_cache(run, denied, tmp_path, monkeypatch, grant, linked):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("work", "disk"):
        (tmp_path / name).mkdir()
    if linked:
        (tmp_path / "disk" / "real").mkdir()
        (tmp_path / "disk" / "link").symlink_to("real")
        (tmp_path / "cache").symlink_to("disk/link")
    access = Access(write=[tmp_path / grant, tmp_path / "work"], subprocesses=True, cwd=tmp_path)
    denied(f"os.makedirs('{cache_folder()}')", access)
    kernel = cache_folder() / "kernels" / "kernel"
    kernel.parent.mkdir(parents=True)
    kernel.write_text("compiled")
    for code in (
        f"open('{kernel}', 'w')",
        f"open('{kernel}.new', 'w')",
        f"os.chmod('{kernel}', 0o777)",
        f"os.link('{kernel}', 'work/link')",
        f"os.rename('{cache_folder()}', 'cache/moved')",
        "os.rename('cache', 'moved')",
        *["os.unlink('disk/link')"] * linked,
    ):
        denied(code, access)
    run("open('work/new', 'w')", access)


def test_the_scripts_that_activate_a_virtual_environment_are_closed(tmp_path):
    venv.create(tmp_path, symlinks=True)
    (tmp_path / "bin" / "tool").write_text("tool")
    owner = f"""
import sys
sys.path += {sys.path!r}
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote
with Zygote("os") as zygote:
    for name in ("tool", "activate", "activate.fish", "Activate.ps1"):
        argv = ["sh", "-c", "cat {tmp_path}/bin/" + name + " || echo closed"]
        with zygote.launch(argv, SandboxSettings(), Access(subprocesses=True)) as process:
            print(open(process.stdout, closefd=False).read())
"""
    python = [tmp_path / "bin" / "python", "-c", owner]
    said = subprocess.check_output(python, cwd=Path(__file__).parents[2], text=True)
    assert said.split() == ["tool", "closed", "closed", "closed"]


def test_granted_paths_are_held_open_while_the_child_lives(zygote, notes):
    """On 9p, their rules would lapse otherwise."""

    def held():
        return {each.resolve() for each in Path("/proc/self/fd").iterdir()}

    with zygote.spawn("echo", SandboxSettings(), 30, Access(read=[notes.parent])):
        assert {notes.parent, Path(openevolve_lite.__file__).resolve().parent} <= held()
    assert notes.parent not in held()


def test_the_scratch_folder_works_like_any_other(run, notes, evaluator):
    code = f"""
shutil.copytree({str(notes.parent)!r}, 'copy')
os.rename('copy/notes.txt', 'moved')
os.chmod('moved', 0o4751)
os.utime('moved', (5, 7))
subprocess.run('touch new && chmod 600 new && cp -r copy other', shell=True, check=True)
shutil.rmtree('copy')
"""
    run(IMPORTS + code, evaluator)
    moved = (evaluator.cwd / "moved").stat()
    assert (moved.st_mode & 0o7777, moved.st_mtime) == (0o751, 7)
    assert sorted(path.name for path in evaluator.cwd.iterdir()) == ["moved", "new", "other"]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_an_evaluator_can_compile_and_run_a_program(run, evaluator):
    (evaluator.cwd / "main.c").write_text('#include <stdio.h>\nint main() { puts("built"); }')
    code = "result = subprocess.getoutput('TMPDIR=. cc main.c -o main && ./main')"
    assert run(IMPORTS + code, evaluator) == "built"


def test_the_environment_holds_only_what_is_granted(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    code = b"import os; result = dict(os.environ)"
    with Zygote("sandbox_guest") as zygote:
        with zygote.spawn("run", SandboxSettings(), 30, Access(env={"GRANTED": "yes"})) as child:
            assert b"'GRANTED': 'yes'" in child.ask(code)
        with zygote.spawn("run", SandboxSettings(), 30) as child:
            seen = child.ask(code)
    assert not any(word in seen for word in (b"hunter2", b"GRANTED", b"'HOME'"))


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(pid, 15)",
        "open(f'/proc/{pid}/environ')",
        "os.readlink(f'/proc/{pid}/cwd')",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, {0})",
        "fcntl.fcntl(1, fcntl.F_SETOWN, pid)",
        "if ctypes.CDLL(None).ptrace(16, pid, 0, 0) < 0: raise PermissionError",
    ],
)
def test_other_processes_are_out_of_reach(denied, evaluator, code):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        try:
            for access in (Access(), evaluator):
                denied(f"pid = {bystander.pid}\n{code}", access)
            assert bystander.poll() is None
        finally:
            bystander.kill()


@pytest.mark.parametrize(
    "code",
    [
        "socket.socket()",
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
        "socket.socket(socket.AF_UNIX)",
        "socket.socketpair(type=socket.SOCK_DGRAM)",
        "if ctypes.CDLL(None).memfd_create(b'hoard', 0) < 0: raise PermissionError",
        "if ctypes.CDLL(None).shmget(0, 4096, 0o600) < 0: raise PermissionError",
        "if ctypes.CDLL(None).syscall(425, 1, bytes(120)) < 0: raise PermissionError  # io_uring",
    ],
)
def test_sockets_and_uncounted_memory_are_denied(denied, evaluator, code):
    denied(code)
    denied(code, evaluator)


@pytest.mark.parametrize(
    "code",
    [
        "os.fork()",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "os.execv(sys.executable, ['python', '-V'])",
        "threading.Thread().start()",
        "os.setpgid(0, 0)",
        "socket.socketpair()",
        "if ctypes.CDLL(None).prctl(1, 0) < 0: raise PermissionError  # The death signal.",
    ],
)
def test_a_plain_child_stays_one_process_on_its_leash(denied, code):
    denied(code)


def test_children_stay_in_their_owners_session_and_so_obey_its_nice(zygote, denied, evaluator):
    for access in (Access(), evaluator):
        with zygote.spawn("echo", SandboxSettings(), 30, access) as child:
            assert os.getsid(child.pid) == os.getsid(0)
    denied(f"os.setpgid(0, {os.getpgrp()})", evaluator)
    argv = [sys.executable, "-c", "import os; os.wait() if os.fork() else os.setsid()"]
    with zygote.launch(argv, SandboxSettings(), Access(subprocesses=True)) as process:
        os.read(process.stdout, 1)
    assert "PermissionError" in process.output


def test_limits_cannot_be_raised(run):
    with pytest.raises(CandidateError, match="not allowed to raise"):
        run(IMPORTS + "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")


def test_the_network_can_be_granted(run, denied):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"socket.create_connection({server.getsockname()}).send(b'hello')"
        denied(code)
        run(IMPORTS + code, Access(network=True))
        with server.accept()[0] as connection:
            assert connection.recv(5) == b"hello"
    denied("socket.socket(socket.AF_UNIX)", Access(network=True))


def test_only_its_own_descriptors_are_open(zygote, run, evaluator):
    code = "import os; result = [n for n in range(256) if os.path.exists(n)]"
    with zygote.spawn("echo", SandboxSettings(), 30):
        assert run(code) == run(code, evaluator) == [0, 1, 2, 3, 4]


def test_libraries_can_be_imported_late(run):
    code = "import decimal, numpy, openevolve_lite.seeding; result = float(numpy.eye(3).sum())"
    assert run(code) == 3


@pytest.mark.slow
def test_numba_compiles_in_a_plain_child(run):
    assert run("import numba; result = numba.njit(lambda x: 6 * x)(7)") == 42


def test_an_evaluator_has_threads_an_event_loop_and_python(run, evaluator):
    code = """
import asyncio
command = [sys.executable, '-c', 'import pydantic; print(6 * 7)']
result = asyncio.run(asyncio.to_thread(subprocess.check_output, command, start_new_session=True))
"""
    assert run(IMPORTS + code, evaluator) == b"42\n"


def test_subprocesses_share_one_memory_limit(run, evaluator):
    code = "os.fork(); os.fork(); hoard = b'x' * (24 << 20); time.sleep(100)"
    with pytest.raises(CandidateError, match="memory: It needed more than 48 MB"):
        run(IMPORTS + code, evaluator, memory_mb=48)


def test_threads_and_processes_are_limited(run, evaluator):
    code = """
threading.stack_size(1 << 16)
for _ in range(600): threading.Thread(target=time.sleep, args=[100]).start()
time.sleep(100)
"""
    with pytest.raises(CandidateError, match="more than 512 processes and threads"):
        run(IMPORTS + code, evaluator)


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="only root has any")
def test_root_keeps_no_capability_but_that_for_file_modes(zygote):
    with zygote.spawn("echo", SandboxSettings(), 30) as child:
        assert "CapPrm:\t0000000000000002" in Path(f"/proc/{child.pid}/status").read_text()
