"""The `openai` library's connection to one endpoint, set up to send only what is meant for it."""

from typing import TYPE_CHECKING

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import hosts

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# The library refuses an empty key, and local servers need none.
DUMMY_KEY = "no-key"
# The last is a note that the library leaves for itself, and reads back from the request.
_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "x-stainless-raw-response",
}


def connect(url: str, key: str) -> "AsyncOpenAI":
    # Both take long to import, and most commands call no model.
    import httpx2
    import openai

    key = key or DUMMY_KEY

    async def keep_plain_headers(request: httpx2.Request) -> None:
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        request.headers.update({"Authorization": f"Bearer {key}", "User-Agent": "openevolve-lite"})

    # The library adds OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID to every request.
    # They belong to the endpoint that its other variables name, and may hold that endpoint's key.
    hooks = [] if hosts.is_default(url) else [keep_plain_headers]
    try:
        http = openai.DefaultAsyncHttpxClient(
            # A proxy from the environment cannot reach this machine's own servers.
            trust_env=not hosts.is_private(url),
            follow_redirects=False,
            event_hooks={"request": hooks},
        )
    except ImportError as error:
        raise UsageError(
            "The environment names a SOCKS proxy (ALL_PROXY or HTTPS_PROXY), which needs one more "
            "package. Run `pip install socksio`, or unset that variable."
        ) from error
    except (ValueError, httpx2.InvalidURL) as error:
        raise UsageError(
            "ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is not a proxy's URL. It must start with "
            "http://, https://, socks5:// or socks5h://."
        ) from error
    return openai.AsyncOpenAI(
        base_url=url, api_key=key, max_retries=0, timeout=None, http_client=http
    )
