import pytest

from openevolve_lite import workers
from openevolve_lite.workers.local import LocalPool


@pytest.fixture(autouse=True, scope="module")
def _new_pools():
    """These tests are about a pool's own life, so they do not borrow a warm one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "LocalPool", LocalPool)
        yield
