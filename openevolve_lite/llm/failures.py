"""What a failed call means: wait, change a parameter, try another model, or stop."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from openevolve_lite.llm.reply import member, storable_text
from openevolve_lite.llm.route import Route

# A server that asks for a longer wait is not waited for.
MAX_WAIT_SECONDS = 300
_READ_CHARACTERS = 20_000
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum context|prompt is too long|max_model_len"
    r"|maximum model length|input token count.{0,40}exceeds|request too large",
    re.IGNORECASE,
)
_DAILY = re.compile(r"per[ _-]?day", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credit|balance)|credit balance|credits? (are|is) depleted|prepayment",
    re.IGNORECASE,
)
_CAP_TOO_HIGH = re.compile(
    r"max_?(completion_|output_?)?tokens.{0,80}(too large|less than|at most|maximum|range|exceed)",
    re.IGNORECASE,
)
# What coding agents and gateways say in place of a reply. The first lasts for hours.
_USED_UP = re.compile(
    r"(usage|session|weekly|daily|monthly|hour|message|spend(ing)?) (limit|cap)"
    r"|quota.{0,40}(exceed|exhaust|reach|used)|(exceed|exhaust|reach|out of).{0,40}quota"
    r"|(hit|reached|exceeded) your .{0,30}limit|out of (\w+ )?(usage|credits|messages)",
    re.IGNORECASE,
)
_NOT_SERVED = re.compile(
    r"^\W*(\w+ )?error\b|rate.limit(ed| (reached|exceeded))|limit reached|too many requests"
    r"|(is|are) overloaded|high demand|service unavailable|try again later"
    r"|invalid api key|not (logged in|authenticated)|/login|please (log|sign) ?in",
    re.IGNORECASE,
)
_LONGEST_EXCUSE = 400
_FILTERED = re.compile(
    r"content_filter|content_policy|invalid_prompt|moderation|flagged", re.IGNORECASE
)
_CUT_OFF = re.compile(r"output limit was reached", re.IGNORECASE)
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')


@dataclass(frozen=True)
class Failure:
    """A status of None means that no usable answer came."""

    message: str
    status: int | None = None
    body: str = ""
    # The request's parameter that the server blames, and the seconds that it asks us to wait.
    param: str | None = None
    wait: float | None = None
    timed_out: bool = False
    # Whether a command or a gateway said in words that its quota is used up.
    used_up: bool = False

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.status else self.message

    @property
    def is_answer(self) -> bool:
        """Whether a server is there at all."""
        return bool(self.status or self.body)

    @property
    def overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self.body)))

    @property
    def over_allowance(self) -> bool:
        """Whether this call alone is larger than the account may send in a minute."""
        return self.status in (413, 429) and "request too large" in self.body.lower()

    @property
    def cap_too_high(self) -> bool:
        return self.status in (400, 422) and bool(_CAP_TOO_HIGH.search(self.message))

    @property
    def crowded(self) -> bool:
        """Whether other calls may have filled the context, which llama-server's slots share."""
        return self.overflow and (self.status or 0) >= 500

    @property
    def filtered(self) -> bool:
        return self.status in (400, 403) and bool(_FILTERED.search(self.body))

    @property
    def cut_off(self) -> bool:
        """Whether the model reached the token cap, which OpenAI may report as an error."""
        return self.status == 400 and bool(_CUT_OFF.search(self.body))

    @property
    def no_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.body))

    @property
    def quota_spent(self) -> bool:
        """Whether this model will take no more calls for hours. Others may."""
        for_long = bool(_DAILY.search(self.body)) or (self.wait or 0) > MAX_WAIT_SECONDS
        return self.used_up or (self.status == 429 and for_long and not self.no_credit)

    @property
    def model_is_gone(self) -> bool:
        """Whether this model is out for the rest of the command: spent, retired or unknown."""
        return self.quota_spent or self.status in (404, 410)

    @property
    def model_is_busy(self) -> bool:
        """Whether this model is overloaded for now, while others may not be."""
        return self.passing and (self.status == 429 or (self.status or 0) >= 500)

    @property
    def passing(self) -> bool:
        """Whether the same call may work soon."""
        hopeless = self.overflow or self.over_allowance or self.no_credit or self.quota_spent
        if hopeless or (self.wait or 0) > MAX_WAIT_SECONDS:
            return False
        return self.status in (None, 408, 409, 425, 429) or (self.status or 0) >= 500

    def refused_parameter(self, sent: Mapping[str, object]) -> str | None:
        """The optional parameter, of those sent, that the server will not take."""
        if self.status not in (400, 422) or self.overflow or self.cap_too_high:
            return None
        if "max_tokens" in sent and (
            "max_completion_tokens" in self.message
            or (self.param == "max_tokens" and "unsupported" in self.body.lower())
        ):
            return "max_tokens"
        # A server that takes only one of the first two names both, and temperature matters more.
        for name in ("top_p", "temperature", "reasoning_effort"):
            if name in sent and (name == self.param or name in self.message.lower()):
                return name
        if "reasoning_effort" in sent and "not support thinking" in self.message:
            return "reasoning_effort"
        return None

    def report(self, route: Route, attempts: int = 1) -> str:
        tries = f" {attempts} times" if attempts > 1 else ""
        return f"{route} failed{tries}: {self}\n{self.advice(route)}"

    def advice(self, route: Route) -> str:
        """What the user can do about it."""
        if self.no_credit:
            return "The account has no credit left. Add some, or use another key."
        if self.quota_spent:
            return (
                "The quota is used up. When it starts anew, tomorrow at the latest for a daily "
                "one, give the command again or `resume` the run: nothing is lost."
            )
        if route.command:
            return "Raise llm.timeout." if self.timed_out else "Check that it runs in your shell."
        if self.over_allowance:
            return (
                "One call is more than the account may send in a minute: lower llm.max_tokens or "
                "prompt.max_characters."
            )
        if self.overflow:
            return (
                "The prompt and reply do not fit: lower prompt.max_characters or llm.max_tokens, "
                "or raise the server's context."
            )
        if self.cap_too_high:
            return f"Lower llm.max_tokens, which is {route.max_tokens}."
        if self.timed_out:
            return (
                "Raise llm.timeout. A local server may answer one call at a time while the others "
                "wait against that limit: then lower llm.concurrency."
            )
        if self.status in (401, 403):
            return route.how_to_give_key
        if self.status == 429:
            return "Try later, or set llm.requests_per_minute."
        if self.model_is_busy:
            return "The server is overloaded or broken. Try later, or name another model."
        if self.passing:
            return "Check llm.api_base, and that the server is running."
        return "Check the model's name, llm.api_base and the key" + (
            ", and that the server takes llm.extra_body." if route.extra_body else "."
        )


