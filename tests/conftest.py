import pytest


@pytest.fixture(autouse=True, scope="session")
def _own_cache_and_no_keys(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for key in ("GEMINI_API_KEY", "OPENAI_API_KEY"):
            patch.delenv(key, raising=False)
        yield
