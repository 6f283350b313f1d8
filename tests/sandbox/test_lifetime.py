import os
import resource
import signal
import sys
import threading

import psutil
import pytest
from lifetimes import eventually, gone, running_script

from openevolve_lite.errors import CandidateError
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote

SETTINGS = SandboxSettings()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="enforced on Linux only")
DAEMON = b"""
import os, time
ready, announce = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.write(announce, b'%d' % os.getpid())
        time.sleep(1000)
    os._exit(0)
os.wait()
result = int(os.read(ready, 20))
"""
OWNER = """
import signal
from openevolve_lite.sandbox import Access, SandboxSettings, Zygote
signal.signal(signal.SIGINT, lambda *_: None)
zygote = Zygote("sandbox_guest")
plain = zygote.spawn("run", SandboxSettings(), 30)
"""


@linux_only
@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("exits", [True, False])
def test_a_daemon_dies_with_its_child(zygote, enabled, exits):
    settings = SandboxSettings(enabled=enabled)
    with zygote.spawn("run", settings, 30, Access(subprocesses=enabled)) as child:
        daemon = psutil.Process(int(child.ask(DAEMON)))
        if exits:
            with pytest.raises(CandidateError, match="status 3"):
                child.ask(b"os._exit(3)")
    assert not daemon.is_running()


@linux_only
@pytest.mark.parametrize("zygote_too", [False, True])
def test_nothing_outlives_a_killed_owner(zygote_too):
    code = f"""{OWNER}
plain.send(b"import time; time.sleep(1000)")
wide = zygote.spawn("run", SandboxSettings(), 30, Access(subprocesses=True))
wide.ask({DAEMON!r})
program = zygote.launch(["sleep", "1000"], SandboxSettings())
print("ready")
input()
"""
    with running_script(code) as (script, family):
        assert len(family) == 6
        if zygote_too:
            psutil.Process(script.pid).children()[0].kill()
        script.kill()
        eventually(lambda: gone(*family))


@linux_only
def test_a_zygote_that_is_still_importing_dies_with_its_owner(tmp_path):
    mark = tmp_path / "importing"
    (tmp_path / "slow.py").write_text(f"open({str(mark)!r}, 'w'); import time; time.sleep(1000)")
    code = f"""
import sys
from openevolve_lite.sandbox import SandboxSettings, Zygote
sys.path.append({str(tmp_path)!r})
print("starting")
Zygote("slow").spawn("run", SandboxSettings(), 30)
"""
    with running_script(code) as (script, family):
        eventually(mark.exists)
        family += psutil.Process(script.pid).children()
        script.kill()
        eventually(lambda: gone(*family))


def test_ctrl_c_does_not_reach_a_child():
    code = OWNER + "print('ready'); input(); print(plain.ask(b'result = 1').decode())"
    with running_script(code) as (script, _):
        os.killpg(script.pid, signal.SIGINT)
        assert script.communicate("\n")[0] == "1\n"


def test_a_zygote_outlives_the_thread_that_started_it():
    with Zygote("sandbox_guest") as zygote:
        children = []
        thread = threading.Thread(
            target=lambda: children.append(zygote.spawn("echo", SETTINGS, 30))
        )
        thread.start()
        thread.join()
        with children[0] as child:
            assert child.ask(b"alive") == b"alive"


@pytest.mark.parametrize("subprocesses", [False, True])
def test_closing_reaps_children_and_accounts_for_their_cpu(subprocesses):
    def reaped_cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = reaped_cpu()
    with Zygote("sandbox_guest") as zygote:
        child = zygote.spawn("run", SETTINGS, 30, Access(subprocesses=subprocesses))
        child.ask(b"import time\nwhile time.process_time() < 0.4: pass")
    assert not psutil.pid_exists(child.pid)
    assert reaped_cpu() - before >= 0.4
    child.close()
