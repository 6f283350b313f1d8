import os
import random
import signal
import socket
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote
from openevolve_lite.sandbox.host import budget

SETTINGS = SandboxSettings()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="enforced on Linux only")
OWN_ERROR = "from openevolve_lite.errors import CandidateError; raise CandidateError"
EXITED = "exit: It exited with status {} before it had answered."
GARBLED = "protocol: It wrote something that is no message to its channel."
KEEPS_OUTPUT = Access(keeps_output=True)


def test_messages_of_any_size_arrive_whole(zygote):
    with zygote.spawn("echo", SETTINGS, 30) as child:
        for size in (0, 1, 200, 65_531, 65_536, 3_000_000):
            message = random.Random(size).randbytes(size)
            assert child.ask(message) == message


def test_messages_queue_in_order(zygote):
    with zygote.spawn("echo", SETTINGS, 30) as child:
        for message in (b"a", b"", b"c"):
            child.send(message)
        assert [child.receive() for _ in range(3)] == [b"a", b"", b"c"]


@pytest.mark.parametrize("subprocesses", [False, True])
@pytest.mark.parametrize(
    ("code", "failure"),
    [
        ("sys.exit(0)", EXITED.format(0)),
        ("sys.exit('no')", EXITED.format(1)),
        ("import os; os._exit(7)", EXITED.format(7)),
        ("import ctypes; ctypes.string_at(0)", "crash: It was ended by SIGSEGV."),
        ("sys.exit(256 + 5)", EXITED.format(5)),
        ("raise KeyError(object())", "crash: KeyError: <object object at 0x...>"),
        ("import os; os.write(4, b'garbage')", GARBLED),
        (r"import os; os.write(4, b'\xf6\0\0\0\0')", GARBLED),
        (r"import os; os.write(4, b'\xf7\xff\xff\xff\xff')", "protocol: It sent a message of"),
        (OWN_ERROR + r"('move', 'a\x1b[2Jb')", "move: a[2Jb"),
        (OWN_ERROR + "('<script>', '')", GARBLED),
        pytest.param(
            "bytes(range(256)) * (4 << 20)",
            "memory: It needed more than 512 MB of memory.",
            marks=linux_only,
        ),
    ],
)
def test_each_failure_is_named(run, code, failure, subprocesses):
    with pytest.raises(CandidateError) as caught:
        run(code, Access(subprocesses=subprocesses))
    assert str(caught.value).startswith(failure)
    assert run("result = 1") == 1


@linux_only
def test_memory_filled_with_small_objects_is_reported(run):
    with pytest.raises(CandidateError, match="memory: It needed more than 16 MB"):
        run("hoard = []\nwhile True: hoard.append([0.5 * len(hoard)])", memory_mb=16)


def test_the_memory_limit_is_beyond_the_warm_process(run):
    assert run("result = len(bytearray(2 << 20))", memory_mb=4) == 2 << 20


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while True: print('spam')",
        "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); sum(range(10**15))",
        "import time; time.sleep(1000)",
        "import os, time; os.close(4); time.sleep(1000)",
        "import os, time\nos.write(4, b'\\xf7\\0\\0\\1\\0')\n"
        "while True: os.write(4, b'.'); time.sleep(0.005)",
    ],
)
def test_a_slow_child_is_killed(zygote, code):
    with zygote.spawn("run", SETTINGS, 0.1) as child:
        with pytest.raises(CandidateError, match=r"timeout: It took more than 0\.1 seconds"):
            child.ask(code.encode())
        assert not psutil.pid_exists(child.pid)
        with pytest.raises(CandidateError, match="timeout"):
            child.ask(b"")


def test_a_child_that_does_not_read_times_out(zygote):
    with zygote.spawn("run", SETTINGS, 0.1) as child:
        child.send(b"import time; time.sleep(1000)")
        with pytest.raises(CandidateError, match="timeout"):
            child.send(bytes(1 << 20))


