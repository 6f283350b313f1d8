"""A player as data, and what a kind of player must offer to be read and played."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from openevolve_lite.ipd.players.deadlines import Deadlines
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.sandbox import SandboxSettings


@dataclass(frozen=True)
class Entry:
    """A player as data, which can travel to another process or machine."""

    name: str
    kind: str
    # The file, with text in UTF-8 and plain line ends. For a library player, axelrod's version.
    content: bytes = field(repr=False)

    @property
    def version(self) -> str:
        return hashlib.sha256(self.kind.encode() + self.content.rstrip()).hexdigest()[:16]


@dataclass(frozen=True)
class Limits:
    """What untrusted code may use."""

    sandbox: SandboxSettings
    # For Python code, in one match or in one evaluation.
    seconds: float
    # For an executable's moves.
    deadlines: Deadlines


@dataclass(frozen=True)
class Kind:
    """A kind of player. To add one, define it in a new file and list it in `sources.KINDS`."""

    # Stored with entries, so it must never change.
    name: str
    # For a message that lists the kinds.
    description: str
    player: Callable[[Entry, Limits], Player]
    # A file's content if the file is of this kind, else None. Some kinds are never files.
    read: Callable[[Path], bytes | None] | None = None
    # Whether it runs in the sandbox.
    confined: bool = False
