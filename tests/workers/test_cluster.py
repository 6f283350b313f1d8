import signal
import socket
import sys
import time

import distributed
import psutil
import pytest
import worker_tasks
from dask_cluster import cluster, running_cluster  # noqa: F401
from lifetimes import eventually, gone
from sandbox_kernels import lacking

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.workers import cluster as cluster_pool
from openevolve_lite.workers import open_pool

pytestmark = pytest.mark.slow

# ruff: noqa: F811 - the imported fixture is named again as an argument


def test_a_run_survives_a_killed_worker_but_not_its_scheduler(cluster, tmp_path):
    mark = tmp_path / "mark"
    with open_pool(1, cluster.address) as pool:
        future = pool.submit(worker_tasks.hang_once, mark)
        process = psutil.Process(int(eventually(lambda: mark.exists() and mark.read_text())))
        next(worker for worker in cluster.workers if worker.pid == process.ppid()).kill()
        assert future.result(30) == "second try"
        eventually(lambda: gone(process) and pool.size == 1)

        future = pool.submit(time.sleep, 1000)
        cluster.scheduler.kill()
        for lost in (future, pool.submit(abs, 1)):
            with pytest.raises(WorkError, match=r"scheduler at .* was lost"):
                lost.result(30)


def test_workers_of_another_version_are_refused(tmp_path):
    metadata = tmp_path / "old" / "axelrod-4.0.0.dist-info" / "METADATA"
    metadata.parent.mkdir(parents=True)
    metadata.write_text("Metadata-Version: 2.1\nName: axelrod\nVersion: 4.0.0\n")
    with running_cluster(tmp_path, workers=1) as cluster:
        with open_pool(1, cluster.address) as pool:
            cluster.workers[0].kill()
            cluster.workers[0].wait()
            cluster.add_worker(first_on_path=tmp_path / "old")
            cluster.await_workers()
            with pytest.raises(WorkError, match=r"has axelrod 4\.0\.0, but this machine has"):
                pool.submit(abs, 1).result(30)
        with pytest.raises(UsageError, match=r"has axelrod 4\.0\.0"):
            open_pool(1, cluster.address)


def test_an_empty_scheduler_is_waited_on_but_not_a_silent_one(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(cluster_pool, "SILENCE_SECONDS", 1)
    with running_cluster(tmp_path, workers=0) as cluster, open_pool(1, cluster.address) as pool:
        future = pool.submit(abs, -1)
        with distributed.Client(cluster.address, set_as_default=False) as client:
            eventually(lambda: client.sync(client.scheduler.adaptive_target))
        cluster.add_worker()
        assert (pool.size, future.result(60)) == (1, 1)
        assert caplog.text.count("Waiting for the scheduler") == 1

        cluster.scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(WorkError, match="was lost"):
            pool.submit(abs, 1).result(30)
        cluster.scheduler.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="imitates Linux kernels")
def test_a_worker_with_a_weaker_sandbox_runs_no_untrusted_code(tmp_path):
    with running_cluster(tmp_path, workers=0) as cluster, open_pool(1, cluster.address) as pool:
        cluster.add_worker(before=lacking("seccomp"))
        with pytest.raises(UsageError, match=f"cannot run on {socket.gethostname()}: .*seccomp"):
            pool.submit(worker_tasks.hang_in_sandbox, tmp_path / "mark").result(60)


def test_an_unreachable_scheduler_is_a_work_error(monkeypatch):
    monkeypatch.setattr(cluster_pool, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WorkError, match="Cannot reach a scheduler"):
            open_pool(1, f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "ftp://127.0.0.1:1", "127.0.0.1", "127.0.0.1:port"])
def test_a_malformed_address_is_a_usage_error(address):
    with pytest.raises(UsageError, match="tcp://host:8786"):
        open_pool(1, address)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"\[cluster\]"):
        open_pool(1, "tcp://127.0.0.1:1")
