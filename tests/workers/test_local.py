import os
import resource
import signal
import sys

import psutil
import pytest
import worker_tasks
from lifetimes import eventually, gone, running_script

from openevolve_lite.errors import UsageError
from openevolve_lite.workers import open_pool

pytestmark = pytest.mark.slow

OWNER = """
import os, pathlib, signal, lifetimes, worker_tasks
from openevolve_lite.workers import open_pool
signal.signal(signal.SIGINT, signal.default_int_handler)
with open_pool(3) as pool:
    marks = [pathlib.Path({folder!r}, name) for name in "ab"]
    pool.submit(worker_tasks.hang_in_sandbox, marks[0])
    lifetimes.eventually(marks[0].exists)
    busy = pool.submit(worker_tasks.hang_in_c, marks[1])
    lifetimes.eventually(marks[1].exists)
    print("ready")
    busy.result()
"""


def test_workers_start_at_once_and_none_is_left():
    before = set(psutil.Process().children())
    with open_pool(2):
        eventually(lambda: len(set(psutil.Process().children()) - before) == 2)
    assert set(psutil.Process().children()) <= before


def test_a_tasks_printing_goes_to_stderr(capfd):
    with open_pool(1) as pool:
        pool.submit(print, "chatter").result()
    assert capfd.readouterr() == ("", "chatter\n")


def test_a_worker_that_died_idle_costs_no_attempt(tmp_path):
    with open_pool(1) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        worker.kill()
        eventually(lambda: gone(worker))
        assert pool.submit(worker_tasks.die_once, tmp_path / "mark").result() == "second try"


def test_the_cpu_of_an_interrupted_tasks_sandbox_is_accounted_for(tmp_path):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with open_pool(1) as pool:
        pool.submit(worker_tasks.hang_in_sandbox, tmp_path / "mark")
        eventually((tmp_path / "mark").exists)
    assert sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before >= 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs a death signal")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_busy_workers_end_with_their_owner(tmp_path, ending):
    with running_script(OWNER.format(folder=str(tmp_path))) as (script, family):
        assert len(family) == 5  # Three workers, a zygote and its child.
        os.killpg(script.pid, ending)
        assert script.wait(30) == -ending
        eventually(lambda: gone(*family))


def test_a_pool_needs_a_worker():
    with pytest.raises(UsageError, match="at least 1"):
        open_pool(0)
