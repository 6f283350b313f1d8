import os

import pytest


@pytest.fixture(autouse=True)
def no_ambient_keys(monkeypatch):
    for name in list(os.environ):
        if "API_KEY" in name or name.startswith("OPENAI_"):
            monkeypatch.delenv(name)
