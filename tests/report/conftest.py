import browsers
import pytest


@pytest.fixture(scope="session")
def browser():
    with browsers.open_browser() as driver:
        yield driver
