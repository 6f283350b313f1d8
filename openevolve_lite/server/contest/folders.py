"""Where a contest may start. A slip in a folder's name must not start one among other work."""

import difflib
import os
from pathlib import Path

from openevolve_lite.commands.experiments.manifest import FILE as EXPERIMENT_FILE
from openevolve_lite.errors import UsageError
from openevolve_lite.search.store import FILE as RUN_FILE


def holds(folder: Path, filename: str) -> bool:
    return os.path.isfile(folder / filename)  # noqa: PTH113 - Path's fails on too long a name


def require_free(folder: Path, *, empty: bool = False) -> None:
    """Refuses a run's or an experiment's folder, and with `empty` one with any visible file."""
    if holds(folder, RUN_FILE):
        raise UsageError(f"{folder} holds a run. Give the contest a folder of its own.")
    content = os.listdir(folder) if os.path.isdir(folder) else []  # noqa: PTH112, PTH208
    if EXPERIMENT_FILE in content or (empty and any(name[0] != "." for name in content)):
        what = "an experiment" if EXPERIMENT_FILE in content else "other files"
        runs = _runs_near(folder)
        advice = f"To watch a run, name its folder, such as {runs[0]}. " if runs else ""
        raise UsageError(
            f"{folder} holds {what}, and is neither a run nor a contest. {advice}"
            "To start a contest, name a new folder"
            + ("." if EXPERIMENT_FILE in content else ", or run `organise set` on this one.")
        )


def similar_run(folder: Path) -> Path | None:
    """The run that may have been meant by this name of a folder that does not exist."""
    base = next(filter(os.path.isdir, folder.parents), Path())
    typed = folder.name.casefold()
    runs = {run.name.casefold(): run for run in _runs_near(base)}
    swapped = [name for name in runs if sorted(name) == sorted(typed)]
    close = difflib.get_close_matches(typed, runs, 1, cutoff=0.75) or swapped
    return runs[close[0]] if close else None


def _runs_near(folder: Path) -> list[Path]:
    """The runs at most two levels below the folder, the deeper ones first."""
    found = (sorted(folder.glob(f"{depth}/{RUN_FILE}")) for depth in ("*/*", "*"))
    return [file.parent for files in found for file in files]
