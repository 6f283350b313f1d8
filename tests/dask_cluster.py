"""A real `dask scheduler` and two `dask worker` processes on loopback.

Import the `cluster` fixture, or use `running_cluster` for a longer-lived one.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import distributed
import pytest
from lifetimes import eventually

_DASK = [sys.executable, "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """`scheduler` and `workers` are Popen objects, which a test may kill."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.workers = []
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        self.address = eventually(lambda: _address(contact), 60)

    def add_worker(self, first_on_path=None, before=()):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
        worker = self._start("worker", self.address, *options, path=first_on_path, before=before)
        self.workers.append(worker)

    def await_workers(self):
        wanted = sum(worker.poll() is None for worker in self.workers)
        with distributed.Client(self.address, set_as_default=False) as client:
            eventually(lambda: len(client.nthreads()) == wanted, 60)

    def _start(self, *arguments, path=None, before=()):
        import_path = os.pathsep.join(str(each) for each in (path, Path(__file__).parent) if each)
        with (self._folder / "dask.log").open("ab") as log:
            process = subprocess.Popen(
                [*before, *_DASK, *arguments, *_LOOPBACK],
                cwd=self._folder,
                env=os.environ | {"PYTHONPATH": import_path},
                stdout=log,
                stderr=log,
            )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


def _address(contact):
    with suppress(FileNotFoundError, json.JSONDecodeError):
        return json.loads(contact.read_text())["address"]


@contextmanager
def running_cluster(folder, workers=2):
    with ExitStack() as stack:
        cluster = Cluster(folder, stack)
        for _ in range(workers):
            cluster.add_worker()
        cluster.await_workers()
        yield cluster


@pytest.fixture
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster
