"""From the files, folders and names on a command line to a field of entries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from os.path import isdir, isfile
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import Entry, is_player_file, read_entry, read_file


@dataclass
class Entrants:
    """What `gather` found: the entries, and the files that did not become one."""

    entries: dict[str, Entry] = field(default_factory=dict)  # by path or axelrod name
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by path
    skipped: list[str] = field(default_factory=list)  # other files in the folders

    def add(self, spec: str, entry: Entry) -> None:
        """Adds it, unless it is a repeat. A `spec` that another entry has gets a number."""
        if entry not in self.entries.values():
            specs = (f"{spec} ({number})" if number > 1 else spec for number in count(1))
            self.entries[next(each for each in specs if each not in self.entries)] = entry

    def named_apart(self) -> list[Entry]:
        """The entries with unique names: a file's stem, else its whole name, else its path."""
        names = {spec: entry.name for spec, entry in self.entries.items()}
        for longer in (lambda spec: Path(spec).name, str):
            uses = Counter(names.values())
            names = {spec: longer(spec) if uses[name] > 1 else name for spec, name in names.items()}
        return [replace(entry, name=names[spec]) for spec, entry in self.entries.items()]


def gather(specs: Sequence[str | Entry], files_only: bool = False) -> Entrants:
    """Reads each file, axelrod name or folder. A folder stands for the players directly in it."""
    found = Entrants()
    for spec in specs:
        if isinstance(spec, Entry):
            found.add(spec.name, spec)
            continue
        # Unlike Path's methods, these take a name that is too long for a path.
        for one in _folder(Path(spec), found.skipped) if isdir(spec) else [spec]:  # noqa: PTH112
            try:
                entry = read_file(Path(one)) if files_only else read_entry(one)
            except UsageError as error:
                if not isfile(one):  # noqa: PTH113
                    raise
                found.unreadable[one] = str(error)
            else:
                found.add(entry.name if entry.kind == "axelrod" else one, entry)
    return found


def _folder(folder: Path, skipped: list[str]) -> list[str]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from error
    players = [path for path in paths if is_player_file(path)]
    if not players:
        raise UsageError(f"{folder} holds no .py or .asm file, compiled program or #! script.")
    skipped += [str(path) for path in paths if path not in players]
    return [str(path) for path in players]
