"""From the files, folders and names on a command line to a field of entries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from os.path import isdir, isfile, realpath
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import Entry, file_entries, is_player_file, read_entries


class Mention(NamedTuple):
    """One place in the field. A player that is named twice has two."""

    # A path, `path:Class`, or a name in the library.
    source: str
    entry: Entry
    # Whether it came with one of axelrod's named sets.
    is_of_set: bool = False


@dataclass
class Entrants:
    """What `gather` found: the players, and the files that did not become one."""

    mentions: list[Mention] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by path
    skipped: list[str] = field(default_factory=list)  # other files in the folders

    @property
    def entries(self) -> list[Entry]:
        return [each.entry for each in self.mentions]

    def by_name(self) -> dict[str, Entry]:
        """A file goes by its stem, else its whole name, else its path. Copies are numbered."""
        names = {each.source: each.entry.name for each in self.mentions}
        for longer in (lambda source: Path(source).name, str):
            uses = Counter(names.values())
            names = {it: longer(it) if uses[name] > 1 else name for it, name in names.items()}
        entries, taken = dict[str, Entry](), set(names.values())
        for source, entry, _ in self.mentions:
            if (name := names[source]) in entries:
                numbered = (f"{names[source]} ({number})" for number in count(2))
                taken.add(name := next(each for each in numbered if each not in taken))
            entries[name] = entry
        return entries

    def drop_undefined(self, rules: Rules) -> list[str]:
        """Drops and names the members of sets that have no meaning under these payoffs.

        Such a player is refused if the user named it.
        """
        undefined = [
            each
            for each in self.mentions
            if each.entry.kind == library.KIND.name
            and not library.is_defined(library.find(each.source), rules)
        ]
        named = [library.find(each.source) for each in undefined if not each.is_of_set]
        library.require_defined(named, rules)
        self.mentions = [each for each in self.mentions if each not in undefined]
        return [each.source for each in undefined]

    def read(self, spec: str, files_only: bool) -> None:
        try:
            entries = file_entries(Path(spec)) if files_only else read_entries(spec)
        except UsageError as error:
            # Unlike Path's methods, those of os.path take a name that is too long for a path.
            if not isfile(spec):  # noqa: PTH113
                raise
            self.unreadable[spec] = str(error)
            return
        several = len(entries) > 1
        for entry in entries:
            if entry.kind == library.KIND.name:
                self.mentions.append(Mention(entry.name, entry, is_of_set=several))
            else:
                self.mentions.append(Mention(f"{spec}:{entry.name}" if several else spec, entry))


def gather(specs: Sequence[str | Entry], files_only: bool = False) -> Entrants:
    """A folder stands for the players directly in it that are not entered otherwise."""
    found = Entrants()
    entered = {realpath(spec) for spec in specs if isinstance(spec, str)}
    for spec in specs:
        if isinstance(spec, Entry):
            found.mentions.append(Mention(spec.name, spec))
        elif not isdir(spec):  # noqa: PTH112
            found.read(spec, files_only)
        else:
            paths = [it for it in _folder(Path(spec), found.skipped) if realpath(it) not in entered]
            entered.update(map(realpath, paths))
            for path in paths:
                found.read(path, files_only)
    return found


def _folder(folder: Path, skipped: list[str]) -> list[str]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from error
    players = {path: None for path in paths if is_player_file(path)}
    if not players:
        raise UsageError(f"{folder} holds no .py or .asm file, compiled program or #! script.")
    skipped += [str(path) for path in paths if path not in players]
    return [str(path) for path in players]
