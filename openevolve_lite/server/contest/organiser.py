"""The organiser's jobs, for the command line and the site alike. Each is done wholly or not."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from os.path import isdir
from pathlib import Path
from typing import Any

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import Entry, read_entry, read_file
from openevolve_lite.server.contest.records import Entrant, new_token
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore

MAX_NAME = 60


def configure(store: ContestStore, **changes: Any) -> ContestSettings:
    """Changes fields of `ContestSettings`. Under other rules, every pair is played again."""
    with store.transaction():
        before = store.settings()
        after = before.changed(**changes)
        if after.terms != before.terms and not (before.is_open or after.is_open):
            raise UsageError("The contest is closed, so its rules stand. Reopen it to change them.")
        if before.published and after.is_open:
            raise UsageError("The code is published, so the contest cannot be reopened.")
        if after != before:
            store.save_settings(after)
    return after


def close(store: ContestStore) -> None:
    configure(store, closed=True)


def reopen(store: ContestStore) -> None:
    """Drops a deadline that has passed."""
    passed = not store.settings().changed(closed=False).is_open
    configure(store, closed=False, **({"deadline": None} if passed else {}))


def publish(store: ContestStore) -> None:
    with store.transaction():
        if store.settings().is_open:
            raise UsageError("Close the contest before you publish its code.")
        configure(store, closed=True, published=True)


def new_organiser_token(store: ContestStore) -> str:
    """The earlier one stops working."""
    token = new_token()
    store.set_organiser(token)
    return token


def invite(store: ContestStore, names: Sequence[str], *, renew: bool = False) -> dict[str, str]:
    """A token for each name. Only its hash is kept, so it cannot be shown again."""
    tokens: dict[str, str] = {}
    with store.transaction():
        limit = store.settings().max_entrants
        full = f"The limit is {limit:,} entrants. Raise max-entrants in the settings to add more."
        if len(names) > limit:
            raise UsageError(full)
        for name in map(_checked_name, names):
            entrant = store.entrant_named(name) or store.add_entrant(name, house=False)
            if entrant.name in tokens:
                raise UsageError(f"{name} is given twice. Each entrant needs a name of their own.")
            if entrant.house:
                raise UsageError(f"{name} is a house player. Choose another name.")
            if entrant.has_link and not renew:
                raise UsageError(f"{name} has a link already. To replace it, revoke it first.")
            tokens[entrant.name] = new_token()
            store.set_token(entrant, tokens[entrant.name])
        if sum(not e.house and bool(e.has_link or e.playing) for e in store.entrants()) > limit:
            raise UsageError(full)
    return tokens


def revoke(store: ContestStore, name: str) -> None:
    """The link stops working, in browsers that have used it too. The entry plays on."""
    store.set_token(_find(store, name), None)


def remove(store: ContestStore, name: str) -> None:
    """The entry leaves the standings. An entrant who still has a link may upload another."""
    store.withdraw(_find(store, name))


def read_house_player(spec: str) -> Entry:
    """From an axelrod name, a player's file, or a run's folder, which stands for its winner."""
    if not isdir(spec):  # noqa: PTH112 - Path.is_dir fails on a name that is too long
        return read_entry(spec)
    folder = Path(spec).resolve()
    for winner in sorted(folder.glob("best_program.*")):
        if winner.suffix != ".json":
            return replace(read_file(winner), name=folder.name)
    raise UsageError(f"{spec} holds no best_program. Give a run's folder, a file or a name.")


def add_house_player(store: ContestStore, entry: Entry, name: str | None = None) -> str:
    """It has a trial as any upload has. Gives the name that it plays under."""
    if entry.kind == "axelrod" and name:
        raise UsageError("A library strategy plays under its own name. Leave the name out.")
    name = entry.name if entry.kind == "axelrod" else _checked_name(name or entry.name)
    with store.transaction():
        if not store.settings().is_open:
            raise UsageError("The contest is closed. Reopen it to add a player.")
        entrant = store.entrant_named(name) or store.add_entrant(name, house=True)
        if not entrant.house:
            raise UsageError(f"{name} is an entrant's name. Give the house player another.")
        store.add_upload(entrant, entry.name, entry)
    return entrant.name


def _find(store: ContestStore, name: str) -> Entrant:
    if entrant := store.entrant_named(_checked_name(name, longest=1000)):
        return entrant
    raise UsageError(f"Nobody here is called {name!r}. `organise show` lists the names.")


def _checked_name(typed: str, longest: int = MAX_NAME) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.replace("\ufeff", "").split()))
    if not (0 < len(name) <= longest and name.isprintable()):
        raise UsageError(f"A name is 1 to {longest} visible characters, unlike {typed[:80]!r}.")
    return name
