"""The one place that tells the sources of players apart."""

import codecs
import hashlib
import os
import re
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Literal

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text
from openevolve_lite.ipd.engine.match import Lockstep
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.bastille import BastillePlayer
from openevolve_lite.ipd.players.deadlines import Deadlines
from openevolve_lite.ipd.players.player import Candidate, Player
from openevolve_lite.ipd.players.prison import PrisonPlayer
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.sandbox import SandboxSettings

# "python" is an axelrod.Player class or a strategy function; the sandboxed guest finds out which.
Kind = Literal["axelrod", "python", "prison", "bastille"]

MAX_EXECUTABLE_BYTES = 64 << 20

_SUFFIXES: dict[str, Kind] = {".py": "python", ".asm": "prison"}
# ELF, then Mach-O for one architecture and for several.
_BINARY = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_DEFINES_STRATEGY = re.compile(rb"^[ \t]*(def strategy\b|(import|from) axelrod\b)", re.MULTILINE)
_READS_INPUT = re.compile(rb"^[^#\n]*(stdin|os\.read\(|open\(0)", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """A player as data, which can travel to another process or machine."""

    name: str
    kind: Kind
    # The file, with text in UTF-8 and plain line ends. For a library player, axelrod's version.
    content: bytes = field(repr=False)

    @property
    def version(self) -> str:
        return hashlib.sha256(self.kind.encode() + self.content.rstrip()).hexdigest()[:16]


def read_entry(spec: str) -> Entry:
    """From the path of a file, or the name of an axelrod strategy."""
    path = Path(spec)
    # Unlike Path.exists, this takes a name that is too long for a path.
    if os.path.exists(spec) or path.name != spec or path.suffix[1:].isalpha():  # noqa: PTH110
        return read_file(path)
    return Entry(library.find(spec).name, "axelrod", metadata.version("axelrod").encode())


def is_player_file(path: Path) -> bool:
    """Whether a file in a folder of entries is meant as one."""
    if not path.is_file():
        return False
    try:
        return path.suffix.lower() in _SUFFIXES or _is_executable(path)
    except OSError:
        return True  # so that the failure to read it is reported


def as_player(
    entry: Entry, sandbox: SandboxSettings, seconds: float = 60, deadlines: Deadlines | None = None
) -> Player:
    """`seconds` limits Python code in each match; `deadlines` limit an executable's moves."""
    match entry.kind:
        case "axelrod":
            return library.find(entry.name)
        case "python":
            return PythonPlayer(entry.name, entry.content.decode(), sandbox, seconds)
        case "prison":
            return PrisonPlayer(entry.name, entry.content.decode())
        case "bastille":
            return BastillePlayer(entry.name, entry.content, sandbox, deadlines or Deadlines())


def as_candidate(entry: Entry, sandbox: SandboxSettings, seconds: float = 60) -> Candidate:
    player = as_player(entry, sandbox, seconds)
    return player if isinstance(player, PythonPlayer) else Lockstep(player)


def load_player(spec: str, sandbox: SandboxSettings, seconds: float = 60) -> Player:
    return as_player(read_entry(spec), sandbox, seconds)


def read_file(path: Path) -> Entry:
    kind = _SUFFIXES.get(path.suffix.lower())
    # A name that is not valid in the file system's encoding could not be stored or sent.
    name = os.fsencode(path.stem).decode(errors="replace")
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Name one player's file.")
        if kind != "prison" and _is_executable(path):
            content = _read_executable(path)
            # A `#!` line alone does not make a Python strategy a program that plays over pipes.
            imported = _DEFINES_STRATEGY.search(content) and not _READS_INPUT.search(content)
            if not (kind == "python" and imported):
                return Entry(name, "bastille", content)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if kind is None:
        raise UsageError(
            f"{path} is not a player. Give a .py or .asm file, a compiled program, "
            "or a script whose first line starts with #!."
        )
    return Entry(name, kind, read_text(path).encode())


def _is_executable(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(8)
    return start.startswith(_BINARY) or start.removeprefix(codecs.BOM_UTF8).startswith(b"#!")


def _read_executable(path: Path) -> bytes:
    if path.stat().st_size > MAX_EXECUTABLE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_EXECUTABLE_BYTES:,} bytes.")
    content = path.read_bytes()
    return content if content.startswith(_BINARY) else read_text(path).encode()
