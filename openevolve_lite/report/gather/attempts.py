"""What made no ancestor of the winner: failed steps and replies, and the other replies."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from openevolve_lite.report.gather.ancestry import Ancestry
from openevolve_lite.report.render.makers import Attempt, Failures, author
from openevolve_lite.report.render.wording import signed
from openevolve_lite.search.store import CallRow, Store

MAX_LISTED = 1000


def gather_failures(ancestry: Ancestry) -> Failures:
    failed = {row.id: row.error_kind for row in ancestry.steps.values() if row.error_kind}
    repairs = {step: len(calls) - 1 for step, calls in ancestry.calls.items() if step and calls[1:]}
    still_open = _still_open(ancestry.store)
    latest = sorted(repairs.keys() | failed.keys(), reverse=True)
    listed = itertools.chain(still_open, *(_failures(ancestry, step) for step in latest))
    return Failures(
        kinds=dict(Counter(failed.values()).most_common()),
        replies=sum(repairs.values()) + len(still_open),
        listed=list(itertools.islice(listed, MAX_LISTED)),
    )


def _failures(ancestry: Ancestry, step: int) -> Iterator[Attempt]:
    """The latest first. A step's own error is that of its last reply, whoever wrote the first."""
    row, store, maker = ancestry.steps[step], ancestry.store, ancestry.maker(step)
    calls = store.calls(step) if maker.replies else []
    if row.error_kind:
        yield Attempt(
            step=step,
            maker=author(calls[-1]) if calls else maker,
            outcome=f"{row.error_kind}: {row.error}",
            calls=calls[-1:],
            parent_code=store.code(row.parent) if row.parent else None,
            code=store.code(step) or None,
        )
    if calls[1:] and not row.variant_of:
        did = "tried to repair it, and failed too" if row.error_kind else "repaired it"
        # Runs of format 1 did not store why a repaired reply had failed.
        error = calls[-1].repairs or "failed: the prompt to repair it quotes the error"
        yield _failed_reply(step, calls[:-1], error, f"Then {author(calls[-1]).credit} {did}.")


def _still_open(store: Store) -> list[Attempt]:
    """A reply given to `tell` that failed, and whose repair is still to come."""
    question = store.open_question()
    if not question or not question.error or not (calls := store.open_calls(question.plan)):
        return []
    sequel = "The step is still open: `ask` gives the prompt to repair it."
    return [_failed_reply(store.state().committed + 1, calls, question.error, sequel)]


def _failed_reply(step: int, calls: Sequence[CallRow], error: str, sequel: str) -> Attempt:
    return Attempt(step, author(calls[0]), error, sequel, calls)


def gather_other_replies(ancestry: Ancestry, line: Collection[int]) -> list[Attempt]:
    """The latest first, without their prompts."""
    # By a reply's first step, the programs that it made.
    made = defaultdict(list)
    for row in ancestry.steps.values():
        if (first := row.variant_of or row.id) in ancestry.calls and not row.error_kind:
            made[first].append(row.id)
    others = [first for first, steps in made.items() if set(steps).isdisjoint(line)]

    def attempt(first: int) -> Attempt:
        call = ancestry.store.calls(first)[-1]
        lines = (f"{signed(ancestry.gain(it))} {ancestry.steps[it].idea}" for it in made[first])
        reply = replace(call, system="", prompt="")
        return Attempt(first, author(call), "\n".join(lines), calls=[reply])

    return [attempt(first) for first in sorted(others, reverse=True)[:MAX_LISTED]]