def test_the_budget_is_for_all_waits_together(zygote):
    with zygote.spawn("run", SETTINGS, 0.1) as child, pytest.raises(CandidateError, match="time"):
        for _ in range(500):
            child.ask(b"import time; time.sleep(0.01)")


def test_the_hosts_own_time_is_free(zygote):
    with zygote.spawn("echo", SETTINGS, 0.3) as child:
        time.sleep(0.4)
        assert child.ask(b"still here") == b"still here"


@pytest.mark.parametrize(
    ("waited", "running", "queued", "spent"),
    [(3, 0.5, 2.5, False), (3, 1.1, 2.5, True), (3, 0, 0.5, True), (21, 0, 21, True)],
)
def test_waiting_for_a_core_is_free(monkeypatch, waited, running, queued, spent):
    schedules = {"thread-self": (0, 0), "1": (5, 7)}
    monkeypatch.setattr(budget, "_schedule", schedules.get)
    one_second = budget.Budget(1, pid=1)
    schedules["1"] = (5 + running, 7 + queued)
    assert one_second.charge(waited) is spent


def test_output_survives_a_crash(zygote):
    code = "import os; print('é'); print('b', file=sys.stderr); os._exit(1)"
    with zygote.spawn("run", SETTINGS, 30, KEEPS_OUTPUT) as child, pytest.raises(CandidateError):
        child.ask(code.encode())
    assert child.output == "é\nb\n"


@pytest.mark.parametrize(("access", "kept"), [(Access(), ""), (KEEPS_OUTPUT, "x" * 1020 + "end\n")])
def test_extra_output_is_dropped(zygote, access, kept):
    with zygote.spawn("run", SandboxSettings(output_kb=1), 30, access) as child:
        for _ in range(500):
            assert child.ask(b"print('x' * 2000 + 'end'); result = 1") == b"1"
        assert child.ask(b"print('x' * 500_000 + 'end')") == b"1"
    assert child.output == kept


def test_a_long_report_is_cut(run):
    with pytest.raises(CandidateError) as caught:
        run(OWN_ERROR + "('move', 'x' * 10**6)")
    assert caught.value.message == "x" * 4000


def test_children_share_no_state(run):
    run("sys.mark = 1")
    assert run("result = hasattr(sys, 'mark'), sys.flags.hash_randomization") == (False, 0)


def test_many_children_live_at_once_and_leave_no_descriptor(zygote, run):
    run("")
    before = psutil.Process().num_fds()
    with ExitStack() as stack:
        children = [stack.enter_context(zygote.spawn("echo", SETTINGS, 30)) for _ in range(150)]
        assert all(child.ask(b"%d" % n) == b"%d" % n for n, child in enumerate(children))
    assert psutil.Process().num_fds() <= before


def test_a_default_socket_timeout_changes_nothing():
    socket.setdefaulttimeout(0.001)
    try:
        with Zygote("sandbox_guest") as zygote, zygote.spawn("run", SETTINGS, 30) as child:
            assert child.ask(b"import time; time.sleep(0.05)") == b"None"
    finally:
        socket.setdefaulttimeout(None)


def test_a_dead_zygote_is_no_candidates_fault_and_is_replaced(zygote, run):
    with zygote.spawn("run", SETTINGS, 30) as child:
        os.kill(psutil.Process(child.pid).ppid(), signal.SIGKILL)
        with pytest.raises(WorkError, match="warm process ended"):
            child.ask(b"import time; time.sleep(1)\nsys.exit()")
    assert run("result = 1") == 1


def test_the_sandboxs_own_failures_are_work_errors(zygote, tmp_path):
    with pytest.raises(WorkError, match="No module named 'absent'"):
        Zygote("absent").spawn("run", SETTINGS, 30)
    with pytest.raises(WorkError, match="has no attribute 'absent'"):
        zygote.spawn("absent", SETTINGS, 30)
    with pytest.raises(WorkError, match="No such file"):
        zygote.spawn("run", SETTINGS, 30, Access(cwd=tmp_path / "absent"))
