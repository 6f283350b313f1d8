"""One attempt at a chat completion, on a connection that sends only what its host should get."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import keys
from openevolve_lite.llm.failures import Failure, parse_json, read_failure
from openevolve_lite.llm.reply import Reply, is_completion, read_completion
from openevolve_lite.llm.route import Route

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_RESPONSE_BYTES = 8 << 20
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


def connect(route: Route) -> "AsyncOpenAI":
    # Both take long to import, and most commands call no model.
    import httpx2
    import openai

    url, key = route.api_base, route.key() or DUMMY_KEY
    # The library adds OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID to every request.
    gets_librarys_headers = keys.is_librarys(url) and not keys.is_in_the_clear(url)

    async def set_headers(request: httpx2.Request) -> None:
        if not gets_librarys_headers:
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]
            request.headers.update(
                {"Authorization": f"Bearer {key}", "User-Agent": "openevolve-lite"}
            )
        for name, value in route.default_headers.items():
            request.headers[name] = keys.expanded(value).strip()

    try:
        http = openai.DefaultAsyncHttpxClient(
            # A proxy from the environment cannot reach private servers, and could read their keys.
            trust_env=not keys.is_private(url),
            follow_redirects=False,
            event_hooks={"request": [set_headers]},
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
        base_url=url,
        api_key=key,
        default_query={name: keys.expanded(value) for name, value in route.default_query.items()},
        max_retries=0,
        timeout=None,
        http_client=http,
    )


async def post(
    connection: "AsyncOpenAI", route: Route, request: dict[str, Any], scrub: Callable[[str], str]
) -> Reply | Failure:
    """`request` has the messages and the parameters. All that comes back is scrubbed."""
    import httpx2
    import openai

    # Some gateways stream unless they are told not to.
    request = request | {"model": route.name, "stream": False, "extra_body": route.extra_body}
    create, body = connection.chat.completions.with_streaming_response.create, bytearray()
    try:
        # The library's own timeout is per read, which a trickling server never reaches.
        async with asyncio.timeout(route.timeout), create(**request) as response:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    return Reply(route.name, route.name, finish_reason="length")
    except openai.APIStatusError as error:
        return read_failure(error.status_code, scrub(error.response.text), error.response.headers)
    except TimeoutError:
        return Failure(f"no reply within {route.timeout:g} s", timed_out=True)
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = error.__cause__ or error
        return Failure(scrub(f"the connection failed: {str(cause) or error}"))
    text = scrub(body.decode(errors="replace"))
    if is_completion(completion := parse_json(text)):
        return read_completion(route.name, completion)
    return read_failure(response.status_code, text, response.headers)
