import contextlib
import functools
import os

import pytest

from openevolve_lite import sandbox, workers
from openevolve_lite.workers.local import LocalPool


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_no_keys(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Only the compiled kernels are kept from one test run to the next.
        (kernels := sandbox.cache_folder() / "kernels").mkdir(parents=True, exist_ok=True)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        if not (link := sandbox.cache_folder() / "kernels").exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(kernels)
        for key in ("GEMINI_API_KEY", "OPENAI_API_KEY"):
            patch.delenv(key, raising=False)
        yield


@pytest.fixture(autouse=True, scope="session")
def _warm_pools(_own_cache_and_no_keys):
    """Commands share their pools, since each new worker spends seconds on importing axelrod.

    A test that changes the environment gets a new pool.
    """

    def environment():
        return {name: it for name, it in os.environ.items() if not name.startswith("PYTEST_")}

    def lend(size, env=()):
        is_usual = not env and environment() == usual
        return contextlib.nullcontext(kept(size)) if is_usual else LocalPool(size, env)

    with contextlib.ExitStack() as pools, pytest.MonkeyPatch.context() as patch:
        usual = environment()
        kept = functools.cache(lambda size: pools.enter_context(LocalPool(size)))
        patch.setattr(workers, "LocalPool", lend)
        yield


@pytest.fixture(scope="module")
def plain_pages():
    """For runs whose page is not under test. Its matches take longer than a short run does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("openevolve_lite.report.gather.conduct.gather_conduct", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def new_pools():
    """For tests of a pool's own life, or of what its workers inherit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "LocalPool", LocalPool)
        yield
