"""From a model's reply to a child's code."""

import re

from openevolve_lite.errors import CandidateError
from openevolve_lite.llm import Reply
from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.mutators.llm.replies import edits, fences, site, splice, transplant

__all__ = ["answer_of", "apply_answer"]

_DECLINES = re.compile(r"\bI( cannot| can.t| won.t| must decline|( am|.m) (unable|sorry))")


def apply_answer(parent_code: str, answer: str, suffix: str = ".py", bare: bool = False) -> str:
    """The child's code, or a CandidateError whose message tells a model what to do instead.

    A child with a syntax error is returned, for the evaluator to report like any other fault.
    With `bare`, the answer may be the new program and nothing else.
    """
    parent = Source.parse(parent_code.replace("\r\n", "\n"))
    suffix = suffix.lower()
    is_python, declines = suffix == ".py", _DECLINES.search(answer[:500])
    # A prompt may well tell its reader to say "I cannot", so only the opening words count here.
    bare = bare and not _DECLINES.search(answer.lstrip()[:30])
    if changes := edits.read(answer):
        child = edits.apply(parent, changes, suffix)
    elif (code := fences.choose(answer, parent, suffix, bare)) is None:
        if declines:
            raise CandidateError("refusal", f"The model declined: {answer.strip()[:200]}")
        raise CandidateError(
            "no_code", "The reply has neither SEARCH/REPLACE edits nor code in a ``` fence."
        )
    else:
        splice.refuse_elision(parent, code)
        child = transplant.rewrite(parent, code) if is_python else splice.rewrite(parent, code)
    if is_python:
        child = site.with_globals(child, parent)
    if _content(child) == _content(parent):
        raise CandidateError("unchanged", "The reply leaves the program as it was.")
    if not any(block.strip() for block in child.blocks):
        raise CandidateError("no_code", "The reply leaves nothing inside the evolve-block.")
    code = child.with_blocks(child.blocks)
    return code.replace("\n", "\r\n") if "\r\n" in parent_code else code


def answer_of(reply: Reply) -> str:
    """The reply's text, or a CandidateError if it has none that can be used."""
    reason = (reply.finish_reason or "").lower()
    if reply.refusal or reason.startswith(("content_filter", "refusal", "safety", "recitation")):
        raise CandidateError("refusal", f"The model declined: {reply.refusal or reason}")
    if reason in ("length", "max_tokens", "model_length"):
        raise CandidateError(
            "truncated",
            "The reply was cut off at the token limit (llm.max_tokens, which thinking also "
            "uses). Answer more briefly.",
        )
    answer = reply.answer
    if not answer.strip():
        raise CandidateError("empty", "The reply has no content, or only thoughts.")
    return answer


def _content(source: Source) -> list[list[str]]:
    return [
        [line.rstrip() for line in block.split("\n") if line.strip()] for block in source.blocks
    ]
