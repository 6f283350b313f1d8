"""What `init`, `evolve`, `resume`, `ask` and `tell` do, for the command line and the Python API."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from openevolve_lite import sandbox
from openevolve_lite.commands.blocking import wait_for
from openevolve_lite.config import STARTER, Config, default_config, resuming
from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search import store
from openevolve_lite.search.compat import foreign_checkpoint
from openevolve_lite.search.evaluating import sources
from openevolve_lite.search.evaluating.evaluator import Evaluator
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.running import run
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew
from openevolve_lite.workers import open_pool

Notice = Callable[[str], None]


def start_project(folder: Path) -> None:
    """Copy the shipped config, evaluator and initial programs. No file is replaced."""
    programs = sorted(path.relative_to(STARTER) for path in STARTER.glob("seeds/*.py"))
    names = [Path("config.yaml"), Path("evaluator.py"), *programs]
    if taken := [name for name in names if (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} exists already. Choose another folder.")
    outputs.claim_folder(folder / "seeds")
    for name in names:
        outputs.save(folder / name, (STARTER / name).read_bytes())


def with_files(
    config: Config, config_given: bool, program: Path | None, evaluator: Path | None
) -> Config:
    """The config with the files that were named beside it."""
    config = config.changed(
        initial_programs=program and [str(program.absolute())],
        evaluator={"file": evaluator and str(evaluator.absolute())},
    )
    is_shipped = (
        not config_given and default_config().resolve() == STARTER.resolve() / "config.yaml"
    )
    if is_shipped and not uses_the_game(config):
        # The shipped config's axes are metrics of the game.
        return config.changed(database={"feature_dimensions": []})
    return config


def uses_the_game(config: Config) -> bool:
    """Whether the evaluator has the game as its task, also if it wraps the game's `evaluate`."""
    return _sources(config).task is not None


def _sources(config: Config) -> sources.Sources:
    path = Path(config.evaluator.file or "")
    return sources.read(path, read_text(path) if path.is_file() else "")


def plays_the_field(config: Config) -> bool:
    """Whether the evaluator passes on the game's own `evaluate`, so that the game can stand in."""
    return _sources(config).passes_on_evaluate


def create_run(
    config: Config,
    output: Path | None,
    checkpoint: Path | None,
    notice: Notice,
    programs: Sequence[InitialProgram] = (),
    source: str | None = None,
) -> Path:
    """`programs`, or those of a checkpoint, and `source` stand in for the config's files."""
    registry.chosen(config)
    folder = output or _new_folder()
    if checkpoint:
        if folder.resolve().is_relative_to(checkpoint.resolve()):
            raise UsageError(f"{folder} is in the checkpoint. Choose another folder for the run.")
        programs = foreign_checkpoint.read(checkpoint, config.database, notice)
    run.create(folder, config, programs, source, written=config.written)
    return folder


def branch_run(folder: Path, iteration: int, new_folder: Path, config: Config) -> None:
    registry.chosen(config)
    run.branch(folder, iteration, new_folder)


def _new_folder() -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (Path("checkpoints", f"{stamp}-{at}" if at else stamp) for at in range(1000))
    return next(name for name in names if not name.exists())


def stored_config(folder: Path) -> Config:
    with store.opened(folder) as database:
        return Config.model_validate(database.fact("config"))


def adjusted_config(folder: Path, newer: Config) -> Config:
    """The run's config with what `newer` may change in it. Any other change is refused."""
    with store.opened(folder) as database:
        at_start = database.fact("written")
    return resuming.adjusted(stored_config(folder), newer, at_start)


def carry_on(
    folder: Path, config: Config, observer: Observer, crew: Crew, search: bool = True
) -> run.Ending:
    """Run until a budget is spent, close, and write the report."""
    try:
        with store.locked(folder) as database:
            outputs.claim(folder / "report.html")
            if (folder / "report.html").exists():
                refresh_report(folder)
            ending = wait_for(run.finish(folder, database, config, observer, crew, search))
    except BaseException:
        if not store.is_running(folder):
            refresh_report(folder)
        raise
    # Imported this late so that it does not delay the start.
    from openevolve_lite.report.gather import write_run_report

    write_run_report(folder)
    return ending


def refresh_report(folder: Path) -> None:
    """Show the run as it stands. A page that cannot be written must not hide why a run stopped."""
    from openevolve_lite.report.gather import write_run_report

    with suppress(UsageError, WorkError):
        write_run_report(folder, play=False)


def score(
    config: Config, code: str, suffix: str, seed: int, notice: Notice, source: str | None = None
) -> tuple[float, EvaluationResult]:
    """Call the config's evaluator as a run would. Raises CandidateError if the program fails."""
    for gap in sandbox.check(config.sandbox):
        notice(gap)
    source = read_text(Path(config.evaluator.file or "")) if source is None else source
    evaluator = Evaluator.of(config, source, suffix, notice)
    # On a worker, because this process holds the keys.
    with open_pool(1, env=evaluator.grants.env) as pool:
        return pool.submit(Evaluator.evaluate, evaluator, code, seed, {}).result()
