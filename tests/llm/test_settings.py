import subprocess
import sys

import pytest
from pydantic import ValidationError

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import LLMSettings

GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai/"
OPENAI = "https://api.openai.com/v1"
LOCAL = "http://127.0.0.1:8123/v1"
OTHER = "https://llm.example.com/v1"
SHIPPED = {"primary_model": "a", "secondary_model": "b", "api_base": GEMINI}
SHIPPED |= {"api_key": "${GEMINI_API_KEY}"}


def picks(settings):
    return "".join(settings.pick(tenth / 10 + 0.05) for tenth in range(10))


@pytest.mark.parametrize(
    ("config", "flag", "key"),
    [
        (SHIPPED, None, "gemini"),
        (SHIPPED, GEMINI.rstrip("/"), "gemini"),
        (SHIPPED, GEMINI.replace("https", "http").replace(".com", ".com.example.org"), ""),
        (SHIPPED, LOCAL, ""),
        (SHIPPED, OTHER, ""),
        (SHIPPED, OPENAI, "openai"),
        ({"api_base": GEMINI}, None, "gemini"),
        ({"api_base": ""}, None, "openai"),
        ({"api_base": OTHER}, None, ""),
        ({"api_base": LOCAL}, None, ""),
        ({"api_base": "https://api.openai.com.example.org/v1"}, None, ""),
        ({"models": [{"name": "a", "api_base": OTHER}]}, None, ""),
        ({"api_base": OTHER, "api_key": "${OPENAI_API_KEY}"}, None, "openai"),
        ({"api_base": OTHER, "api_key": ""}, None, ""),
        ({}, LOCAL, ""),
        ({"api_base": LOCAL, "api_key": "literal"}, LOCAL.replace("8123", "8124"), ""),
        ({**SHIPPED, "models": [{"name": "a", "api_base": OTHER}]}, None, ""),
        ({"api_key": "shared", "models": [{"name": "a", "api_base": OTHER}]}, None, "shared"),
        ({"models": [{"name": "a", "api_base": OTHER, "api_key": "own"}]}, OTHER, "own"),
        ({"models": [{"name": "a", "api_base": OTHER, "api_key": "own"}]}, LOCAL, ""),
    ],
)
def test_a_key_goes_only_to_its_own_endpoint(monkeypatch, config, flag, key):
    monkeypatch.setenv("GEMINI_API_KEY", "gemini\n")
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    settings = LLMSettings(**config).overridden(api_base=flag)
    assert settings.route("a").key() == key
    assert not flag or settings.route("a").api_base == flag


def test_openais_key_goes_unasked_only_where_the_environment_points(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    settings = LLMSettings(api_base=OTHER, primary_model="a")
    assert "`api_key: ${OPENAI_API_KEY}`" in settings.how_to_enable
    monkeypatch.setenv("OPENAI_BASE_URL", f"{OTHER}/elsewhere")
    assert settings.usable and settings.route("a").key() == "openai"
    assert settings.overridden(OTHER.replace(".com", ".com:8443")).route("a").key() == ""


@pytest.mark.parametrize(
    "host",
    ["llm.example.com", "api.openai.com", "8.8.8.8", "134744072", "[::ffff:808:808]", "a。b"],
)
@pytest.mark.parametrize(
    "secret",
    [
        {},
        {"api_key": "k"},
        {"api_key": "", "default_headers": {"Authorization": "k"}},
        {"api_key": "", "default_query": {"key": "k"}},
    ],
)
def test_no_key_goes_in_the_clear_to_a_public_host(monkeypatch, host, secret):
    monkeypatch.setenv("OPENAI_API_KEY", "openai")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}/v1")
    assert "plain HTTP" in LLMSettings(primary_model="a", **secret).how_to_enable
    assert LLMSettings(primary_model="a", api_key="", default_headers={"X-Team": "blue"}).usable


def test_headers_and_the_query_stay_with_their_endpoint():
    models = [{"name": "a", "default_query": {"v": 2}}, {"name": "b", "api_base": LOCAL}]
    settings = LLMSettings(api_base=f"{OTHER}?k=1", default_headers={"H": "h"}, models=models)

    def fields(route):
        return route.default_headers | route.default_query

    assert fields(settings.route("a")) == {"H": "h", "k": "1", "v": "2"}
    assert fields(settings.route("b")) == {}
    assert fields(settings.overridden(f"{OPENAI}?new=3").route("a")) == {"new": "3"}


def test_usable(monkeypatch):
    settings = LLMSettings(**SHIPPED)
    assert "primary_model" in LLMSettings(api_base=LOCAL).how_to_enable
    assert not settings.usable
    assert "GEMINI_API_KEY" in settings.how_to_enable
    assert "GEMINI_API_KEY" in settings.key_variables
    for host in ("localhost", "[::1]", "192.168.1.9", "gpu-box", "host.docker.internal"):
        assert settings.overridden(f"http://{host}:8000/v1").usable
    assert "API_KEY_LLM_EXAMPLE_COM" in settings.overridden(OTHER).how_to_enable
    monkeypatch.setenv("GEMINI_API_KEY", "k")
    assert settings.usable


def test_a_stored_copy_holds_no_key_and_borrows_none(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret0")
    models = [{"name": "a"}, {"name": "b", "api_key": "secret2"}, {"name": "c", "api_key": "${C}"}]
    headers = {"X-Team": "blue", "api-key": "secret3", "X-Odd": "Bearer secret4-is-long"}
    settings = LLMSettings(
        api_base=f"{OTHER}?sig=secret5", api_key="secret1", models=models, default_headers=headers
    )
    stored = settings.storable().model_dump_json()
    assert "secret" not in stored + repr(settings)
    assert "${C}" in stored and "blue" in stored and "${API_KEY_LLM_EXAMPLE_COM_SIG}" in stored
    assert "secret4-is-long" in settings.secrets
    restored = LLMSettings.model_validate_json(stored)
    assert restored.route("a").key() == ""
    assert hash(restored) == hash(settings.storable())


def test_weights_and_flags():
    settings = LLMSettings(**SHIPPED)
    listed = LLMSettings(
        temperature=1,
        models=[{"name": "x", "weight": 0}, {"name": "a", "temperature": 0}, {"name": "b"}],
    )
    assert picks(settings) == "aaaaaaaabb"
    assert picks(listed) == "aaaaabbbbb"
    assert (listed.route("a").temperature, listed.route("b").temperature) == (0, 1)
    for each in (settings, listed):
        assert picks(each.overridden(primary_model="p")) == "p" * 10
        assert picks(each.overridden(secondary_model="s")) == "aaaaaaaass"
        assert picks(each.overridden(None, "p", "s")) == "ppppppppss"


@pytest.mark.parametrize(
    "config",
    [
        {"api_base": "localhost:8000"},
        {"api_base": "https://me:secret@example.com"},
        {"requests_per_minute": 0},
        {"concurrency": 0},
        {"command": []},
        {"command": ["agent", "--api-key", "sk-secret-0123456789"]},
        {"default_headers": {"Two words": "secret"}},
        {"extra_body": {"stream": True}},
        {"primary_model": "a", "primary_model_weight": 0},
        {"models": [{"name": "a"}, {"name": "a", "top_p": 0.5}]},
    ],
)
def test_wrong_values(config):
    with pytest.raises(ValidationError) as caught:
        LLMSettings(**config)
    assert "secret" not in str(caught.value)


def test_a_wrong_flag_is_named():
    with pytest.raises(UsageError, match="--api-base"):
        LLMSettings().overridden("127.0.0.1:8000")


def test_importing_does_not_import_openai():
    code = "import sys, openevolve_lite.llm; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
