"""The one rule for the files that commands write: no command destroys what cannot be made again.

A command calls `claim` before its work, which refuses a name that is a slip or cannot be written,
and `save` after it, which keeps a copy of whatever else had that name.
"""

import hashlib
import itertools
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from openevolve_lite.errors import UsageError, WorkError

# Says of an existing file's text that the command could write it again, so that it needs no copy.
Expendable = Callable[[str], bool]
_log = logging.getLogger(__name__)


def claim(path: Path, *endings: str, others: Iterable[str | Path | None] = ()) -> None:
    """Refuse to write `path` unless it has one of these endings and is none of `others`.

    `others` are the command's inputs and its further outputs. The file's folder is made.
    """
    if endings and path.suffix.lower() not in endings:
        raise UsageError(f"Cannot write to {path}. Name a file that ends in {endings[0]}.")
    if any(other and os.path.realpath(other) == os.path.realpath(path) for other in others):
        raise UsageError(f"This command also uses {path} for something else. Name another file.")
    claim_folder(path.parent)
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise UsageError(f"Cannot write to {path}: it is read-only, or is not a file.")
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}.") from error


def claim_folder(folder: Path) -> None:
    """Make the folder if it is missing, and refuse one in which no file can be made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"Cannot write to {folder}. Change its permissions, or use another.")


def save(path: Path, content: str | bytes, expendable: Expendable | None = None) -> None:
    """Write the file in one step, so that neither a reader nor a kill finds half of it."""
    new = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{os.getpid()}-{hash(path):x}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        old = path.read_bytes() if path.exists() else None
        if old == new:
            return
        draft.write_bytes(new)
        if old and not _is_expendable(old, expendable):
            _set_aside(path)
        draft.replace(path)
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise WorkError(f"Cannot write {path}: {error.strerror}.") from error


def discard(path: Path, expendable: Expendable) -> None:
    """Remove an output that is out of date. Any other file of that name stays where it is."""
    if path.is_file() and _is_expendable(path.read_bytes(), expendable):
        path.unlink()


def sealed(page: str) -> str:
    """An HTML page with its own digest at the end, by which `is_sealed` knows it unedited."""
    return f"{page}<!-- {hashlib.sha256(page.encode()).hexdigest()} -->\n"


def is_sealed(text: str) -> bool:
    return text == sealed(text.rpartition("<!-- ")[0])


def _is_expendable(content: bytes, expendable: Expendable | None) -> bool:
    return expendable is not None and expendable(content.decode(errors="replace"))


def _set_aside(path: Path) -> None:
    """The copy's ending is one that no command takes for a program, an entry or a table."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    path.rename(copy)
    _log.warning("The earlier %s is kept as %s.", path, copy.name)
