"""An experiment: each config over the same run seeds and folds, one run after another."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from openevolve_lite.commands import runs
from openevolve_lite.commands.experiments.manifest import FILE, Manifest
from openevolve_lite.commands.experiments.recipe import differences, recipe_of
from openevolve_lite.config import Config
from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.search import initial, store
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.running import start
from openevolve_lite.search.running.observer import Observer, RunProgress
from openevolve_lite.workers import open_pool

MAX_RUNS = 10_000

# Told how many iterations of the whole experiment are done, and how many it has.
Advance = Callable[[int, int], None]


@dataclass(frozen=True)
class PlannedRun:
    # GROUP/RUN, below the experiment's folder.
    place: str
    config: Config


def group_names(configs: Sequence[Path]) -> list[str]:
    """Each file's stem, or its folder's name and stem where stems are the same."""
    paths = [path.absolute() for path in configs]
    for names in ([each.stem for each in paths], [f"{p.parent.name}-{p.stem}" for p in paths]):
        if len({name.casefold() for name in names}) == len(names):
            return names
    raise UsageError("Two configs have the same name. Give each once, and a name of its own.")


def plan_runs(
    configs: Mapping[str, Config], seeds: Sequence[int], folds: int | None
) -> list[PlannedRun]:
    """Seed by seed, so that an experiment which is cut short still compares like with like."""
    if len(configs) * len(seeds) * (folds or 1) > MAX_RUNS:
        raise UsageError(f"An experiment may have {MAX_RUNS:,} runs. Lower --runs or --folds.")
    settled = {}
    for name, config in configs.items():
        if folds and (not runs.uses_the_game(config) or config.search.hall_of_fame):
            raise UsageError(f"{name} does not play a field, so --folds has none to hold out.")
        # Settled now, so that a key which appears or goes before a resume is noticed as a change.
        settled[name] = config.changed(mutator=registry.chosen(config).name)
    parts = {
        f"-fold-{at}": {"holdout": 1 / (folds or 1), "holdout_fold": at} for at in range(folds or 0)
    }
    return [
        PlannedRun(f"{name}/seed-{seed}{ending}", config.changed(random_seed=seed, game=game))
        for seed in seeds
        for ending, game in (parts or {"": {}}).items()
        for name, config in settled.items()
    ]


def run_experiment(
    configs: Mapping[str, Config],
    folder: Path,
    seeds: Sequence[int],
    folds: int | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    notice: runs.Notice = lambda text: None,
    advance: Advance = lambda done, total: None,
) -> list[Path]:
    """Finish the runs that `folder` lacks, and give the folders of all that were asked for."""
    planned = plan_runs(configs, seeds, folds)
    manifest = _enrol(folder, planned, folds)
    ended = {it.place for it in planned if manifest.runs[it.place] == it.config.max_iterations}
    # A finished run's scores must not be averaged with later ones by another evaluator.
    due = [it for it in planned if it.place not in ended or not _is_current(folder, it)]
    total = sum(each.config.max_iterations for each in planned)
    done = total - sum(each.config.max_iterations for each in due)
    # Every run of a config has the same remarks to make.
    once = functools.cache(notice)

    def iterated(progress: RunProgress) -> None:
        advance(done + progress.iteration, total)

    if due:
        wanted = max(each.config.evaluator.parallel_evaluations for each in due)
        with open_pool(workers or min(wanted, os.cpu_count() or 1), scheduler) as pool:
            for number, each in enumerate(due, len(planned) - len(due) + 1):
                notice(f"Run {number} of {len(planned)}: {folder / each.place}")
                if not store.has_begun(folder / each.place):
                    runs.create_run(each.config, folder / each.place, None, once)
                observer, crew = Observer(once, iterated=iterated), start.Crew(pool=pool)
                search = each.place not in ended
                runs.carry_on(folder / each.place, each.config, observer, crew, search)
                manifest.runs[each.place] = each.config.max_iterations
                manifest.write(folder)
                done += each.config.max_iterations
    return [folder / each.place for each in planned]


def _is_current(folder: Path, run: PlannedRun) -> bool:
    with store.opened(folder / run.place) as database:
        return start.is_current(database, run.config)


def _enrol(folder: Path, planned: Sequence[PlannedRun], folds: int | None) -> Manifest:
    """Add the runs to the folder's manifest, once it is sure that all of them belong there."""
    if (folder / store.FILE).exists():
        raise UsageError(f"{folder} holds a run. Choose another folder for the experiment.")
    outputs.claim(folder / FILE)
    manifest = Manifest.read(folder) or Manifest(folds=folds)
    if manifest.folds != folds:
        began = f"with --folds {manifest.folds}" if manifest.folds else "without --folds"
        raise UsageError(f"{folder} was begun {began}. Keep to that, or choose another folder.")
    for each in planned:
        programs = initial.read(each.config)
        if store.has_begun(folder / each.place):
            _check_unchanged(folder / each.place, each.config, programs)
            manifest.runs.setdefault(each.place, None)
        else:
            manifest.runs[each.place] = None
    manifest.write(folder)
    return manifest


def _check_unchanged(
    folder: Path, config: Config, programs: Sequence[initial.InitialProgram]
) -> None:
    """Refuse to go on with a run under other settings than it began with."""
    with store.opened(folder) as database:
        begun = Config.model_validate(database.fact("config"))
        first = [initial.InitialProgram(**each) for each in database.fact("seeds")]
        state = database.state()
    changed = differences([recipe_of(begun, first), recipe_of(config, programs)])
    if state.iterations <= config.max_iterations:
        changed.pop("max_iterations", None)
    if changed:
        listed = "; ".join(f"{key} was {old}, and is {new}" for key, (old, new) in changed.items())
        raise UsageError(
            f"{folder} was begun with other settings: {listed}. "
            "Restore them, rename the config, or choose another folder."
        )
