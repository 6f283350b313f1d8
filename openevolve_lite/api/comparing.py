"""`compare`."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked, wrong
from openevolve_lite.api.inputs import Location, OnUpdate
from openevolve_lite.api.results import ComparisonResult, EvolutionResult, log
from openevolve_lite.commands.experiments import compare as comparing
from openevolve_lite.errors import UsageError

RunLike = Location | EvolutionResult


@checked
def compare(
    *runs: RunLike | Iterable[RunLike],
    csv: Location | None = None,
    page: Location | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> ComparisonResult:
    """Set runs side by side, as the `compare` command does. A folder stands for the runs in it."""
    if not (folders := list(_folders(runs))):
        raise UsageError("compare() needs a run, or a folder of runs.")
    comparing.check_outputs(inputs.path_of(page), inputs.path_of(csv))
    advance = inputs.advance_of(progress)
    study = comparing.compare(folders, workers=workers, scheduler=scheduler, advance=advance)
    comparing.save(study, inputs.path_of(page), inputs.path_of(csv))
    for warning in study.warnings:
        log.warning(warning)
    groups = [each.summary() for each in study.groups]
    return ComparisonResult(groups, study.rows, study.curves, study.warnings)


def _folders(given: object) -> Iterator[Path]:
    if isinstance(given, EvolutionResult):
        yield given.output_dir
    elif isinstance(given, str | os.PathLike) and "\0" not in os.fspath(given):
        yield Path(given)
    elif isinstance(given, Iterable) and not isinstance(given, str):
        for each in given:
            yield from _folders(each)
    else:
        raise wrong("compare(): a run", "a folder or an EvolutionResult", given)
