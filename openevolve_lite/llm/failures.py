"""What a failed call means: wait, change a parameter, or stop."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from openevolve_lite.llm.reply import member, storable_text

_READ_CHARACTERS = 20_000
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum context|prompt is too long|max_model_len"
    r"|maximum model length|input token count.{0,40}exceeds|request too large",
    re.IGNORECASE,
)
_EXHAUSTED = re.compile(r"PerDay|per[ -]day|insufficient_quota|credit balance", re.IGNORECASE)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')


@dataclass(frozen=True)
class Failure:
    """A status of None means that no usable answer came."""

    message: str
    status: int | None = None
    body: str = ""
    param: str | None = None
    wait: float | None = None

    @property
    def overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self.body)))

    @property
    def filtered(self) -> bool:
        return self.status == 400 and bool(_FILTERED.search(self.body))

    @property
    def passing(self) -> bool:
        """Whether the same call may work later."""
        if self.overflow or _EXHAUSTED.search(self.body):
            return False
        return self.status in (None, 408, 409, 425, 429) or (self.status or 0) >= 500

    def refused_parameter(self, sent: Mapping[str, object]) -> str | None:
        """The optional parameter, of those sent, that the server will not take."""
        if self.status not in (400, 422) or self.overflow:
            return None
        if "max_tokens" in sent and (
            "max_completion_tokens" in self.message
            or (self.param == "max_tokens" and "unsupported" in self.body.lower())
        ):
            return "max_tokens"
        # A server that takes only one of the two names both, and temperature matters more.
        for name in ("top_p", "temperature"):
            if name in sent and (name == self.param or name in self.message.lower()):
                return name
        return None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def read_failure(status: int, text: str, headers: Mapping[str, str]) -> Failure:
    body = parse_json(text)
    body = member(body, 0) or body
    error = member(body, "error") or member(body, "choices", 0, "error") or body
    said = (member(error, "message"), member(error, "detail"), error, text)
    message = next(each for each in said if isinstance(each, str))
    code, param = member(error, "code"), member(error, "param")
    # OpenRouter reports failures inside a 200, with the true status as their code.
    true_status = status if status >= 300 else code if isinstance(code, int) else None
    text = text[:_READ_CHARACTERS]
    return Failure(
        message=" ".join(storable_text(message[:1000]).split()) or "an empty response",
        status=true_status,
        body=text,
        param=param if isinstance(param, str) else None,
        wait=_asked_wait(text, headers.get("retry-after", "")),
    )


def _asked_wait(body: str, header: str) -> float | None:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    if (date := parsedate_tz(header)) and 1970 < date[0] < 9999:
        return max(0, mktime_tz(date) - time.time())
    found = _RETRY_DELAY.search(body)
    return float(found[1]) if found else None
