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
from openevolve_lite.ipd.players.python import classes
from openevolve_lite.ipd.players.python import host as python
from openevolve_lite.ipd.rules.player import recognised
from openevolve_lite.sandbox import SandboxSettings

# A file is of the first kind that takes it.
KINDS = {
    kind.name: kind
    for kind in (prison.KIND, bastille.KIND, python.KIND, library.KIND, in_process.KIND)
}


def read_entry(spec: str) -> Entry:
    """From a file, `FILE.py:Class`, or the name of an axelrod strategy with any arguments."""
    if not is_path(spec):
        return library.entry_of(spec)
    first, *others = read_entries(spec)
    if others:
        names = ", ".join(each.name for each in (first, *others))
        raise UsageError(f"{spec} has several players: {names}. Choose one, as {spec}:{first.name}")
    return first


def read_entries(spec: str) -> list[Entry]:
    """As `read_entry`, but a file may have several players, and a name may be one of a set."""
    if is_path(spec):
        return file_entries(Path(spec))
    names = [each.name for each in library.named_set(spec) or []]
    return list(map(library.entry_of, names or [spec]))


def is_path(spec: str) -> bool:
    path = file_and_class(Path(spec))[0]
    looks_like_one = path.name != spec or path.suffix[1:].isalpha()
    # Unlike Path.exists, this takes a name that is too long for a path.
    return os.path.exists(path) or (looks_like_one and ": " not in spec)  # noqa: PTH110


def file_entries(path: Path) -> list[Entry]:
    """Every player in a file. Where there are several, each is named after its class."""
    entry = read_file(path)
    names = classes.choices(entry.content.decode()) if entry.kind == python.KIND.name else []
    return [_chosen(entry, name) for name in names] or [entry]


def read_file(path: Path) -> Entry:
    """The file as one entry, or the class that `FILE.py:Class` names."""
    path, name = file_and_class(path)
    if not (entry := _recognised(path)):
        formats = "".join(f"\n- {kind.description}" for kind in KINDS.values() if kind.read)
        raise UsageError(f"{path} is not a player. Give one of these:{formats}")
    if name and name not in (names := classes.player_names(entry.content.decode(errors="replace"))):
        raise UsageError(f"{path} has no player {name}. Its classes: {', '.join(names) or 'none'}.")
    return _chosen(entry, name) if name else entry


def file_and_class(path: Path) -> tuple[Path, str]:
    """The file and the class of `FILE.py:Class`. Any other path has no class."""
    file, _, name = path.name.rpartition(":")
    if file.lower().endswith(".py") and name.isidentifier() and not os.path.exists(path):  # noqa: PTH110
        return path.with_name(file), name
    return path, ""


def _chosen(entry: Entry, name: str) -> Entry:
    return Entry(name, entry.kind, classes.with_choice(entry.content.decode(), name).encode())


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
    limits = Limits(sandbox, seconds, deadlines or Deadlines())
    return recognised(entry, limits, KINDS[entry.kind].player)


def load_player(spec: str, sandbox: SandboxSettings, seconds: float = 60) -> Player:
    return as_player(read_entry(spec), sandbox, seconds)
