"""How one model is called, with every default filled in."""

import os
import shlex

from pydantic import Field, JsonValue

from openevolve_lite.llm import keys
from openevolve_lite.section import Section


class Route(Section):
    """It has a command or an endpoint. Keys, headers and the query are as the config wrote them."""

    name: str
    command: tuple[str, ...] = ()
    api_base: str = ""
    api_key: str = Field(default="", repr=False)
    default_headers: dict[str, str] = Field(default_factory=dict, repr=False)
    default_query: dict[str, str] = Field(default_factory=dict, repr=False)
    temperature: float | None = None
    top_p: float | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, JsonValue] | None = None
    max_tokens: int = 4096
    timeout: float = 120
    retries: int = 5
    retry_delay: float = 2

    def __str__(self) -> str:
        if self.command:
            return f"{self.name} (`{shlex.join(self.command)}`)"
        return f"{self.name} at {self.api_base}"

    def key(self) -> str:
        """The key itself, or nothing if a variable that it names is not set."""
        return "" if keys.unset(self.api_key) else keys.expanded(self.api_key).strip()

    @property
    def _fields(self) -> list[tuple[str, str]]:
        return [*self.default_headers.items(), *self.default_query.items()]

    @property
    def secret_fields(self) -> list[str]:
        return [value for name, value in self._fields if keys.is_secret(name, value)]

    @property
    def obstacle(self) -> str:
        """What the user must do before it can be called; empty if nothing."""
        if self.command:
            return ""
        # A private server may well need no key, and a gateway may take one in a header.
        needs_key = self.api_key and not (keys.is_private(self.api_base) or self.secret_fields)
        if keys.is_in_the_clear(self.api_base) and (needs_key or self.secret_fields):
            return (
                f"No key goes over plain HTTP to a public host such as {self.api_base}. Use "
                'https:// or a tunnel to this machine, or write `api_key: ""` if it needs no key.'
            )
        if needs_key and not self.key():
            return self.how_to_give_key
        for name, value in self._fields:
            if missing := keys.unset(value):
                return f"Set the environment variable {missing[0]} to the {name} for {self}."
        sent = "".join([self.key(), *map(keys.expanded, self.default_headers.values())])
        if not (sent.isascii() and sent.isprintable()):
            return f"The key or a header for {self} holds characters that HTTP cannot carry."
        return ""

    @property
    def how_to_give_key(self) -> str:
        variables = " and ".join(keys.variables(self.api_key))
        where = f"the environment variable {variables}" if variables else "llm.api_key"
        advice = f"Set {where} to your key for {self}."
        if variables.startswith("API_KEY_") and os.environ.get("OPENAI_API_KEY"):
            advice += (
                " OPENAI_API_KEY is not sent there unasked. If it is the key for that host, add "
                "`api_key: ${OPENAI_API_KEY}` beside `api_base` in the config."
            )
        return advice
