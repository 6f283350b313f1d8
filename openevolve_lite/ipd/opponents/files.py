"""Reads the files, folders and patterns that a config names as opponents."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players.sources import file_entries, is_player_file
from openevolve_lite.ipd.settings import GameSettings, Opponent, OpponentFile, OpponentSource

MAX_FILES = 2000


def with_files_read(game: GameSettings, folder: Path) -> dict[str, list[OpponentSource] | None]:
    """The two lists of opponents, with each path replaced by the files that it stands for.

    Paths are relative to `folder`. The names of library strategies stay as they are.
    """

    def read(sources: Sequence[OpponentSource]) -> list[OpponentSource]:
        return [each for source in sources for each in _expanded(source, folder)]

    return {
        "opponents": None if game.opponents is None else read(game.opponents),
        "extra_opponents": read(game.extra_opponents),
    }


def _expanded(source: OpponentSource, folder: Path) -> Sequence[OpponentSource]:
    if isinstance(source, OpponentFile):
        return [source]
    opponent = Opponent(name=source) if isinstance(source, str) else source
    paths = _paths(opponent.name, folder)
    if paths is None:
        return [source]
    if not paths:
        raise UsageError(f"The opponent {opponent.name!r} matches no player's file in {folder}.")
    if len(paths) > MAX_FILES:
        raise UsageError(
            f"{opponent.name!r} matches {len(paths):,} files, over the limit of {MAX_FILES:,}."
        )
    if opponent.args:
        raise UsageError(f"Only a library strategy takes `args`. Drop them from {opponent.name!r}.")
    return [OpponentFile.of(it, opponent.weight) for path in paths for it in file_entries(path)]


def _paths(written: str, folder: Path) -> list[Path] | None:
    """The files that this text stands for, or None if it is the name of a library strategy."""
    # pathlib fails on `~unknown`, and on a name that is too long for a path.
    written = os.path.expanduser(written)  # noqa: PTH111
    path = folder / written
    if written.strip() and os.path.isdir(path):  # noqa: PTH112
        return _players_among([each for each in path.iterdir() if not each.name.startswith(".")])
    if os.path.exists(path) and written.strip():  # noqa: PTH110
        return [path]
    # Some library names hold brackets, as in "Memory Decay: [...]", but none a star or a query.
    is_path = path.suffix[1:].partition(":")[0].isalpha() or ("/" in written and ":" not in written)
    if "*" in written or "?" in written or (is_path and "[" in written):
        found = glob.glob(written, root_dir=folder, recursive=True)  # noqa: PTH207
        return _players_among([folder / each for each in found])
    return [path] if is_path else None


def _players_among(paths: list[Path]) -> list[Path]:
    """In a fixed order, as an opponent's luck depends on its place in the field."""
    return sorted(path for path in paths if path.name != "__init__.py" and is_player_file(path))
