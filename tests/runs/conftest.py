import pytest
from projects import warm_worker  # noqa: F401


@pytest.fixture(autouse=True, scope="module")
def _warm(warm_worker):  # noqa: F811
    pass
