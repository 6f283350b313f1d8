"""What every pool promises."""

import os
import sys
import time
from concurrent.futures import wait

import pytest
import worker_tasks
from dask_cluster import running_cluster

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.workers import open_pool

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["local", "cluster"])
def scheduler(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOME_API_KEY", "hunter2")
        patch.setenv("GRANTED", "yes")
        if request.param == "local":
            yield None
        else:
            with running_cluster(tmp_path_factory.mktemp("dask")) as cluster:
                yield cluster.address


@pytest.fixture
def pool(scheduler):
    with open_pool(2, scheduler) as pool:
        yield pool


def test_arguments_and_results_cross_unchanged(pool):
    assert pool.size == 2
    assert list(pool.map(pow, range(20), [2] * 20)) == [n * n for n in range(20)]
    assert pool.submit(dict, key=(len, "x"), function=1).result() == {
        "key": (len, "x"),
        "function": 1,
    }
    assert pool.submit(bytes, 1 << 20).result() == bytes(1 << 20)


def test_tasks_run_on_the_main_thread_of_lasting_processes(pool):
    futures = [pool.submit(worker_tasks.whereabouts) for _ in range(12)]
    pids, calls, on_main = zip(*(future.result() for future in futures), strict=True)
    assert len(set(pids)) <= 2 and os.getpid() not in pids
    assert max(calls) >= 5
    assert all(on_main)


def test_exceptions_keep_their_type_and_origin(pool):
    error = pool.submit(worker_tasks.fail, portable=True).exception()
    assert (type(error), error.kind) == (CandidateError, "move")
    assert "in fail" in str(error.__cause__)
    with pytest.raises(WorkError, match="Unportable: 1 and 2"):
        pool.submit(worker_tasks.fail, portable=False).result()
    with pytest.raises(WorkError, match=r"sys\.exit\(0\)"):
        pool.submit(sys.exit, 0).result()
    with pytest.raises(TypeError, match="pickle"):
        pool.submit(memoryview, b"").result()


def test_only_named_variables_reach_a_task(scheduler):
    with open_pool(1, scheduler, env=["GRANTED", "UNSET"]) as pool:
        environment = pool.submit(worker_tasks.environment).result()
    assert "hunter2" not in environment.values()
    assert (environment["GRANTED"], environment["OPENBLAS_NUM_THREADS"]) == ("yes", "1")


def test_a_task_whose_process_dies_is_tried_once_more(pool, tmp_path):
    assert pool.submit(worker_tasks.die_once, tmp_path / "mark").result() == "second try"
    with pytest.raises(WorkError, match=r"died twice on the same task \(exit status 3\)"):
        pool.submit(os._exit, 3).result()
    assert pool.submit(abs, -1).result() == 1


def test_cancelling_a_task_harms_no_other(pool):
    futures = [pool.submit(time.sleep, 0.05) for _ in range(8)]
    assert futures[-1].cancel()
    assert not wait(futures, 30).not_done
    assert [future.result() for future in futures[:-1]] == [None] * 7
    assert pool.submit(abs, -1).result() == 1


def test_leaving_the_context_leaves_no_future_open(scheduler):
    with open_pool(2, scheduler) as pool:
        futures = [pool.submit(time.sleep, 0.5) for _ in range(200)]
    assert not wait(futures, 0).not_done
    assert futures[-1].cancelled()
    with pytest.raises(RuntimeError, match="closed"):
        pool.submit(abs, 1)
