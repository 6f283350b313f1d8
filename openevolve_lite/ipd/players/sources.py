"""From a file or a name to an entry, and from an entry to a player, through the list of kinds."""

import os
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players import bastille, in_process, library
from openevolve_lite.ipd.players.deadlines import Deadlines
from openevolve_lite.ipd.players.entry import Entry as Entry
from openevolve_lite.ipd.players.entry import Limits
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.prison import player as prison
from openevolve_lite.ipd.players.python import host as python
from openevolve_lite.sandbox import SandboxSettings

# A file is of the first kind that takes it.
KINDS = {
    kind.name: kind
    for kind in (prison.KIND, bastille.KIND, python.KIND, library.KIND, in_process.KIND)
}


def read_entry(spec: str) -> Entry:
    """From the path of a file, or the name of an axelrod strategy."""
    return read_file(Path(spec)) if is_path(spec) else library.entry_of(spec)


def is_path(spec: str) -> bool:
    path = Path(spec)
    # Unlike Path.exists, this takes a name that is too long for a path.
    return os.path.exists(spec) or path.name != spec or path.suffix[1:].isalpha()  # noqa: PTH110


def read_file(path: Path) -> Entry:
    if entry := _recognised(path):
        return entry
    formats = "".join(f"\n- {kind.description}" for kind in KINDS.values() if kind.read)
    raise UsageError(f"{path} is not a player. Give one of these:{formats}")


def is_player_file(path: Path) -> bool:
    """Whether a file in a folder of entries is meant as one."""
    try:
        return path.is_file() and bool(_recognised(path))
    except UsageError:
        return True  # so that the failure to read it is reported


def _recognised(path: Path) -> Entry | None:
    # A name that is not valid in the file system's encoding could not be stored or sent.
    name = os.fsencode(path.stem).decode(errors="replace")
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Name one player's file.")
        for kind in KINDS.values():
            if kind.read and (content := kind.read(path)) is not None:
                return Entry(name, kind.name, content)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    return None


def as_player(
    entry: Entry, sandbox: SandboxSettings, seconds: float = 60, deadlines: Deadlines | None = None
) -> Player:
    """`seconds` limits Python code in each match; `deadlines` limit an executable's moves."""
    return KINDS[entry.kind].player(entry, Limits(sandbox, seconds, deadlines or Deadlines()))


def load_player(spec: str, sandbox: SandboxSettings, seconds: float = 60) -> Player:
    return as_player(read_entry(spec), sandbox, seconds)
