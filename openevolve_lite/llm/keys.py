"""Who gets a key. The rule has three parts, and holds for secrets in headers and queries too.

1. What the config gives goes only to the origin for which it was written.
2. Unasked, an endpoint gets only a variable that is meant for it: its host's own, or the `openai`
   library's if it is the endpoint that those name.
3. Nothing secret goes over plain HTTP to a public host.

A secret is written as itself or as `${VARIABLE}`, and is stored only in the second form.
"""

import ipaddress
import os
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote_plus, urlsplit

OPENAI_URL = "https://api.openai.com/v1"
# The `openai` library reads these, and both may hold a key.
LIBRARY_VARIABLES = ("OPENAI_API_KEY", "OPENAI_CUSTOM_HEADERS")
# Shorter keys are placeholders such as "ollama", which any text may mention.
SHORTEST_SECRET = 8
_OWN_VARIABLES = {
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
}
# A name without a dot must begin with a letter, since 134744072 is a way to write 8.8.8.8.
_PRIVATE_NAME = re.compile(r"[a-z][a-z0-9_-]*|.*\.(localhost|local|internal|lan|home\.arpa)")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_ONLY_A_REFERENCE = re.compile(r"([A-Za-z]{1,10} )?\$\{\w+\}")
_SECRET_NAME = re.compile(r"key|token|secret|auth|pass|sig|cookie|credential|code", re.IGNORECASE)
_PUBLIC_NAME = re.compile(r".*(version|referer|title|agent|beta)", re.IGNORECASE)


def origin(url: str) -> tuple[str, str, int]:
    """Scheme, host and port. Raises ValueError for what is no endpoint's URL."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\s\\]", url):
        raise ValueError("must be a URL such as http://127.0.0.1:8000/v1")
    if "@" in parts.netloc:
        raise ValueError("must hold no password; put the key in api_key")
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def split_query(url: str) -> tuple[str, dict[str, str]]:
    """The URL that may be shown and stored, and its query, which may hold a secret."""
    base, _, query = url.strip().partition("#")[0].partition("?")
    return base, dict(parse_qsl(query, keep_blank_values=True))


def library_url() -> str:
    """The endpoint that the `openai` library's variables name. The second is the older name."""
    return os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE") or OPENAI_URL


def is_librarys(url: str) -> bool:
    try:
        return origin(url) == origin(library_url())
    except ValueError:
        return False


def own_variable(url: str, field: str = "") -> str:
    """The variable that is meant for this host alone: for its key, or for one header or query."""
    host = urlsplit(url).hostname or ""
    name = _OWN_VARIABLES.get(host, f"API_KEY_{host}") + (field and f"_{field}")
    return re.sub("[^A-Z0-9]", "_", name.upper())


def unasked_key(url: str) -> str:
    """The reference for an endpoint to which the config gives no key."""
    own = own_variable(url)
    is_lent = is_librarys(url) and not os.environ.get(own) and os.environ.get("OPENAI_API_KEY")
    return "${OPENAI_API_KEY}" if is_lent else f"${{{own}}}"


def is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return bool(_PRIVATE_NAME.fullmatch(host))
    return not (getattr(address, "ipv4_mapped", None) or address).is_global


def is_in_the_clear(url: str) -> bool:
    return urlsplit(url).scheme == "http" and not is_private(url)


def is_secret(name: str, value: str) -> bool:
    """Whether a header or a field of a query is kept like a key. In doubt it is."""
    looks_secret = _SECRET_NAME.search(name) or len(value) >= 16 or variables(value)
    return bool(value and looks_secret) and not _PUBLIC_NAME.fullmatch(name)


def variables(written: str) -> list[str]:
    return _REFERENCE.findall(written)


def unset(written: str) -> list[str]:
    return [name for name in variables(written) if not os.environ.get(name, "").strip()]


def expanded(written: str) -> str:
    """With the value of each variable that is set."""
    return _REFERENCE.sub(lambda found: os.environ.get(found[1], found[0]).strip(), written)


def storable(written: str, url: str, field: str = "") -> str:
    """A reference stays. A secret itself gives way to a reference to the host's own variable."""
    if not written or _ONLY_A_REFERENCE.fullmatch(written):
        return written
    return f"${{{own_variable(url, field)}}}"


def scrubbed(text: str, secrets: Iterable[str]) -> str:
    """Without the secrets, also as JSON and URLs escape them."""
    for secret in sorted(secrets, key=len, reverse=True):
        for form in (secret, secret.replace("/", "\\/"), quote_plus(secret, errors="replace")):
            text = text.replace(form, "[key]")
    return text
