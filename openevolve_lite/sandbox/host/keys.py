"""The search for files that may hold a key, which a confined evaluator must not read."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

# How much of a project is searched. It bounds the delay at the start of each command.
MAX_ENTRIES = 20_000
MAX_BYTES = 512 << 20
_CHUNK = 1 << 20

_SECRET_NAME = re.compile(r"\.env([.~_-].*|rc)?|.*\.env|\.git|\.netrc", re.IGNORECASE)
_YAML_NAME = re.compile(r"\.ya?ml[^/]*$", re.IGNORECASE)
_YAML_KEY = re.compile(
    rb"""api_key["']?[ \t]*:\s*+(?!["']?\$\{|null\b|~|\#|""|''|\w+:\s)\S""", re.IGNORECASE
)
# The scripts that activate a virtual environment, and conda's list of variables.
_ACTIVATION_NAME = re.compile(r"/(bin/\w*[aA]ctivate[^/]*|\w*activate\.d/[^/]*|conda-meta/state)$")
_EXPORTED_KEY = re.compile(rb"""(KEY|TOKEN|SECRET|PASSWORD)\w*["']?[ =:]+\S""")
_NO_FILES = ("/proc", "/sys")

_Entry = os.DirEntry[str] | Path


class KeySearch:
    """Looks for the given keys, and for the places where people keep others."""

    def __init__(self, keys: Sequence[bytes]) -> None:
        self._keys = keys
        self.secrets: set[Path] = set()
        # These were not searched: virtual environments, and folders that cannot be listed.
        self.skipped: set[Path] = set()
        self.too_large: set[Path] = set()

    def project(self, parts: Iterable[Path]) -> None:
        """Search each part whole or not at all, the smallest first, as far as the limits allow."""
        listed = []
        for part in parts:
            entries = list(islice(self._walk(part, granted=False), MAX_ENTRIES + 1))
            size = sum(map(self._bytes_to_read, entries))
            listed.append((len(entries), size, part, entries[:MAX_ENTRIES]))
        listed.sort(key=lambda each: max(each[0] / MAX_ENTRIES, each[1] / MAX_BYTES))
        entries_left, bytes_left = MAX_ENTRIES, MAX_BYTES
        for count, size, part, entries in listed:
            if count > entries_left or size > bytes_left:
                self.too_large.add(part)
            else:
                entries_left, bytes_left = entries_left - count, bytes_left - size
                self.secrets.update(Path(each) for each in entries if self._is_secret(each))

    def grant(self, root: Path) -> bool:
        """Search what the user has opened. Says whether the limits let every file be read.

        Past them, it still finds all that is told by its name, and reads the usual places for keys.
        """
        bytes_left, whole = MAX_BYTES, True
        for count, entry in enumerate(self._walk(root, granted=True), 1):
            if entry is root and root.is_dir():
                continue
            fits = count <= MAX_ENTRIES and (size := self._bytes_to_read(entry)) <= bytes_left
            bytes_left -= size if fits else 0
            whole = whole and (fits or not self._keys)
            if self._is_secret(entry, by_name=entry is not root, by_value=fits):
                self.secrets.add(Path(entry))
        return whole

    def _walk(self, root: Path, granted: bool) -> Iterator[_Entry]:
        """The root and all beneath it, but for links, which a grant does not follow."""
        waiting: deque[_Entry] = deque([root])
        while waiting:
            yield (entry := waiting.popleft())
            try:
                if not entry.is_dir() or os.fspath(entry) in _NO_FILES:
                    continue
                if is_secret_name(entry.name) and not (granted and entry is root):
                    continue
                with os.scandir(entry) as found:
                    inside = [each for each in found if not each.is_symlink()]
                if not granted and _is_environment({each.name for each in inside}):
                    self.skipped.add(Path(entry))
                else:
                    waiting += inside
            except OSError:
                self.skipped.add(Path(entry))  # Its files may still open by their names.

    def _bytes_to_read(self, entry: _Entry) -> int:
        with suppress(OSError):
            return entry.stat().st_size if self._keys and entry.is_file() else 0
        return 0

    def _is_secret(self, entry: _Entry, by_name: bool = True, by_value: bool = True) -> bool:
        if by_name and is_secret_name(entry.name):
            return True
        path = os.fspath(entry)
        is_yaml, activates = _YAML_NAME.search(path), _ACTIVATION_NAME.search(path)
        if not (is_yaml or activates or (by_value and self._keys)):
            return False
        setting = _YAML_KEY if is_yaml else _EXPORTED_KEY if activates else None
        with suppress(OSError):  # What we cannot read, no candidate can.
            return entry.is_file() and any(
                (setting and setting.search(text)) or any(key in text for key in self._keys)
                for text in self._pieces(Path(path))
            )
        return False

    def _pieces(self, path: Path) -> Iterator[bytes]:
        """They overlap and end with a line where they can, so that no key is cut in two."""
        overlap, end = max(map(len, self._keys), default=1), b""
        with path.open("rb") as file:
            while piece := file.read(_CHUNK) + file.readline(_CHUNK):
                yield end + piece
                end = piece[-overlap:]


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name))


def _is_environment(names: Collection[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names
