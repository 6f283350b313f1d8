"""Calls to models, behind one limit on concurrency, one throttle and one retry loop."""

import dataclasses
import functools
import math
from asyncio import sleep
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from asyncio_throttle.throttler import Throttler

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.llm import command, endpoint, keys
from openevolve_lite.llm.failures import Failure, excuse_in
from openevolve_lite.llm.reply import Reply, storable_text
from openevolve_lite.llm.route import Route
from openevolve_lite.llm.settings import LLMSettings
from openevolve_lite.llm.slots import Slots
from openevolve_lite.llm.tokens import estimate_tokens, seems_cut

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_BACKOFF_SECONDS = 60
# While another model can take its calls, a busy one gets so many retries, and then rests so long.
_BRIEF_RETRIES, _REST_SECONDS = 2, 300
_PADDING_WORDS = 200


@dataclasses.dataclass
class _Model:
    """What has been learnt about one model."""

    replies: int = 0
    # Whether its server has ever answered, even with an error.
    reached: bool = False
    refused_parameters: set[str] = dataclasses.field(default_factory=set)
    # Under a rate limit its calls wait. While it rests they go to other models.
    paused_until: float = 0
    resting_until: float = 0
    # Why it takes no more calls.
    gone: Failure | None = None
    # The characters of the longest prompt that it is known to have read whole.
    reads_whole: int = 0
    connection: "AsyncOpenAI | None" = None

    @property
    def is_ready(self) -> bool:
        return not self.gone and self.resting_until <= monotonic()


