"""`run_evolution`, `resume` and `read_run`."""

from pathlib import Path

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked
from openevolve_lite.api.inputs import ConfigLike, EvaluatorLike, Location, OnUpdate
from openevolve_lite.api.results import EvolutionResult, FrontRow, ProgressUpdate, log
from openevolve_lite.commands import runs
from openevolve_lite.config import Config
from openevolve_lite.errors import UsageError
from openevolve_lite.search import history, store
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.running.observer import Observer, RunProgress
from openevolve_lite.search.running.start import Crew


@checked
def run_evolution(
    initial_program: Location | None = None,
    evaluator: EvaluatorLike = None,
    config: ConfigLike = None,
    iterations: int | None = None,
    output_dir: Location | None = None,
    *,
    target_score: float | None = None,
    checkpoint_path: Location | None = None,
    seed: int | None = None,
    max_minutes: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> EvolutionResult:
    """Start a run, as `evolve` does. A string with a line break is code, and any other a path."""
    code = inputs.code_of(initial_program)
    settings, source = inputs.project_of(initial_program, evaluator, config)
    settings = settings.changed(
        max_iterations=iterations,
        target_score=target_score,
        random_seed=seed,
        max_minutes=max_minutes,
    )
    folder = runs.create_run(
        settings,
        inputs.path_of(output_dir),
        inputs.path_of(checkpoint_path),
        log.warning,
        [InitialProgram.checked("initial_program", code, "The initial program")] if code else (),
        source,
    )
    return _carry_on(folder, settings, workers, scheduler, progress)


@checked
def resume(
    output_dir: Location,
    iterations: int | None = None,
    config: ConfigLike = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> EvolutionResult:
    """Carry on a run until it has `iterations` in all, as the `resume` command does."""
    folder = Path(output_dir)
    settings = runs.stored_config(folder)
    if config is not None:
        settings = runs.adjusted_config(folder, inputs.config_of(config))
    settings = settings.changed(max_iterations=iterations)
    return _carry_on(folder, settings, workers, scheduler, progress)


@checked
def read_run(output_dir: Location) -> EvolutionResult:
    """Read a run, finished or not, without changing it."""
    folder = Path(output_dir).absolute()
    config = runs.stored_config(folder)
    with store.opened(folder) as database, database.snapshot():
        best = history.load_population(database, config).best
        status, final = history.status(database), history.final_summary(database)
        suffix = database.fact("evaluator")["suffix"]
    if not best or status.best_score is None:
        raise UsageError(f"{folder} has scored no program yet. Resume it first.")
    front = final.front if final else []
    return EvolutionResult(
        best_code=final.code if final else best.code,
        best_score=status.best_score,
        metrics=dict(final.metrics if final else best.latest.metrics),
        iterations=status.iterations,
        failures=status.failures,
        output_dir=folder,
        fresh_score=status.fresh_score,
        unseen_score=status.unseen_score,
        held_out_score=status.held_out_score,
        tokens=status.tokens,
        cost=status.cost,
        front=[FrontRow(each.lines, each.characters, each.score, each.code) for each in front],
        suffix=suffix,
    )


def _carry_on(
    folder: Path, config: Config, workers: int | None, scheduler: str | None, progress: OnUpdate
) -> EvolutionResult:
    def iterated(now: RunProgress) -> None:
        if progress:
            facts = now.best_score, now.failures, now.tokens
            progress(ProgressUpdate(now.iteration, now.total, *facts))

    log.info("Run: %s", folder)
    observer = Observer(log.warning, iterated=iterated)
    ending = runs.carry_on(folder, config, observer, Crew(workers, scheduler))
    if (replay := ending.summary.replay) and not replay.agrees:
        log.warning(replay.warning)
    return read_run(folder)
