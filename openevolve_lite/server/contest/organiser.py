"""The organiser's jobs. Each is run through `changes.carry_out`, which can also undo it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from os.path import isdir
from pathlib import Path
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import Entry, read_entry, read_file
from openevolve_lite.server.contest.board import present_board
from openevolve_lite.server.contest.changes import Effect
from openevolve_lite.server.contest.names import MAX_NAME, checked_name
from openevolve_lite.server.contest.records import Admission, Entrant
from openevolve_lite.server.contest.store import ContestStore


def configure(store: ContestStore, **changes: Any) -> Effect:
    """Changes fields of `ContestSettings`."""
    before = store.settings()
    store.save_settings(after := before.changed(**changes))
    if after.terms != before.terms:
        return Effect(f"Changed the rules. Each pair plays {after.conditions}.")
    return Effect("Saved the settings.")


def close(store: ContestStore) -> Effect:
    configure(store, closed=True)
    return Effect("Closed the contest.")


def reopen(store: ContestStore) -> Effect:
    """Drops a deadline that has passed."""
    configure(store, closed=False, publishing=False)
    if not store.settings().is_open:
        configure(store, deadline=None)
    return Effect("Reopened the contest.")


def publish(store: ContestStore) -> Effect:
    """While anything is left to play, it leaves the publishing to the director."""
    if store.settings().published:
        return Effect("The code is published already.")
    if store.settings().is_open:
        raise UsageError("Close the contest before you publish its code.")
    pending = present_board(store).pending
    configure(store, closed=True, publishing=bool(pending), published=not pending)
    warning = "Everyone will see the seed and each entry's code, games and errors, for good."
    if pending:
        waits = f"Publishing waits until `serve` has played what is left: {pending:,} to go."
        return Effect(waits, warning)
    return Effect("Published the code.", warning, is_final=True)


def invite(
    store: ContestStore, names: Sequence[str], secret: str, *, renew: bool = False
) -> Effect:
    """Makes links, which `store.tokens(secret)` shows. Without `renew`, those that exist stay."""
    limit = store.settings().max_entrants
    full = UsageError(f"The limit is {limit:,} entrants. Raise --max-entrants to add more.")
    if len(names) > limit:
        raise full
    given, made, known = set(), [], []
    for name in names:
        # A known name is not checked again, so that any stored one can get a new link.
        entrant = store.entrant_named(name) or store.add_entrant(checked_name(name), house=False)
        if entrant.id in given:
            raise UsageError(f"{entrant.name} is given twice. Each needs a name of their own.")
        if entrant.house:
            raise UsageError(f"{entrant.name} is a house player. Choose another name.")
        given.add(entrant.id)
        if entrant.has_link:
            known.append(entrant.name)
        if renew or not entrant.has_link:
            store.make_link(entrant, secret)
            made.append(entrant.name)
    if sum(not e.house and bool(e.has_link or e.playing) for e in store.entrants()) > limit:
        raise full
    done = f"Made a link for {_listed(made)}."
    if not known:
        return Effect(done)
    if renew:
        return Effect(done, f"The present link stops working for {_listed(known)}.")
    return Effect(f"{done} Skipped, as invited already: {_listed(known)}.")


def revoke(store: ContestStore, entrant: Entrant) -> Effect:
    if not entrant.has_link:
        return Effect(f"{entrant.name} has no link to revoke.")
    store.revoke(entrant)
    return Effect(
        f"Revoked the link of {entrant.name}.",
        f"The link of {entrant.name} stops working, also in browsers that have used it. "
        "Their entry plays on.",
    )


def remove(store: ContestStore, entrant: Entrant) -> Effect:
    uploads = store.uploads_of(entrant)
    live = [each for each in uploads if each.id == entrant.playing or each.state == "waiting"]
    if not live:
        return Effect(f"{entrant.name} has no entry to remove.")
    store.withdraw(entrant)
    entry = f"the entry of {entrant.name}, version {live[-1].version}"
    return Effect(
        f"Removed {entry}.",
        f"This takes {entry} of {store.settings().local_time(live[-1].time)}, out of the standings."
        + " They may upload another." * entrant.has_link,
    )


def rename(store: ContestStore, entrant: Entrant, typed: str) -> Effect:
    name = checked_name(typed)
    if store.entrant_named(name) not in (None, entrant):
        raise UsageError(f"Someone else is called {name}. Choose another name.")
    if any(store.entry(each.id).kind == "axelrod" for each in store.uploads_of(entrant)[-1:]):
        raise UsageError("A library strategy plays under its own name.")
    store.rename(entrant, name)
    warning = f"A pair's luck depends on its names, so {entrant.name} plays again as {name}."
    return Effect(f"Renamed {entrant.name} to {name}.", warning if entrant.playing else "")


def delete(store: ContestStore, entrant: Entrant) -> Effect:
    store.delete(entrant)
    warning = f"{entrant.name} leaves the contest, with their link and all their versions."
    return Effect(f"Deleted {entrant.name}.", warning)


def find(store: ContestStore, name: str) -> Entrant:
    if entrant := store.entrant_named(name):
        return entrant
    raise UsageError(f"Nobody here is called {name[:80]!r}. `organise show` lists the names.")


def read_house_player(spec: str) -> Entry:
    """From an axelrod name, a player's file, or a run's folder, which stands for its winner."""
    if not isdir(spec):  # noqa: PTH112 - Path.is_dir fails on a name that is too long
        return read_entry(spec)
    folder = Path(spec).resolve()
    for winner in sorted(folder.glob("best_program.*")):
        if winner.suffix not in (".json", ".bak"):
            return replace(read_file(winner), name=folder.name)
    raise UsageError(f"{spec} holds no best_program. Give a run's folder, a file or a name.")


def add_house_players(store: ContestStore, tried: Sequence[tuple[Entry, Admission]]) -> Effect:
    """Each comes with the report of its trial, so that one that fails is refused at once."""
    if not store.settings().is_open:
        raise UsageError("The contest is closed. Reopen it to add a player.")
    said = []
    for entry, report in tried:
        if report.error:
            raise UsageError(f"{entry.name} failed its trial, so nobody was added: {report.error}")
        entrant = _house_entrant(store, entry)
        if not entrant.playing:
            store.settle_trial(store.add_upload(entrant, entry.name, entry), report)
        said.append(
            f"{entrant.name} plays already." if entrant.playing else f"Added {entrant.name}."
        )
    return Effect(" ".join(said))


def _house_entrant(store: ContestStore, entry: Entry) -> Entrant:
    """Another player of the same name stays, and this one gets a number."""
    is_library = entry.kind == "axelrod"
    stem = entry.name if is_library else checked_name(entry.name)
    numbered = (f"{stem[: MAX_NAME - 5]} ({number})" for number in itertools.count(2))
    name = stem
    while entrant := store.entrant_named(name):
        # The library is asked for a player by its name, which must be exactly that.
        is_free = entrant.house and not (is_library and entrant.name != name)
        playing = entrant.playing and store.entry(entrant.playing)
        if is_free and (not playing or playing.version == entry.version):
            return entrant
        if is_library or not entrant.house:
            raise UsageError(f"Someone else is called {name}. Rename one of the two.")
        name = next(numbered)
    return store.add_entrant(name, house=True)


def _listed(names: Sequence[str]) -> str:
    return f"{len(names):,} entrants" if len(names) > 5 else ", ".join(names) or "nobody"
