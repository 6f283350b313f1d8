"""Whole commands on a real Dask cluster."""

import json
import os
import threading

import distributed
from dask_cluster import running_cluster
from endpoint import Endpoint
from lifetimes import eventually
from projects import calls, cli, dilemma, export, guesser, guessing, started, status


def test_each_command_equals_the_local_one_although_a_worker_is_killed(tmp_path, monkeypatch):
    config, local_cache = dilemma(tmp_path, max_iterations=30), os.environ["XDG_CACHE_HOME"]
    here, there = tmp_path / "here", tmp_path / "there"

    def with_a_kill(*command):
        with started(*command, "--scheduler", dask.address) as process:
            # The newest worker is cold, so it spends seconds on its first task.
            pids = client.run(os.getpid)
            address = next(each for each in pids if pids[each] == dask.workers[-1].pid)
            eventually(lambda: client.processing()[address], 60)
            dask.workers[-1].kill()
            output, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        return output

    players = (here / "best_program.py", "Random", "Grudger", "Detective", "Alternator")
    validate = ("validate", here, "--seed", 5, "--json")
    tournament = ("tournament", *players, "--seed", 1, "--noise", 0.05, "--games", 4, "--json")
    cli("evolve", "-c", config, "-o", here)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "the cluster's cache"))
    with (
        running_cluster(tmp_path) as dask,
        distributed.Client(dask.address, set_as_default=False) as client,
    ):
        with_a_kill("evolve", "-c", config, "-o", there)
        assert export(there) == export(here)
        assert (there / "best_program.py").read_bytes() == (here / "best_program.py").read_bytes()
        for command in (validate, tournament):
            dask.add_worker()
            dask.await_workers()
            on_cluster = json.loads(with_a_kill(*command))
            assert len(on_cluster["standings"]) >= 5
            with monkeypatch.context() as patch:
                patch.setenv("XDG_CACHE_HOME", local_cache)
                assert on_cluster == json.loads(cli(*command, "--workers", 1).out)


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
        assert "scheduler" in errors and "resume" in errors and "Traceback" not in errors
        assert 0 < status(there)["iterations"] < 24
        cli("resume", there)
    assert export(there) == export(here)
    assert calls(there) == calls(here)
