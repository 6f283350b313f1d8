"""A model's reply, and how it is read from a chat completion."""

import re
from dataclasses import dataclass
from typing import Any, Self

from openevolve_lite.llm.tokens import estimate_tokens

MAX_REPLY_CHARACTERS = 400_000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_OPENS_THOUGHT = re.compile(r"\s*<(think|thinking|thought|reasoning)>", re.IGNORECASE)
# A fence, an edit and a quoted tag are code. One that is never closed runs to the end.
_CODE = (
    r"(?P<fence>`{3,}+|~{3,}+).*?(?:(?P=fence)|\Z)"
    r"|^[ \t]*+<{4,9} ?SEARCH.*?(?:^[ \t]*+>{4,9}|\Z)"
    r"|(?P<quote>['\"`])</?\w+>(?P=quote)"
)


@dataclass(frozen=True)
class Reply:
    """`model` is the config's name for the model, and `served_by` the server's."""

    model: str
    served_by: str = ""
    text: str | None = None
    finish_reason: str | None = None
    refusal: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # The parts of `prompt_tokens` that the provider read from its cache, and wrote to it.
    cached_tokens: int = 0
    cache_write_tokens: int = 0

    @classmethod
    def estimated(cls, author: str, prompt: str, text: str) -> Self:
        """A reply that came from no endpoint, with the tokens that one would have counted."""
        return cls(author, "", text, None, None, estimate_tokens(prompt), estimate_tokens(text))

    @property
    def answer(self) -> str:
        """The text without the model's thoughts, with plain line ends."""
        text = (self.text or "").replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        return text[_end_of_thoughts(text) :]


def _end_of_thoughts(text: str) -> int:
    """Thoughts come before the answer. A tag further on, or in code, belongs to the answer."""

    def outside_code(tag: str, start: int) -> re.Match[str] | None:
        pattern = re.compile(f"(?P<tag>{tag})|{_CODE}", re.IGNORECASE | re.DOTALL | re.MULTILINE)
        return next((each for each in pattern.finditer(text, start) if each["tag"]), None)

    if opening := _OPENS_THOUGHT.match(text):
        tag = f"</{opening[1]}>"
        # A draft in the thought may leave its fence open, which hides the end.
        end = outside_code(tag, opening.end()) or re.search(tag, text, re.IGNORECASE)
        return end.end() if end else len(text)
    # Some chat templates open the thought themselves, so that only its end is in the reply.
    first = outside_code("</?think>", 0)
    return first.end() if first and "/" in first[0] else 0


def storable_text(text: str) -> str:
    """JSON can carry NULs and lone surrogates, which SQLite and UTF-8 files cannot."""
    return _UNSTORABLE.sub("\ufffd", text)


def member(value: Any, *path: str | int) -> Any:
    """What parsed JSON holds at this path, or None: no server's shape is taken on trust."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def is_completion(body: Any) -> bool:
    """Whether a 200 holds an answer, even an empty one, and not an error or something else."""
    choice = member(body, "choices", 0)
    if member(choice, "error") or member(choice, "finish_reason") == "error":
        return False
    empty = isinstance(body, dict) and "choices" in body and not member(body, "error")
    return bool(choice) or empty


def read_completion(model: str, body: Any) -> Reply:
    content = member(body, "choices", 0, "message", "content")
    if isinstance(content, list):
        texts = (member(part, "text") for part in content if member(part, "type") == "text")
        content = "".join(text for text in texts if isinstance(text, str))
    finish_reason = _text(member(body, "choices", 0, "finish_reason"), 100)
    if isinstance(content, str) and len(content) > MAX_REPLY_CHARACTERS:
        finish_reason = "length"
    prompt_tokens, completion_tokens, total_tokens = (
        _count(member(body, "usage", f"{part}_tokens"))
        for part in ("prompt", "completion", "total")
    )
    details = member(body, "usage", "prompt_tokens_details")
    cached = min(_count(member(details, "cached_tokens")), prompt_tokens)
    written = min(_count(member(details, "cache_write_tokens")), prompt_tokens - cached)
    return Reply(
        model=model,
        served_by=_text(member(body, "model"), 200) or model,
        text=_text(content, MAX_REPLY_CHARACTERS),
        finish_reason=finish_reason,
        refusal=_text(member(body, "choices", 0, "message", "refusal"), 2000) or None,
        prompt_tokens=prompt_tokens,
        # Gemini bills thinking as output, but counts it only in the total.
        completion_tokens=max(completion_tokens, total_tokens - prompt_tokens),
        cached_tokens=cached,
        cache_write_tokens=written,
    )


def _text(value: Any, limit: int) -> str | None:
    return storable_text(value[:limit]) if isinstance(value, str) else None


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e9 else 0
