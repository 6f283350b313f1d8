import ast

import pytest

from openevolve_lite.sandbox import Access, SandboxSettings, Zygote


@pytest.fixture(scope="module")
def zygote():
    with Zygote("sandbox_guest") as zygote:
        yield zygote


@pytest.fixture
def run(zygote):
    """Execute code in a fresh child, and give the literal that it left in `result`."""

    def run(code, access=None, seconds=30, **settings):
        with zygote.spawn("run", SandboxSettings(**settings), seconds, access or Access()) as child:
            return ast.literal_eval(child.ask(code.encode()).decode())

    return run