class Client:
    """`notify` hears of waits, refused parameters and changes of model, each message once."""

    def __init__(
        self, settings: LLMSettings, notify: Callable[[str], None] = lambda message: None
    ) -> None:
        self._settings = settings
        self._tell = functools.cache(notify)
        self._scrub = functools.partial(keys.scrubbed, secrets=settings.secrets)
        self._slots = Slots(settings.concurrency)
        self._throttle: Throttler | None = None
        if rate := settings.requests_per_minute:
            starts = max(1, math.floor(rate))
            self._throttle = Throttler(starts, period=60 * starts / rate, retry_interval=0.05)
        self._models: dict[str, _Model] = defaultdict(_Model)
        self._outage: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for model in self._models.values():
            if model.connection:
                await model.connection.close()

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

        With `substitute`, the settings' other models stand in while this one is out.
        """
        system, user = storable_text(system), storable_text(user)
        names = dict.fromkeys([model, *(self._settings.shares if substitute else ())])
        changes = {} if temperature is None else {"temperature": temperature}
        routes = [self._settings.route(name).model_copy(update=changes) for name in names]
        while True:
            async with self._slots.taken() as at_once:
                if reply := await self._from_any(routes, system, user, at_once):
                    return self._counted(reply, system + user)

    async def _from_any(
        self, routes: Sequence[Route], system: str, user: str, at_once: int
    ) -> Reply | None:
        """The reply of the first model that gives one. None if the call must be made anew."""
        failed: dict[str, Failure] = {}
        while left := [each for each in routes if each.name not in failed]:
            ready = [each for each in left if self._models[each.name].is_ready]
            route, has_stand_in = (ready or left)[0], len(ready) > 1
            result = await self._retrying(route, system, user, at_once, has_stand_in)
            if not isinstance(result, Failure):
                return result
            self._set_aside(route, result, [each for each in left if each is not route])
            # One that had only brief retries gets another turn if the others fail too.
            if not has_stand_in:
                failed[route.name] = result
        raise self._stop(*(failed[each.name].report(each) for each in routes))

    async def _retrying(
        self, route: Route, system: str, user: str, at_once: int, has_stand_in: bool
    ) -> Reply | Failure | None:
        """A Failure is this model's alone. None means that the call must be made anew."""
        model = self._models[route.name]
        retries, replies = 0, model.replies
        while True:
            await self._wait_for_turn(model)
            if model.gone:
                return model.gone
            parameters = self._parameters(route)
            result = await self._attempt(route, system, user, parameters)
            if isinstance(result, Reply):
                model.replies += 1
                await self._check_read_whole(route, system, user, result.prompt_tokens)
                return result
            if result.filtered:
                return Reply(route.name, route.name, None, "content_filter", result.message)
            if result.cut_off:
                return Reply(route.name, route.name, None, "length", None, 0, route.max_tokens)
            if result.crowded and at_once > 1:
                self._slots.lower(at_once // 2)
                self._tell(
                    f"{route.name} ran out of context with {at_once} calls at once. "
                    f"Going on with {at_once // 2} (llm.concurrency)."
                )
                return None
            if name := result.refused_parameter(parameters):
                model.refused_parameters.add(name)
                if name != "max_tokens":
                    self._tell(f"{route.name} refuses {name}, so its own default applies.")
                continue
            if result.status == 429 and replies != model.replies:
                # Other calls got through, so this one only lost its turn under a rate limit.
                retries, replies = 0, model.replies
            # An endpoint that has never answered is far more likely mistyped than restarting.
            allowed = route.retries if model.reached else min(route.retries, 1)
            if has_stand_in and result.model_is_busy:
                allowed = min(allowed, _BRIEF_RETRIES)
            if result.passing and retries < allowed:
                await self._back_off(route, result, retries)
                retries += 1
            elif result.model_is_gone or result.model_is_busy:
                return result
            else:
                raise self._stop(result.report(route, retries + 1))

    async def _back_off(self, route: Route, failure: Failure, retries: int) -> None:
        notice = f"{route.name} will be asked again after: {str(failure)[:200]}"
        if failure.timed_out:
            notice += f". It may be billed, though no budget counts it. {failure.advice(route)}"
        self._tell(notice)
        wait = min(route.retry_delay * 2 ** min(retries, 20), MAX_BACKOFF_SECONDS)
        if failure.wait is not None:
            # Gemini rounds its delay down to whole seconds.
            wait = max(wait, failure.wait + 1)
        if failure.status == 429:
            # The limit is the model's, so calls that have not met it yet wait too.
            model = self._models[route.name]
            model.paused_until = max(model.paused_until, monotonic() + wait)
        else:
            await sleep(wait)

    def _set_aside(self, route: Route, failure: Failure, others: Sequence[Route]) -> None:
        if failure.model_is_gone:
            self._models[route.name].gone = failure
        else:
            self._models[route.name].resting_until = monotonic() + _REST_SECONDS
        if others := [each for each in others if not self._models[each.name].gone]:
            how = "is not served" if failure.model_is_gone else "is overloaded for now"
            why = f"{route.name} {how} ({str(failure)[:200]})"
            why = f"The quota for {route.name} is used up" if failure.quota_spent else why
            self._tell(f"{why}. Going on with {others[0].name}.")

    def _stop(self, *reports: str) -> WorkError:
        self._outage = self._outage or "\n".join(reports)
        return WorkError(self._outage)

    async def _wait_for_turn(self, model: _Model) -> None:
        while not self._outage and (left := model.paused_until - monotonic()) > 0:
            await sleep(left)
        if self._throttle and not self._outage:
            await self._throttle.acquire()  # type: ignore[no-untyped-call]
        if self._outage:
            raise WorkError(self._outage)

    def _parameters(self, route: Route) -> dict[str, Any]:
        refused = self._models[route.name].refused_parameters
        wanted = {
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": route.max_tokens,
            **route.model_dump(include={"temperature", "top_p", "reasoning_effort"}),
        }
        return {k: v for k, v in wanted.items() if v is not None and k not in refused}

    async def _attempt(
        self, route: Route, system: str, user: str, parameters: dict[str, Any]
    ) -> Reply | Failure:
        if route.obstacle:
            raise UsageError(route.obstacle)
        model = self._models[route.name]
        if route.command:
            result = await command.run(route, f"{system}\n\n{user}".lstrip(), self._scrub)
        else:
            model.connection = model.connection or endpoint.connect(route)
            turns = (("system", system), ("user", user))
            messages = [{"role": role, "content": text} for role, text in turns if text]
            request = {"messages": messages, **parameters}
            result = await endpoint.post(model.connection, route, request, self._scrub)
        model.reached |= bool(route.command or isinstance(result, Reply) or result.is_answer)
        # What a server counts as a model's output is no notice of its own.
        if isinstance(result, Reply) and not result.completion_tokens:
            return excuse_in(result.text or "") or result
        return result

    async def _check_read_whole(self, route: Route, system: str, user: str, counted: int) -> None:
        """Stop if the server silently cuts prompts, as Ollama does when its context is small.

        A low count is only a suspicion. The proof is that a longer prompt counts no more.
        """
        model, prompt = self._models[route.name], system + user
        if len(prompt) <= model.reads_whole or not seems_cut(prompt, counted):
            return
        await self._wait_for_turn(model)
        brief = self._parameters(route.model_copy(update={"max_tokens": 16}))
        probe = await self._attempt(route, system, "word " * _PADDING_WORDS + user, brief)
        if isinstance(probe, Reply) and 0 < probe.prompt_tokens < counted + _PADDING_WORDS / 2:
            needed = estimate_tokens(prompt)
            report = (
                f"{route} reads only {counted:,} tokens of a prompt of about {needed:,}.\nRaise "
                f"its context: for Ollama, start it with OLLAMA_CONTEXT_LENGTH="
                f"{1 << (2 * needed + route.max_tokens).bit_length()}. Or lower "
                "prompt.max_characters."
            )
            raise self._stop(report)
        model.reads_whole = len(prompt)

    def _counted(self, reply: Reply, prompt: str) -> Reply:
        """The reply with our estimate for any count that the server left out."""
        is_counted = reply.prompt_tokens and reply.completion_tokens
        if reply.text and not is_counted and not self._settings.route(reply.model).command:
            self._tell(
                f"{reply.model} reports no token usage, so tokens and cost are estimated from the "
                "text. Thinking that the server does not show is not counted."
            )
        return dataclasses.replace(
            reply,
            prompt_tokens=reply.prompt_tokens or estimate_tokens(prompt),
            completion_tokens=reply.completion_tokens or estimate_tokens(reply.text or ""),
        )
