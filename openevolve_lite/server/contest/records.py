"""What a contest's store holds, and how its tokens are made."""

import hashlib
import hmac
import secrets
from typing import Literal, NamedTuple

from openevolve_lite.ipd.arena.results import Scoreline, Showing
from openevolve_lite.section import Section


class Entrant(NamedTuple):
    id: int
    name: str
    # Entered by the organiser. A house player has no link.
    house: bool
    has_link: bool
    # The id of the upload that plays, or 0.
    playing: int


class Sparring(NamedTuple):
    """One game of a trial, in points a turn."""

    partner: str
    own: float
    theirs: float


class Admission(Section):
    """How an upload did in the games that it must pass before it plays."""

    games: tuple[Sparring, ...] = ()
    error: str | None = None

    @property
    def score(self) -> float | None:
        return None if self.error else sum(game.own for game in self.games) / len(self.games)


class Upload(NamedTuple):
    id: int
    entrant: int
    # Counts from 1 for each entrant.
    version: int
    # In seconds since 1970.
    time: float
    # Only ever shown. It is never used as a path.
    filename: str
    digest: str
    state: Literal["waiting", "passed", "failed", "removed"]
    trial: Admission | None


class Change(NamedTuple):
    """Something that the organiser did."""

    id: int
    time: float
    done: str
    can_be_undone: bool


class Edit(NamedTuple):
    """One value that a change replaced. The settings count as a table of one row."""

    table: str
    row: int
    column: str
    before: object
    after: object


class PlayedPair(NamedTuple):
    """A pair's series, with the first of their sorted names as player A."""

    showings: tuple[Showing, Showing]
    seconds: float
    games: tuple[Scoreline, ...] = ()
    # Every turn, packed by `play.py`. An executable would not play the same way again.
    turns: bytes = b""


class Revision(NamedTuple):
    """Counters that tell a reader cheaply whether anything has changed."""

    # Goes up when the settings or the entries that play change.
    field: int
    # Goes up whenever the board is stored.
    board: int
    # The value of `field` that the stored board was made for.
    board_field: int
    missing_pairs: int
    waiting_uploads: int

    @property
    def is_behind(self) -> bool:
        """Whether the stored board has still to take in a change."""
        return self.board_field < self.field

    @property
    def is_settled(self) -> bool:
        return not (self.is_behind or self.missing_pairs or self.waiting_uploads)


def new_token() -> str:
    return secrets.token_hex(20)


def derived_token(secret: str, salt: str) -> str:
    """An entrant's token. The store has only the salt, so only the secret's holder can see it."""
    return hmac.new(secret.encode(), salt.encode(), "sha256").hexdigest()[:40]


def token_hash(token: str) -> str:
    """A token has 160 random bits, so it needs no salt or slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