def excuse_in(text: str) -> Failure | None:
    """The failure, if a short text without code is a service's notice and no model's reply."""
    if len(text.strip()) > _LONGEST_EXCUSE or re.search("```|~~~|<<<<", text):
        return None
    is_excuse = any(each.search(text) for each in (_USED_UP, _NOT_SERVED, _NO_CREDIT))
    return said_failure(text) if is_excuse else None


def said_failure(text: str) -> Failure:
    """A failure that is known only from its words."""
    return Failure(_one_line(text), body=text, used_up=bool(_USED_UP.search(text)))


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def read_failure(status: int, text: str, headers: Mapping[str, str]) -> Failure:
    error = _error_in(parse_json(text))
    message = _message_of(error, text)
    # OpenRouter says only that its provider failed, and passes on the provider's answer here.
    if raw := member(error, "metadata", "raw"):
        raw_text = raw if isinstance(raw, str) else json.dumps(raw)
        message = f"{message[:300]}: {_message_of(_error_in(parse_json(raw_text)), raw_text)}"
    code, param = member(error, "code"), member(error, "param")
    # OpenRouter reports failures inside a 200, with the true status as their code.
    true_status = status if status >= 300 else code if isinstance(code, int) else None
    text = text[:_READ_CHARACTERS]
    return Failure(
        message=_one_line(message) or "an empty response",
        status=true_status,
        body=text,
        param=param if isinstance(param, str) else None,
        wait=_asked_wait(text, headers.get("retry-after", "")),
    )


def _one_line(message: str) -> str:
    return " ".join(storable_text(message[:1000]).split())


def _error_in(body: Any) -> Any:
    # Gemini wraps its error in a list.
    body = member(body, 0) or body
    return member(body, "error") or member(body, "choices", 0, "error") or body


def _message_of(error: Any, whole_text: str) -> str:
    said = (member(error, "message"), member(error, "detail"), error, whole_text)
    return next(each for each in said if isinstance(each, str))


def _asked_wait(body: str, header: str) -> float | None:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    if (date := parsedate_tz(header)) and 1970 < date[0] < 9999:
        return max(0, mktime_tz(date) - time.time())
    found = _RETRY_DELAY.search(body)
    return float(found[1]) if found else None
