"""How every job of the organiser's is carried out, from the site or the command line alike.

A job first runs on approval, in a transaction. What it wrote shows whether it is allowed, what to
ask first, and what to write back to undo it. So no job needs code of its own for any of these.
"""

import hashlib
import time
from collections.abc import Callable
from typing import NamedTuple

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players import library
from openevolve_lite.server.contest.records import Change, Edit
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore


class Effect(NamedTuple):
    """A job's account of itself."""

    # What was done, to be said afterwards.
    done: str
    # What will happen, if the organiser is to agree to it first.
    warning: str = ""
    is_final: bool = False


class Unconfirmed(Exception):
    """Nothing was done yet. The `agreement` holds only while what the job replaces is unchanged."""

    def __init__(self, warning: str, agreement: str) -> None:
        self.warning, self.agreement = warning, agreement


def carry_out(
    store: ContestStore, job: Callable[[], Effect], agreement: str = "", form: str | None = None
) -> Change:
    """`form` identifies a form of the site. One that comes again gives its earlier change."""
    with store.writing():
        if form and (earlier := store.changes(form)):
            return earlier[0]
        before, field, old = store.settings(), _field(store), store.editable_values()
        effect = job()
        after, new = store.settings(), store.editable_values()
        _require_allowed(store, before, field)
        edits = [Edit(*key, value, new[key]) for key, value in old.items() if new[key] != value]
        warnings = [effect.warning, *_consequences(before, after, len(field))]
        expected = hashlib.sha256(repr([edit[:4] for edit in edits]).encode()).hexdigest()
        if any(warnings) and agreement != expected:
            raise Unconfirmed(" ".join(filter(None, warnings)), expected)
        if after.terms != before.terms and store.revision().board:
            when = time.time() if any(not each.house for each in store.entrants()) else None
            store.save_settings(after.changed(rules_are_own=True, rules_changed=when))
        # What a job adds is taken away by deleting it, not by undoing.
        can_be_undone = not effect.is_final and len(new) == len(old)
        return store.add_change(effect.done, form, edits if can_be_undone else ())


def undo(store: ContestStore, number: int | None = None) -> Effect:
    """Undoes the change with this number, or else the last that can be undone."""
    for change in store.changes():
        if change.can_be_undone and number in (None, change.id):
            if not store.revert(change):
                raise UsageError(f"“{change.done}” cannot be undone: things have changed since.")
            return Effect(f"Undid “{change.done}”", f"This undoes “{change.done}”", is_final=True)
    raise UsageError("There is no such change to undo.")


def require_defined(store: ContestStore) -> None:
    """Some of axelrod's strategies have no moves under some payoffs. Their pairs could not end."""
    rules = store.settings().conditions.rules
    for each in store.field().values():
        is_library = each.house and store.entry(each.playing).kind == "axelrod"
        if is_library and not library.is_defined(library.find(each.name), rules):
            raise UsageError(
                f"The house player {each.name} cannot play under these payoffs. "
                "Remove its entry first, or choose other payoffs."
            )


def _field(store: ContestStore) -> dict[str, int]:
    return {name: each.playing for name, each in store.field().items()}


def _require_allowed(store: ContestStore, before: ContestSettings, field: dict[str, int]) -> None:
    after, new_field = store.settings(), _field(store)
    if before.published and (after.is_open or after.terms != before.terms or new_field != field):
        raise UsageError(
            "The code is published, so the contest stays closed and its results stand."
        )
    if after.terms != before.terms and not (before.is_open or after.is_open):
        raise UsageError("The contest is closed, so its rules stand. Reopen it to change them.")
    if after.payoffs != before.payoffs or new_field.keys() - field.keys():
        require_defined(store)


def _consequences(before: ContestSettings, after: ContestSettings, entries: int) -> list[str]:
    said = []
    if after.terms != before.terms and entries > 1:
        said.append(
            f"Each pair will play {after.conditions}. The present ranks go, all {entries} entries "
            "play again, and entrants are told that the rules changed."
        )
    if after.deadline and after.deadline != before.deadline:
        zone = after.time_zone or "the server's time zone"
        said.append(f"The deadline will be {after.local_time(after.deadline)} ({zone}).")
        if before.is_open and not after.is_open:
            said.append("That has passed, so the contest closes at once.")
    elif before.deadline and not after.deadline:
        said.append(f"The deadline of {before.local_time(before.deadline)} is dropped.")
    if after.is_open and not before.is_open and said:
        said.append("The contest takes uploads again.")
    return said
