import os

import pytest
from projects import warm_worker  # noqa: F401


@pytest.fixture(autouse=True)
def no_ambient_keys(monkeypatch):
    for name in list(os.environ):
        if "API_KEY" in name or name.startswith("OPENAI_"):
            monkeypatch.delenv(name)
