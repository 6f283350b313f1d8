"""What an endpoint's URL says about the key that it takes."""

import ipaddress
import os
import re
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"
_KEY_VARIABLES = {
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
}
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def default_url() -> str:
    return os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or OPENAI_URL


def is_default(url: str) -> bool:
    """Whether the `openai` library's environment variables are meant for this endpoint."""
    try:
        return origin(url) == origin(default_url())
    except ValueError:
        return False


def origin(url: str) -> tuple[str, str, int]:
    """Scheme, host and port. A key belongs to one origin."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", url):
        raise ValueError("must be a URL such as http://127.0.0.1:8000/v1")
    if parts.username or parts.password or parts.query:
        raise ValueError("must hold no password or query; put the key in api_key")
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def key_variable(url: str) -> str:
    """The environment variable that is meant for this host alone."""
    host = urlsplit(url).hostname or ""
    return _KEY_VARIABLES.get(host) or "API_KEY_" + re.sub("[^A-Z0-9]", "_", host.upper())


def is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
