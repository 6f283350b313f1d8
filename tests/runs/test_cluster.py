"""A run on a real Dask cluster."""

import threading

import pytest
from dask_cluster import running_cluster
from endpoint import Endpoint
from lifetimes import eventually
from projects import calls, cli, export, guesser, guessing, started, status

pytestmark = pytest.mark.slow


def test_a_killed_worker_changes_nothing_and_a_lost_scheduler_loses_nothing(tmp_path):
    here, there, released = tmp_path / "here", tmp_path / "there", threading.Event()
    hold, held = tmp_path / "hold-evaluation", tmp_path / "held-evaluation"

    def script(request):
        if request.number == 5:
            hold.touch()
        if request.number == 15:
            released.wait(120)
        return guesser(request)

    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, max_iterations=24)
        cli("evolve", "-c", config, "-o", here)
    with Endpoint(script) as endpoint, running_cluster(tmp_path) as dask:
        remote = ("--api-base", endpoint.url, "--scheduler", dask.address)
        with started("evolve", "-c", config, "-o", there, *remote) as process:
            eventually(held.exists, 60)
            dask.workers[0].kill()
            hold.unlink()
            eventually(lambda: len(endpoint.requests) > 15, 60)
            dask.scheduler.kill()
            released.set()
            _, errors = process.communicate(timeout=60)
        assert process.returncode == 1
        assert "scheduler" in errors and "resume" in errors and "Traceback" not in errors, errors
        assert 0 < status(there)["iterations"] < 24
        cli("resume", there)
    assert export(there) == export(here)
    assert calls(there) == calls(here)
