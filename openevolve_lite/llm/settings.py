"""The `llm:` section of the config."""

import os
import re
from bisect import bisect_right
from itertools import accumulate
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, JsonValue, field_validator, model_validator

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import hosts
from openevolve_lite.llm.reply import Reply
from openevolve_lite.section import Section

_REFERENCE = re.compile(r"\$\{(\w+)\}")


class Price(Section):
    """Dollars per million tokens, as `{input: 0.1, output: 0.4}` or `[0.1, 0.4]`."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    # For input that is read from the provider's cache, or written to it. If absent, `input`.
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        if isinstance(value, list | tuple) and 2 <= len(value) <= len(cls.model_fields):
            return dict(zip(cls.model_fields, value, strict=False))
        return value

    def of(self, reply: Reply) -> float:
        read, written = reply.cached_tokens, reply.cache_write_tokens
        parts = (
            (reply.prompt_tokens - read - written, self.input),
            (read, self.input if self.cached_input is None else self.cached_input),
            (written, self.input if self.cache_write is None else self.cache_write),
            (reply.completion_tokens, self.output),
        )
        return sum(tokens * price for tokens, price in parts) / 1e6


class CallSettings(Section):
    """What may be set for all models, and again for one."""

    model_config = ConfigDict(hide_input_in_errors=True)

    api_base: str | None = None
    api_key: Annotated[str | None, Field(repr=False, coerce_numbers_to_str=True)] = None
    temperature: Annotated[float | None, Field(ge=0)] = None
    top_p: Annotated[float | None, Field(ge=0, le=1)] = None
    reasoning_effort: Annotated[str | None, Field(min_length=1)] = None
    extra_body: dict[str, JsonValue] | None = None
    max_tokens: Annotated[int | None, Field(ge=1)] = None
    timeout: Annotated[float | None, Field(gt=0)] = None
    retries: Annotated[int | None, Field(ge=0)] = None
    retry_delay: Annotated[float | None, Field(ge=0)] = None

    @field_validator("api_base")
    @classmethod
    def _is_url(cls, url: str | None) -> str | None:
        if url is None or not url.strip():
            return None
        hosts.origin(url.strip())
        return url.strip()

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_call_whole(cls, body: dict[str, Any] | None) -> dict[str, Any] | None:
        if taken := sorted({"model", "messages", "stream"}.intersection(body or ())):
            raise ValueError(f"cannot set {taken[0]}, which the client decides")
        return body


class ModelSettings(CallSettings):
    name: str = Field(min_length=1)
    weight: Annotated[float, Field(ge=0)] = 1


class Route(Section):
    """How one model is called, with every default filled in."""

    name: str
    api_base: str
    api_key: str = Field(repr=False)
    temperature: float | None = None
    top_p: float | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, JsonValue] | None = None
    max_tokens: int = 4096
    timeout: float = 120
    retries: int = 5
    retry_delay: float = 2

    def key(self) -> str:
        """The key itself, or nothing if a variable that it names is not set."""
        if not all(os.environ.get(name) for name in _REFERENCE.findall(self.api_key)):
            return ""
        return _REFERENCE.sub(lambda found: os.environ[found[1]], self.api_key).strip()

    @property
    def lacks_key(self) -> bool:
        return bool(self.api_key) and not self.key() and not hosts.is_private(self.api_base)

    @property
    def how_to_give_key(self) -> str:
        variables = " and ".join(_REFERENCE.findall(self.api_key))
        where = f"the environment variable {variables}" if variables else "llm.api_key"
        return f"Set {where} to your key for {self.api_base}"


class LLMSettings(CallSettings):
    primary_model: str | None = None
    primary_model_weight: Annotated[float, Field(ge=0)] = 0.8
    secondary_model: str | None = None
    secondary_model_weight: Annotated[float, Field(ge=0)] = 0.2
    models: tuple[ModelSettings, ...] = ()
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 4
    requests_per_minute: Annotated[float | None, Field(gt=0)] = None
    prices: dict[str, Price] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        return value

    @model_validator(mode="after")
    def _models_are_distinct(self) -> Self:
        if self._named and not self._ensemble:
            raise ValueError("give at least one model a weight above 0")
        seen: dict[str, object] = {}
        for model in self.models:
            overrides = model.model_dump(exclude={"weight"})
            if seen.setdefault(model.name, overrides) != overrides:
                raise ValueError(f"models lists {model.name} twice with different settings")
        return self

    def __hash__(self) -> int:
        return hash((self.api_base, *(model.name for model in self._named)))

    @property
    def _named(self) -> tuple[ModelSettings, ...]:
        pair = (
            (self.primary_model, self.primary_model_weight),
            (self.secondary_model, self.secondary_model_weight),
        )
        return (*(ModelSettings(name=n, weight=w) for n, w in pair if n), *self.models)

    @property
    def _ensemble(self) -> tuple[ModelSettings, ...]:
        return tuple(model for model in self._named if model.weight)

    @property
    def _home(self) -> str:
        """The endpoint that the section's own key is for."""
        own = {model.api_base for model in self._named}
        return self.api_base or (own.pop() if len(own) == 1 else None) or hosts.default_url()

    def _model(self, name: str) -> ModelSettings:
        return next((each for each in self.models if each.name == name), ModelSettings(name=name))

    def route(self, model: str) -> Route:
        own = self._model(model)
        url = own.api_base or self.api_base or hosts.default_url()
        try:
            at_home = hosts.origin(url) == hosts.origin(self._home)
        except ValueError as error:
            raise UsageError(f"OPENAI_BASE_URL or OPENAI_API_BASE {error}.") from error
        variable = hosts.key_variable(url)
        if own.api_key is not None:
            key = own.api_key
        elif at_home and self.api_key is not None:
            key = self.api_key
        elif at_home and not os.environ.get(variable) and os.environ.get("OPENAI_API_KEY"):
            key = "${OPENAI_API_KEY}"
        else:
            key = f"${{{variable}}}"
        shared = self.model_dump(include=set(CallSettings.model_fields), exclude_none=True)
        extra = (self.extra_body or {}) | (own.extra_body or {})
        decided = {"api_base": url, "api_key": key, "extra_body": extra or None}
        return Route.model_validate(shared | own.model_dump(exclude_none=True) | decided)

    @property
    def usable(self) -> bool:
        return not self.how_to_enable

    @property
    def how_to_enable(self) -> str:
        """What stands between these settings and a call; empty if nothing does."""
        if not self._ensemble:
            return "To use an LLM, name one in llm.primary_model or with --primary-model."
        for model in self._ensemble:
            if (route := self.route(model.name)).lacks_key:
                return (
                    f"{route.how_to_give_key} to use {route.name}, "
                    "or point --api-base at a local server."
                )
        return ""

    @property
    def key_variables(self) -> frozenset[str]:
        keys = [self.api_key or "", *(self.route(model.name).api_key for model in self._named)]
        return frozenset(["OPENAI_API_KEY", *_REFERENCE.findall(" ".join(keys))])

    @property
    def shares(self) -> dict[str, float]:
        """By model, its share of the calls, the largest first."""
        shares: dict[str, float] = {}
        total = sum(model.weight for model in self._ensemble)
        for model in self._ensemble:
            shares[model.name] = shares.get(model.name, 0) + model.weight / total
        return dict(sorted(shares.items(), key=lambda each: -each[1]))

    def pick(self, draw: float) -> str:
        """The model that a uniform draw from [0, 1) selects."""
        models = self._ensemble
        if not models:
            raise UsageError(self.how_to_enable)
        bounds = list(accumulate(model.weight for model in models))
        return models[bisect_right(bounds, draw * bounds[-1], hi=len(models) - 1)].name

    def cost(self, model: str, prompt_tokens: int, completion_tokens: int) -> float | None:
        if (price := self.prices.get(model)) is None:
            return None
        return (prompt_tokens * price.input + completion_tokens * price.output) / 1e6

    def cost_of(self, reply: Reply) -> float | None:
        """In dollars; None if its model has no price."""
        price = self.prices.get(reply.model)
        return price.of(reply) if price else None

    def storable(self) -> Self:
        """A copy in which each literal key gives way to its endpoint's own variable."""

        def without_literal(key: str | None, url: str) -> dict[str, str]:
            if not key or _REFERENCE.fullmatch(key):
                return {}
            return {"api_key": f"${{{hosts.key_variable(url)}}}"}

        models = tuple(
            model.model_copy(update=without_literal(model.api_key, self.route(model.name).api_base))
            for model in self.models
        )
        return self.model_copy(
            update={"models": models, **without_literal(self.api_key, self._home)}
        )

    def overridden(
        self,
        api_base: str | None = None,
        primary_model: str | None = None,
        secondary_model: str | None = None,
    ) -> Self:
        """Apply the command line. A primary model alone replaces all the config's models."""
        settings = self
        if primary_model or secondary_model:
            first = primary_model or (self._ensemble[0].name if self._ensemble else None)
            pair = ((first, self.primary_model_weight), (secondary_model, self._second_weight))
            models = tuple(
                self._model(name).model_copy(update={"weight": weight or 1})
                for name, weight in pair
                if name
            )
            update = {"primary_model": None, "secondary_model": None, "api_base": self._home}
            settings = self.model_copy(update={**update, "models": models})
        return settings._moved_to(api_base.strip()) if api_base else settings

    @property
    def _second_weight(self) -> float:
        return self.secondary_model_weight or self.primary_model_weight / 4

    def _moved_to(self, url: str) -> Self:
        try:
            target = hosts.origin(url)
        except ValueError as error:
            raise UsageError(f"--api-base {error}.") from error

        def key_if_meant(key: str | None, old_url: str, otherwise: str | None) -> str | None:
            return key if hosts.origin(old_url) == target else otherwise

        models = []
        for model in self.models:
            key = key_if_meant(model.api_key, self.route(model.name).api_base, None)
            models.append(model.model_copy(update={"api_base": None, "api_key": key}))
        key = key_if_meant(self.api_key, self._home, f"${{{hosts.key_variable(url)}}}")
        return self.model_copy(update={"api_base": url, "api_key": key, "models": tuple(models)})
