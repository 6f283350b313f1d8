"""A run's failed steps, and the failed replies that were given a chance of repair."""

from collections import Counter
from collections.abc import Sequence

from openevolve_lite.report.gather.ancestry import Ancestry, author, exchanges
from openevolve_lite.report.render.makers import Failures, Setback
from openevolve_lite.search.store import CallRow, Store

MAX_LISTED = 1000
# Runs of format 1 did not store why a repaired reply had failed.
_UNKNOWN = "failed: the prompt to repair it quotes the error"


def gather_failures(ancestry: Ancestry) -> Failures:
    failed = {row.id: row.error_kind for row in ancestry.steps.values() if row.error_kind}
    # A second reply is only asked for when the first has failed.
    repaired = {step for step, calls in ancestry.calls.items() if step and calls[-1].attempt}
    still_open = _still_open(ancestry.store)
    latest = sorted(repaired | failed.keys(), reverse=True)[:MAX_LISTED]
    return Failures(
        kinds=dict(Counter(failed.values()).most_common()),
        replies=len(repaired - failed.keys()) + len(still_open),
        listed=[
            *still_open,
            *((_failed if step in failed else _repaired)(ancestry, step) for step in latest),
        ],
    )


def _failed(ancestry: Ancestry, step: int) -> Setback:
    row, store = ancestry.steps[step], ancestry.store
    return Setback(
        step=step,
        maker=ancestry.maker(step),
        kind=row.error_kind or "",
        message=row.error or "",
        exchanges=ancestry.exchanges(step),
        parent_code=store.code(row.parent) if row.parent else None,
        code=store.code(step) or None,
    )


def _repaired(ancestry: Ancestry, step: int) -> Setback:
    calls = ancestry.store.calls(step)
    sequel = f"Then {author(calls[-1]).credit} repaired it."
    return _reply(step, calls, calls[-1].repairs or _UNKNOWN, sequel)


def _still_open(store: Store) -> list[Setback]:
    """A reply given to `tell` that failed, and whose repair is still to come."""
    question = store.open_question()
    if not question or not question.error or not (calls := store.open_calls(question.plan)):
        return []
    sequel = "The step is still open: `ask` gives the prompt to repair it."
    return [_reply(store.state().committed + 1, calls, question.error, sequel)]


def _reply(step: int, calls: Sequence[CallRow], error: str, sequel: str) -> Setback:
    kind, _, message = error.partition(": ")
    return Setback(step, author(calls[0]), kind, message, sequel, exchanges(calls))
