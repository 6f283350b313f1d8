"""Chat completions behind one concurrency limit, one throttle and one retry loop."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, Self

from asyncio_throttle.throttler import Throttler

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm import hosts
from openevolve_lite.llm.failures import Failure, parse_json, read_failure
from openevolve_lite.llm.reply import Reply, member, read_completion, storable_text
from openevolve_lite.llm.settings import LLMSettings, Route

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_RESPONSE_BYTES = 8 << 20
MAX_BACKOFF_SECONDS = 60
MAX_WAIT_SECONDS = 300
DUMMY_KEY = "no-key"
# Shorter keys are placeholders such as "ollama", and scrubbing those would mangle replies.
_SHORTEST_SECRET = 8


class Client:
    """`notify` hears of waits and of refused parameters, each message once."""

    def __init__(
        self, settings: LLMSettings, notify: Callable[[str], None] = lambda message: None
    ) -> None:
        self._settings = settings
        self._notify = notify
        self._told: set[str] = set()
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._throttle: Throttler | None = None
        if rate := settings.requests_per_minute:
            starts = max(1, math.floor(rate))
            self._throttle = Throttler(starts, period=60 * starts / rate, retry_interval=0.05)
        self._stack = AsyncExitStack()
        self._connections: dict[tuple[str, str], AsyncOpenAI] = {}
        self._answered: set[str] = set()
        self._refused: dict[str, set[str]] = defaultdict(set)
        self._paused_until: dict[str, float] = defaultdict(float)
        self._outage: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def complete(
        self, model: str, system: str, user: str, *, temperature: float | None = None
    ) -> Reply:
        """One reply. After an outage, this and every later call raise WorkError."""
        route = self._settings.route(model)
        if temperature is not None:
            route = route.model_copy(update={"temperature": temperature})
        if route.lacks_key:
            raise WorkError(f"{route.how_to_give_key}.")
        messages = [
            {"role": role, "content": storable_text(text)}
            for role, text in (("system", system), ("user", user))
            if text
        ]
        async with self._slots:
            reply = await self._retrying(route, messages)
        # Text runs to about four characters a token; small counts are a stub's, not a context's.
        if 1000 <= reply.prompt_tokens < (len(system) + len(user)) / 6:
            self._tell(
                f"{model} seems to read only part of each prompt. Raise the server's context "
                "(OLLAMA_CONTEXT_LENGTH for Ollama) or lower prompt.max_characters."
            )
        return reply

    async def _retrying(self, route: Route, messages: list[dict[str, str]]) -> Reply:
        retries = 0
        while True:
            await self._wait_for_turn(route.name)
            parameters = self._parameters(route)
            result = await self._attempt(route, messages, parameters)
            if isinstance(result, Reply):
                return result
            if result.filtered:
                return Reply(route.name, route.name, None, "content_filter", result.message)
            if name := result.refused_parameter(parameters):
                self._refused[route.name].add(name)
                if name != "max_tokens":
                    self._tell(f"{route.name} refuses {name}, so its own default applies.")
                continue
            # An endpoint that has never answered is far more likely mistyped than restarting.
            allowed = route.retries if route.api_base in self._answered else min(route.retries, 1)
            backoff = min(route.retry_delay * 2 ** min(retries, 20), MAX_BACKOFF_SECONDS)
            wait = backoff if result.wait is None else result.wait
            if not result.passing or retries >= allowed or wait > MAX_WAIT_SECONDS:
                self._outage = self._outage or _outage(route, result, retries + 1)
                raise WorkError(self._outage)
            retries += 1
            self._tell(f"{route.name} will be asked again after: {_summary(result)[:200]}")
            if result.status == 429:
                # The limit is the model's, so calls that have not met it yet wait too.
                until = max(self._paused_until[route.name], time.monotonic() + wait)
                self._paused_until[route.name] = until
            else:
                await asyncio.sleep(wait)

    async def _wait_for_turn(self, model: str) -> None:
        while not self._outage and (left := self._paused_until[model] - time.monotonic()) > 0:
            await asyncio.sleep(left)
        if self._throttle and not self._outage:
            await self._throttle.acquire()  # type: ignore[no-untyped-call]
        if self._outage:
            raise WorkError(self._outage)

    def _parameters(self, route: Route) -> dict[str, Any]:
        refused = self._refused[route.name]
        cap = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        wanted = {cap: route.max_tokens, "temperature": route.temperature, "top_p": route.top_p}
        return {k: v for k, v in wanted.items() if v is not None and k not in refused}

    async def _attempt(
        self, route: Route, messages: Any, parameters: dict[str, Any]
    ) -> Reply | Failure:
        import httpx2
        import openai

        completions = self._connection(route).chat.completions.with_streaming_response
        body = bytearray()
        try:
            # The library's own timeout is per read, which a trickling server never reaches.
            async with (
                asyncio.timeout(route.timeout),
                completions.create(model=route.name, messages=messages, **parameters) as response,
            ):
                self._answered.add(route.api_base)
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        return Reply(route.name, route.name, finish_reason="length")
        except openai.APIStatusError as error:
            self._answered.add(route.api_base)
            text = self._scrubbed(error.response.text)
            return read_failure(error.status_code, text, error.response.headers)
        except TimeoutError:
            return Failure(f"no reply within {route.timeout:g} s (llm.timeout)")
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            return Failure(self._scrubbed(f"the connection failed: {str(cause) or error}"))
        text = self._scrubbed(body.decode(errors="replace"))
        completion = parse_json(text)
        choice = member(completion, "choices", 0)
        if not choice or member(choice, "error") or member(choice, "finish_reason") == "error":
            return read_failure(response.status_code, text, response.headers)
        return read_completion(route.name, completion)

    def _connection(self, route: Route) -> "AsyncOpenAI":
        import openai

        key = route.key()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"The key holds characters that no key has. {route.how_to_give_key}.")
        if (route.api_base, key) not in self._connections:
            connection = openai.AsyncOpenAI(
                base_url=route.api_base,
                api_key=key or DUMMY_KEY,
                max_retries=0,
                timeout=None,
                # A proxy from the environment cannot reach this machine's own servers.
                http_client=openai.DefaultAsyncHttpxClient(
                    trust_env=not hosts.is_private(route.api_base), follow_redirects=False
                ),
            )
            self._stack.push_async_callback(connection.close)
            self._connections[route.api_base, key] = connection
        return self._connections[route.api_base, key]

    def _scrubbed(self, text: str) -> str:
        for _, key in self._connections:
            if len(key) >= _SHORTEST_SECRET:
                text = text.replace(key, "[key]").replace(key.replace("/", "\\/"), "[key]")
        return text

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._notify(message)


def _summary(failure: Failure) -> str:
    return f"HTTP {failure.status}: {failure.message}" if failure.status else failure.message


def _outage(route: Route, failure: Failure, attempts: int) -> str:
    if failure.overflow:
        advice = "The prompt and reply do not fit: lower prompt.max_characters or llm.max_tokens."
    elif failure.status in (401, 403):
        advice = f"{route.how_to_give_key}."
    elif failure.status == 402 or (failure.status == 429 and not failure.passing):
        advice = "The account's credit or quota is used up."
    elif failure.status == 429:
        advice = "Try later, or set llm.requests_per_minute."
    elif failure.passing:
        advice = "Check llm.api_base, and that the server is running."
    else:
        advice = "Check the model's name, llm.api_base and the key."
    tries = f" {attempts} times" if attempts > 1 else ""
    return f"{route.name} at {route.api_base} failed{tries}: {_summary(failure)}\n{advice}"
