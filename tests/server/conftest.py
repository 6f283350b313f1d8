import pytest
from hosting import Desk, Host
from projects import cli

from openevolve_lite import sandbox
from openevolve_lite.server.contest.store import ContestStore


@pytest.fixture(scope="session")
def whole_sandbox():
    if gaps := sandbox.check(sandbox.SandboxSettings()):
        pytest.skip(gaps[0])


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory, whole_sandbox):
    folder = tmp_path_factory.mktemp("hosted") / "contest"
    rules = "--games 3 --rounds 12 --noise 0.1 --seed 7 --timeout 1 --first-move-ms 500"
    cli("organise", "set", folder, *rules.split(), "--max-kb", 8, "--uploads-per-hour", 6)
    with Host(folder) as host:
        yield host


@pytest.fixture
def host(_shared_host):
    """One server for many tests, each of which starts with no entry playing."""
    _shared_host.clear()
    return _shared_host


@pytest.fixture
def desk(host):
    """The organiser of that server, whose settings are put back afterwards."""
    store = ContestStore(host.folder)
    settings = store.settings()
    with host.signed_in(host.organiser_token()) as (client, _, _):
        yield Desk(client)
    store.save_settings(settings)
