import pytest


@pytest.fixture(autouse=True, scope="module")
def _always_new_pools(new_pools):
    pass
