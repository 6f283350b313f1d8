"""The Python API. See docs/reference/api.md."""

import inspect
import logging
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from openevolve_lite.commands import runs
from openevolve_lite.config import Config, config_from, load_config
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.files import MAX_SOURCE_BYTES, read_text
from openevolve_lite.search import history, store
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.running import run

Location = str | os.PathLike[str]
ConfigLike = Location | Mapping[str, Any] | None
EvaluatorLike = Location | Callable[..., object] | None

# No such file exists, so a run always takes the stored source. Its folder counts as the project.
_INLINE = "<inline evaluator>"

_log = logging.getLogger("openevolve_lite")


@dataclass(frozen=True)
class EvolutionResult:
    """A run as it stood when it was read."""

    best_code: str = field(repr=False)
    best_score: float
    metrics: dict[str, Any]
    iterations: int
    # The number of failed steps, by kind.
    failures: dict[str, int]
    output_dir: Path

    def steps(self) -> Iterator[dict[str, Any]]:
        """Every step that the run has now, as `export` prints them."""
        with store.opened(self.output_dir) as database:
            yield from database.export()


@dataclass(frozen=True)
class Evaluation:
    """One program's result. If it failed, `score` is None and `error` says why."""

    score: float | None
    error: str | None
    metrics: dict[str, Any]
    artifacts: dict[str, Any] = field(repr=False)


def run_evolution(
    initial_program: Location | None = None,
    evaluator: EvaluatorLike = None,
    config: ConfigLike = None,
    iterations: int | None = None,
    output_dir: Location | None = None,
    *,
    target_score: float | None = None,
    checkpoint_path: Location | None = None,
) -> EvolutionResult:
    """Start a run, as `evolve` does. A string with a line break is code, and any other a path."""
    code = _code(initial_program)
    settings, source = _project(initial_program, evaluator, config)
    settings = settings.changed(max_iterations=iterations, target_score=target_score)
    folder = runs.create_run(
        settings,
        _path(output_dir),
        _path(checkpoint_path),
        _log.warning,
        [InitialProgram.checked("initial_program", code, "The initial program")] if code else (),
        source,
    )
    return _carry_on(folder, settings)


def resume(
    output_dir: Location, iterations: int | None = None, config: ConfigLike = None
) -> EvolutionResult:
    """Carry on a run until it has `iterations` in all, as the `resume` command does."""
    folder = Path(output_dir)
    settings = runs.stored_config(folder)
    if config is not None:
        settings = runs.with_adjustments(settings, _config(config))
    return _carry_on(folder, settings.changed(max_iterations=iterations))


def evaluate(
    program: Location, evaluator: EvaluatorLike = None, config: ConfigLike = None, seed: int = 0
) -> Evaluation:
    """Score one program in the sandbox, as a run would."""
    settings, source = _project(program, evaluator, config)
    code = _code(program) or read_text(Path(program))
    suffix = settings.suffix_for(settings.initial_programs[0])
    try:
        score, result = runs.score(settings, code, suffix, seed, _log.warning, source)
    except CandidateError as error:
        return Evaluation(None, str(error), {}, {})
    return Evaluation(score, None, result.metrics, result.artifacts)


def read_run(output_dir: Location) -> EvolutionResult:
    """Read a run, finished or not, without changing it."""
    folder = Path(output_dir).absolute()
    config = runs.stored_config(folder)
    with store.opened(folder) as database, database.snapshot():
        population = history.load_population(database, config)
        summary, failures = database.fact("summary"), database.tally("error_kind")
    best, state = population.best, population.state
    if not best:
        raise UsageError(f"{folder} has scored no program yet. Resume it first.")
    code = summary["code"] if summary and summary["step"] == state.committed else best.code
    metrics = dict(best.latest.metrics)
    return EvolutionResult(code, best.mean, metrics, state.iterations, failures, folder)


class _Logger(run.Observer):
    def notice(self, text: str) -> None:
        _log.warning(text)


def _carry_on(folder: Path, config: Config) -> EvolutionResult:
    _log.info("Run: %s", folder)
    runs.carry_on(folder, config, _Logger())
    return read_run(folder)


def _config(config: ConfigLike) -> Config:
    if isinstance(config, Mapping):
        loaded, warnings = config_from(config, "the config", Path.cwd())
    elif isinstance(config, str | os.PathLike | None):
        loaded, warnings = load_config(_path(config))
    else:
        raise UsageError(f"The config must be a path or a dict, not {type(config).__name__}.")
    for warning in warnings:
        _log.warning(warning)
    return loaded


def _project(
    program: Location | None, evaluator: EvaluatorLike, config: ConfigLike
) -> tuple[Config, str | None]:
    """The config, and the evaluator's source if that is in no file."""
    file: Location | None = _INLINE
    source: str | None
    if callable(evaluator):
        source = _as_source(evaluator)
    elif not (source := _code(evaluator)):
        file = evaluator
    seed = Path("initial_program.py") if _code(program) else _path(program)
    return runs.with_files(_config(config), config is not None, seed, _path(file)), source


def _path(location: Location | None) -> Path | None:
    return None if location is None else Path(location)


def _code(given: object) -> str | None:
    if not isinstance(given, str) or "\n" not in given:
        return None
    if len(given) > MAX_SOURCE_BYTES:
        raise UsageError(f"The code is longer than the limit of {MAX_SOURCE_BYTES:,} characters.")
    return given.removeprefix("\ufeff").replace("\r\n", "\n")


def _as_source(function: Callable[..., object]) -> str:
    """An evaluator file that holds the function. It is only ever unpickled in the sandbox."""
    home = inspect.getmodule(function)
    # Its module may be out of the sandbox's reach, or start a run when it is imported.
    carried = (
        home if home and home.__name__ not in cloudpickle.list_registry_pickle_by_value() else None
    )
    if carried:
        cloudpickle.register_pickle_by_value(carried)
    try:
        pickled = cloudpickle.dumps(function)
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(
            f"The evaluator cannot be sent to the sandbox: {error}. Put it in a file."
        ) from error
    finally:
        if carried:
            cloudpickle.unregister_pickle_by_value(carried)
    if len(pickled) > MAX_SOURCE_BYTES:
        raise UsageError(
            f"The evaluator and the values that it uses exceed {MAX_SOURCE_BYTES:,} bytes. "
            "Have it read its data from a file."
        )
    return f"import pickle\n\nevaluate = pickle.loads({pickled!r})\n"
