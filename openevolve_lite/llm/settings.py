"""The `llm:` section of the config."""

import os
import re
import shlex
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, JsonValue, field_validator, model_validator

from openevolve_lite.errors import UsageError
from openevolve_lite.llm import keys
from openevolve_lite.llm.reply import Reply
from openevolve_lite.llm.route import Route
from openevolve_lite.section import Section

# A coding agent starts slowly and thinks for long.
COMMAND_TIMEOUT = 600
_KEY_IN_COMMAND = re.compile(r"(?i)(api[-_]?key|token|secret|password|bearer)[= ][\w.-]{16,}")
_FIELDS = ("default_headers", "default_query")
# What belongs to one endpoint, and must not follow a model to another.
_CREDENTIALS = ("api_key", *_FIELDS)


def _as_written(value: Any) -> Any:
    """YAML reads `2024-10-21` as a date, `5` as a number and `true` as a truth value."""
    return value if isinstance(value, str | list | dict | None) else str(value).lower()


Word = Annotated[str, BeforeValidator(_as_written)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")]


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

    command: Annotated[tuple[Word, ...] | None, Field(min_length=1)] = None
    api_base: str | None = None
    api_key: Annotated[str | None, Field(repr=False, coerce_numbers_to_str=True)] = None
    default_headers: Annotated[dict[HeaderName, Word] | None, Field(repr=False)] = None
    default_query: Annotated[dict[str, Word] | None, Field(repr=False)] = None
    temperature: Annotated[float | None, Field(ge=0)] = None
    top_p: Annotated[float | None, Field(ge=0, le=1)] = None
    reasoning_effort: Annotated[str | None, Field(min_length=1)] = None
    extra_body: dict[str, JsonValue] | None = None
    max_tokens: Annotated[int | None, Field(ge=1)] = None
    timeout: Annotated[float | None, Field(gt=0)] = None
    retries: Annotated[int | None, Field(ge=0)] = None
    retry_delay: Annotated[float | None, Field(ge=0)] = None

    @model_validator(mode="before")
    @classmethod
    def _tidied(cls, values: Any) -> Any:
        """Null means the default, and a query in `api_base` joins `default_query`."""
        if not isinstance(values, dict):
            return values
        if isinstance(values.get("api_base"), str):
            url, query = keys.split_query(values["api_base"])
            given = values.get("default_query") or {}
            query = query | given if isinstance(given, dict) else given
            values = values | {"api_base": url or None, "default_query": query or None}
        if isinstance(values.get("command"), str):
            values = values | {"command": shlex.split(values["command"])}
        return {key: value for key, value in values.items() if value is not None}

    @field_validator("api_base")
    @classmethod
    def _is_url(cls, url: str) -> str:
        keys.origin(url)
        return url

    @field_validator("command")
    @classmethod
    def _holds_no_key(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        if not words[0]:
            raise ValueError("must begin with a program's name")
        if _KEY_IN_COMMAND.search(" ".join(words)):
            raise ValueError("is shown and stored, so write ${VARIABLE} in place of its key")
        return words

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_call_whole(cls, body: dict[str, Any]) -> dict[str, Any]:
        if "model" in body or "messages" in body or body.get("stream", False) is not False:
            raise ValueError("cannot set model, messages or stream, which the client decides")
        return body

    def _without_secrets(self, url: str) -> Self:
        update: dict[str, object] = {"api_key": self.api_key and keys.storable(self.api_key, url)}
        for field in _FIELDS:
            update[field] = getattr(self, field) and {
                name: keys.storable(value, url, name) if keys.is_secret(name, value) else value
                for name, value in getattr(self, field).items()
            }
        return self.model_copy(update=update)

    def _with_files_in(self, folder: Path) -> Self:
        def located(word: str) -> str:
            path = folder / os.path.expanduser(word)  # noqa: PTH111 - pathlib fails on `~unknown`
            is_file = re.search("[./]", word) and os.path.isfile(path)  # noqa: PTH113 - any length
            return str(path) if is_file else word

        command = self.command and tuple(map(located, self.command))
        return self.model_copy(update={"command": command})


class ModelSettings(CallSettings):
    name: str = Field(min_length=1)
    weight: Annotated[float, Field(ge=0)] = 1


class LLMSettings(CallSettings):
    primary_model: str | None = None
    primary_model_weight: Annotated[float, Field(ge=0)] = 0.8
    secondary_model: str | None = None
    secondary_model_weight: Annotated[float, Field(ge=0)] = 0.2
    models: tuple[ModelSettings, ...] = ()
    concurrency: Annotated[int, Field(ge=1, le=1000)] = 4
    requests_per_minute: Annotated[float | None, Field(gt=0)] = None
    prices: dict[str, Price] = Field(default_factory=dict)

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

    # The models

    @property
    def _named(self) -> tuple[ModelSettings, ...]:
        pair = [
            ModelSettings(name=name, weight=weight)
            for name, weight in (
                (self.primary_model, self.primary_model_weight),
                (self.secondary_model, self.secondary_model_weight),
            )
            # A command that takes an endpoint's place must not answer under its models' names.
            if name and not (self.command and self.api_base)
        ]
        if self.command and not (pair or self.models):
            return (ModelSettings(name=Path(self.command[0]).name or "command"),)
        return (*pair, *self.models)

    @property
    def _ensemble(self) -> tuple[ModelSettings, ...]:
        return tuple(model for model in self._named if model.weight)

    def _model(self, name: str) -> ModelSettings:
        return next((each for each in self.models if each.name == name), ModelSettings(name=name))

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

    def cost_of(self, reply: Reply) -> float | None:
        """In dollars; None if its model has no price."""
        price = self.prices.get(reply.model)
        return price.of(reply) if price else None

    # How they are reached

    @property
    def _usual_url(self) -> str:
        """The endpoint of a model that names none."""
        url = self.api_base or keys.split_query(keys.library_url())[0]
        try:
            keys.origin(url)
        except ValueError as error:
            raise UsageError(f"OPENAI_BASE_URL or OPENAI_API_BASE {error}.") from error
        return url

    @property
    def _home(self) -> str:
        """The endpoint for which the section's own key, headers and query were written."""
        own = {model.api_base for model in self._named if not model.command}
        return self.api_base or (own.pop() if len(own) == 1 else None) or self._usual_url

    def route(self, model: str) -> Route:
        own = self._model(model)
        shared = self.model_dump(include=set(CallSettings.model_fields), exclude_none=True)
        given = own.model_dump(exclude_none=True)
        if command := own.command or (None if own.api_base else self.command):
            values: dict[str, Any] = {"timeout": COMMAND_TIMEOUT} | shared | given
            limits = {key: values[key] for key in values.keys() - {"api_base", *_CREDENTIALS}}
            return Route.model_validate(limits | {"command": command})
        url = own.api_base or self._usual_url
        if keys.origin(url) != keys.origin(self._home):
            shared = {key: value for key, value in shared.items() if key not in _CREDENTIALS}
        values = {"api_key": keys.unasked_key(url)} | shared | given
        for field in ("extra_body", *_FIELDS):
            values[field] = shared.get(field, {}) | given.get(field, {})
        if keys.is_librarys(url):
            query = keys.split_query(keys.library_url())[1]
            values["default_query"] = query | values["default_query"]
        return Route.model_validate(values | {"api_base": url, "command": ()})

    @property
    def usable(self) -> bool:
        return not self.how_to_enable

    @property
    def how_to_enable(self) -> str:
        """What stands between these settings and a call; empty if nothing does."""
        if not self._ensemble:
            return "To use an LLM, name one in llm.primary_model, or set llm.command."
        return next(filter(None, (self.route(name).obstacle for name in self.shares)), "")

    # Their secrets

    @property
    def _written_secrets(self) -> list[str]:
        written = [f"${{{name}}}" for name in keys.LIBRARY_VARIABLES]
        routes = [self.route(model.name) for model in self._named]
        places: list[CallSettings | Route] = [self, *self.models, *routes]
        for each in places:
            fields = [item for field in _FIELDS for item in (getattr(each, field) or {}).items()]
            written += [each.api_key or "", *(v for name, v in fields if keys.is_secret(name, v))]
        return written

    @property
    def key_variables(self) -> frozenset[str]:
        """The environment variables that hold a secret of these models."""
        return frozenset(keys.variables(" ".join(self._written_secrets)))

    @property
    def secrets(self) -> frozenset[str]:
        """The texts that must reach no candidate, log or run folder."""
        whole = [keys.expanded(each) for each in self._written_secrets if not keys.unset(each)]
        whole += [os.environ.get(name, "") for name in self.key_variables]
        # In `Bearer sk-...` and in a list of headers, a line's last word is the secret.
        words = (line.strip().rpartition(" ")[2] for each in whole for line in each.splitlines())
        return frozenset(each for each in words if len(each) >= keys.SHORTEST_SECRET)

    def storable(self) -> Self:
        """A copy in which each secret gives way to a variable that is its endpoint's own."""
        models = tuple(each._without_secrets(each.api_base or self._home) for each in self.models)
        return self._without_secrets(self._home).model_copy(update={"models": models})

    # Changed copies

    def anchored(self, folder: Path) -> Self:
        """A command runs in an empty folder, so the files that it names get their whole paths."""
        models = tuple(model._with_files_in(folder) for model in self.models)
        return self._with_files_in(folder).model_copy(update={"models": models})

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
            second_weight = self.secondary_model_weight or self.primary_model_weight / 4
            pair = ((first, self.primary_model_weight), (secondary_model, second_weight))
            models = tuple(
                self._model(name).model_copy(update={"weight": weight or 1})
                for name, weight in pair
                if name
            )
            update = {"primary_model": None, "secondary_model": None, "api_base": self._home}
            settings = self.model_copy(update={**update, "models": models})
        return settings._moved_to(api_base) if api_base else settings

    def _moved_to(self, written: str) -> Self:
        url, query = keys.split_query(written)
        try:
            target = keys.origin(url)
        except ValueError as error:
            raise UsageError(f"--api-base {error}.") from error

        def changes(old_url: str) -> dict[str, Any]:
            left_behind = _CREDENTIALS if keys.origin(old_url) != target else ()
            return dict.fromkeys(("api_base", "command", *left_behind))

        models = tuple(
            model.model_copy(update=changes(model.api_base or self._home)) for model in self.models
        )
        moved = self.model_copy(update=changes(self._home) | {"api_base": url, "models": models})
        query = (moved.default_query or {}) | query
        return moved.model_copy(update={"default_query": query or None})
