"""One worker for all of a module's commands, since each new one spends seconds on its imports."""

from contextlib import nullcontext

import pytest

from openevolve_lite import workers
from openevolve_lite.workers.local import LocalPool


@pytest.fixture(autouse=True, scope="module")
def shared_worker():
    with LocalPool(1) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            workers,
            "LocalPool",
            lambda size, env: LocalPool(size, env) if env else nullcontext(pool),
        )
        yield
