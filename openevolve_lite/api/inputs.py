"""From what a caller passes for a config, a program or a player, to what the commands take."""

import inspect
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from openevolve_lite.api.arguments import wrong
from openevolve_lite.api.results import BookResult, EvolutionResult, ProgressUpdate, log
from openevolve_lite.commands import runs
from openevolve_lite.config import Config, config_from, load_config
from openevolve_lite.disk.files import MAX_SOURCE_BYTES
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players import in_process
from openevolve_lite.ipd.players.from_code import entry_of_code
from openevolve_lite.ipd.players.sources import Entry, read_entry, read_file
from openevolve_lite.workers.pickling import pickled_whole

Location = str | os.PathLike[str]
ConfigLike = Location | Mapping[str, Any] | None
EvaluatorLike = Location | Callable[..., object] | None
# A library name, a path, code, a result that has code, or an axelrod.Player class or instance.
PlayerLike = Any
OnUpdate = Callable[[ProgressUpdate], object] | None

# No such file exists, so a run always takes the stored source. Its folder counts as the project.
_INLINE = "<inline evaluator>"


def config_of(config: ConfigLike) -> Config:
    if isinstance(config, Mapping):
        loaded, warnings = config_from(config, "the config", Path.cwd())
    else:
        loaded, warnings = load_config(path_of(config))
    for warning in warnings:
        log.warning(warning)
    return loaded


def project_of(
    program: Location | None, evaluator: EvaluatorLike, config: ConfigLike
) -> tuple[Config, str | None]:
    """The config, and the evaluator's source if that is in no file."""
    file: Location | None = _INLINE
    source: str | None
    if callable(evaluator):
        source = _as_source(evaluator)
    elif not (source := code_of(evaluator)):
        file = evaluator
    initial = Path("initial_program.py") if code_of(program) else path_of(program)
    return runs.with_files(config_of(config), config is not None, initial, path_of(file)), source


def path_of(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def code_of(given: object) -> str | None:
    """The text itself if it is code, as any string with a line break is."""
    if not isinstance(given, str) or "\n" not in given:
        return None
    if len(given) > MAX_SOURCE_BYTES:
        raise UsageError(f"The code is longer than the limit of {MAX_SOURCE_BYTES:,} characters.")
    try:
        given.encode()
    except UnicodeEncodeError:
        raise UsageError("The code holds a character that UTF-8 cannot store.") from None
    return given.removeprefix("\ufeff").replace("\r\n", "\n")


def entry_of(player: PlayerLike, suffix: str | None = None) -> Entry:
    """Warns if the player is an object, since that plays outside the sandbox.

    `suffix` gives the language of code.
    """
    if isinstance(player, EvolutionResult):
        return entry_of_code(player.output_dir.name, player.best_code, player.suffix)
    if isinstance(player, BookResult):
        return entry_of_code("book", player.code)
    if code := code_of(player):
        return entry_of_code("program", code, suffix or ".py")
    if isinstance(player, str) and player and "\0" not in player:
        return read_entry(player)
    if isinstance(player, os.PathLike):
        return read_file(Path(player))
    if not in_process.is_axelrod_player(player):
        wanted = "a library name, a path, code, or an axelrod.Player class or instance"
        raise wrong("A player", wanted, player)
    entry = in_process.entry_of(player)
    log.warning(
        "%s is a Python object, so it runs unconfined: outside the sandbox, with your rights.",
        entry.name,
    )
    return entry


def advance_of(progress: OnUpdate) -> Callable[[int, int], None]:
    """The callback in the form that the commands take."""

    def advance(done: int, total: int) -> None:
        if progress:
            progress(ProgressUpdate(done, total))

    return advance


def _as_source(function: Callable[..., object]) -> str:
    """An evaluator file that holds the function. It is only ever unpickled in the sandbox."""
    pickled = pickled_whole(function, inspect.getmodule(function), "The evaluator")
    if len(pickled) > MAX_SOURCE_BYTES:
        raise UsageError(
            f"The evaluator and the values that it uses exceed {MAX_SOURCE_BYTES:,} bytes. "
            "Have it read its data from a file."
        )
    return f"import pickle\n\nevaluate = pickle.loads({pickled!r})\n"
