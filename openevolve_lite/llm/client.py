"""Chat completions behind one concurrency limit, one throttle and one retry loop."""

import asyncio
import dataclasses
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, Self

from asyncio_throttle.throttler import Throttler

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm.connections import connect
from openevolve_lite.llm.failures import Failure, parse_json, read_failure
from openevolve_lite.llm.reply import Reply, is_completion, read_completion, storable_text
from openevolve_lite.llm.settings import LLMSettings, Route
from openevolve_lite.llm.slots import Slots
from openevolve_lite.llm.tokens import estimate_tokens, seems_cut

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_RESPONSE_BYTES = 8 << 20
MAX_BACKOFF_SECONDS = 60
# Shorter keys are placeholders such as "ollama", and scrubbing those would mangle replies.
_SHORTEST_SECRET = 8


class Client:
    """`notify` hears of waits, refused parameters and spent quotas, each message once."""

    def __init__(
        self, settings: LLMSettings, notify: Callable[[str], None] = lambda message: None
    ) -> None:
        self._settings = settings
        self._notify = notify
        self._told: set[str] = set()
        self._slots = Slots(settings.concurrency)
        self._throttle: Throttler | None = None
        if rate := settings.requests_per_minute:
            starts = max(1, math.floor(rate))
            self._throttle = Throttler(starts, period=60 * starts / rate, retry_interval=0.05)
        self._stack = AsyncExitStack()
        self._connections: dict[tuple[str, str], AsyncOpenAI] = {}
        self._answered_urls: set[str] = set()
        # These four are by model.
        self._replies: Counter[str] = Counter()
        self._refused: dict[str, set[str]] = defaultdict(set)
        self._paused_until: dict[str, float] = defaultdict(float)
        self._spent: dict[str, Failure] = {}
        self._outage: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def complete(
        self,
        model: str,
        system: str,
        user: str,
        *,
        temperature: float | None = None,
        substitute: bool = True,
    ) -> Reply:
        """One reply. After an outage, this and every later call raise WorkError.

        With `substitute`, the settings' other models stand in once this one's quota is spent.
        """
        messages = [
            {"role": role, "content": storable_text(text)}
            for role, text in (("system", system), ("user", user))
            if text
        ]
        names = list(dict.fromkeys([model, *(self._settings.shares if substitute else ())]))
        while left := [name for name in names if name not in self._spent]:
            if left[0] != model:
                spent = ", ".join(name for name in names if name in self._spent)
                self._tell(f"Today's quota for {spent} is used up. Going on with {left[0]}.")
            route = self._settings.route(left[0])
            if temperature is not None:
                route = route.model_copy(update={"temperature": temperature})
            if route.lacks_key:
                raise WorkError(f"{route.how_to_give_key}.")
            async with self._slots.taken() as at_once:
                reply = await self._retrying(route, messages, at_once)
            if reply:
                self._replies[route.name] += 1
                return self._counted(reply, system + user)
        raise self._stop(self._settings.route(names[-1]), self._spent[names[-1]], 1)

    async def _retrying(
        self, route: Route, messages: list[dict[str, str]], at_once: int
    ) -> Reply | None:
        """None if the call must be made anew: to another model, or with fewer beside it."""
        retries, replies = 0, self._replies[route.name]
        while True:
            await self._wait_for_turn(route.name)
            if route.name in self._spent:
                return None
            parameters = self._parameters(route)
            result = await self._attempt(route, messages, parameters)
            if isinstance(result, Reply):
                return result
            if result.filtered:
                return Reply(route.name, route.name, None, "content_filter", result.message)
            if result.cut_off:
                return Reply(route.name, route.name, None, "length", None, 0, route.max_tokens)
            if result.quota_spent:
                self._spent[route.name] = result
                return None
            if result.crowded and at_once > 1:
                self._slots.lower(at_once // 2)
                self._tell(
                    f"{route.name} ran out of context with {at_once} calls at once. "
                    f"Going on with {at_once // 2} (llm.concurrency)."
                )
                return None
            if name := result.refused_parameter(parameters):
                self._refused[route.name].add(name)
                if name != "max_tokens":
                    self._tell(f"{route.name} refuses {name}, so its own default applies.")
                continue
            if result.status == 429 and replies != self._replies[route.name]:
                # Other calls got through, so this one only lost its turn under a rate limit.
                retries, replies = 0, self._replies[route.name]
            await self._back_off(route, result, retries)
            retries += 1

    async def _back_off(self, route: Route, failure: Failure, retries: int) -> None:
        # An endpoint that has never answered is far more likely mistyped than restarting.
        allowed = route.retries if route.api_base in self._answered_urls else min(route.retries, 1)
        if not failure.passing or retries >= allowed:
            raise self._stop(route, failure, retries + 1)
        self._tell(
            f"{route.name} will be asked again after: {str(failure)[:200]}"
            + f". Such a call may be billed, and no budget counts it. {failure.advice(route)}"
            * failure.timed_out
        )
        backoff = min(route.retry_delay * 2 ** min(retries, 20), MAX_BACKOFF_SECONDS)
        wait = backoff if failure.wait is None else failure.wait
        if failure.status == 429:
            # The limit is the model's, so calls that have not met it yet wait too.
            until = max(self._paused_until[route.name], time.monotonic() + wait)
            self._paused_until[route.name] = until
        else:
            await asyncio.sleep(wait)

    def _stop(self, route: Route, failure: Failure, attempts: int) -> WorkError:
        tries = f" {attempts} times" if attempts > 1 else ""
        self._outage = self._outage or (
            f"{route.name} at {route.api_base} failed{tries}: {failure}\n{failure.advice(route)}"
        )
        return WorkError(self._outage)

    async def _wait_for_turn(self, model: str) -> None:
        while not self._outage and (left := self._paused_until[model] - time.monotonic()) > 0:
            await asyncio.sleep(left)
        if self._throttle and not self._outage:
            await self._throttle.acquire()  # type: ignore[no-untyped-call]
        if self._outage:
            raise WorkError(self._outage)

    def _parameters(self, route: Route) -> dict[str, Any]:
        refused = self._refused[route.name]
        wanted = {
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": route.max_tokens,
            **route.model_dump(include={"temperature", "top_p", "reasoning_effort"}),
        }
        return {k: v for k, v in wanted.items() if v is not None and k not in refused}

    async def _attempt(
        self, route: Route, messages: Any, parameters: dict[str, Any]
    ) -> Reply | Failure:
        import httpx2
        import openai

        create = self._connection(route).chat.completions.with_streaming_response.create
        request = {"model": route.name, "messages": messages, "extra_body": route.extra_body}
        body = bytearray()
        try:
            # The library's own timeout is per read, which a trickling server never reaches.
            async with asyncio.timeout(route.timeout), create(**request, **parameters) as response:
                self._answered_urls.add(route.api_base)
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        return Reply(route.name, route.name, finish_reason="length")
        except openai.APIStatusError as error:
            self._answered_urls.add(route.api_base)
            text = self._scrubbed(error.response.text)
            return read_failure(error.status_code, text, error.response.headers)
        except TimeoutError:
            return Failure(f"no reply within {route.timeout:g} s", timed_out=True)
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            cause = error.__cause__ or error
            return Failure(self._scrubbed(f"the connection failed: {str(cause) or error}"))
        text = self._scrubbed(body.decode(errors="replace"))
        if is_completion(completion := parse_json(text)):
            return read_completion(route.name, completion)
        return read_failure(response.status_code, text, response.headers)

    def _counted(self, reply: Reply, prompt: str) -> Reply:
        """The reply with our estimate for any count that the server left out."""
        if seems_cut(prompt, reply.prompt_tokens):
            self._tell(
                f"{reply.model} seems to read only part of each prompt. Raise the server's context "
                "(OLLAMA_CONTEXT_LENGTH for Ollama) or lower prompt.max_characters."
            )
        if reply.text and not (reply.prompt_tokens and reply.completion_tokens):
            self._tell(
                f"{reply.model} reports no token usage, so tokens and cost are estimated from the "
                "text. Thinking that the server does not show is not counted."
            )
        return dataclasses.replace(
            reply,
            prompt_tokens=reply.prompt_tokens or estimate_tokens(prompt),
            completion_tokens=reply.completion_tokens or estimate_tokens(reply.text or ""),
        )

    def _connection(self, route: Route) -> "AsyncOpenAI":
        key = route.key()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"The key holds characters that no key has. {route.how_to_give_key}.")
        if (route.api_base, key) not in self._connections:
            connection = self._connections[route.api_base, key] = connect(route.api_base, key)
            self._stack.push_async_callback(connection.close)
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
