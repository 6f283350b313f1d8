"""`evaluate`, `validate`, `explain` and `book`."""

import os
from pathlib import Path

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked
from openevolve_lite.api.inputs import ConfigLike, EvaluatorLike, Location, OnUpdate, PlayerLike
from openevolve_lite.api.results import (
    BookResult,
    Evaluation,
    EvolutionResult,
    ExplanationResult,
    ValidationResult,
    log,
)
from openevolve_lite.commands import runs, scoring
from openevolve_lite.commands.book import make_book
from openevolve_lite.config import Config
from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.game import PayoffsLike
from openevolve_lite.ipd.players import in_process


@checked
def evaluate(
    program: PlayerLike,
    evaluator: EvaluatorLike = None,
    config: ConfigLike = None,
    seed: int = 0,
    *,
    noise: float | None = None,
    turns: int | None = None,
    prob_end: float | None = None,
    payoffs: PayoffsLike | None = None,
    repetitions: int | None = None,
) -> Evaluation:
    """Score one program on one seed, as a run would.

    Code and files run in the sandbox. An `axelrod.Player` class or instance runs unconfined.
    """
    settings, source = inputs.project_of(None, evaluator, config)
    settings = scoring.with_rules(
        settings, payoffs, prob_end, noise=noise, turns=turns, repetitions=repetitions
    )
    unconfined, opponents = False, {}
    try:
        if source is None and runs.plays_the_field(settings):
            entry = inputs.entry_of(program, settings.file_suffix)
            unconfined = entry.kind == in_process.KIND.name
            found = scoring.evaluate(entry, settings, seed, log.warning)
            score, result, opponents = found.score, found.result, found.opponents
        else:
            score, result = _with_own_evaluator(program, settings, seed, source)
    except CandidateError as error:
        return Evaluation(None, str(error), {}, {}, unconfined=unconfined)
    details = result.metrics, result.artifacts, result.cases
    return Evaluation(score, None, *details, unconfined, opponents)


def _with_own_evaluator(
    program: object, config: Config, seed: int, source: str | None
) -> tuple[float, EvaluationResult]:
    if isinstance(program, EvolutionResult):
        code, suffix = program.best_code, program.suffix
    elif given := inputs.code_of(program):
        code, suffix = given, config.suffix_for("program.py")
    elif isinstance(program, str | os.PathLike):
        code, suffix = read_text(Path(program)), config.suffix_for(os.fspath(program))
    else:
        raise UsageError("With your own evaluator, the program must be a path or code.")
    return runs.score(config, code, suffix, seed, log.warning, source)


@checked
def validate(
    program: PlayerLike,
    config: ConfigLike = None,
    *,
    repetitions: int = 5,
    seed: int = 0,
    noise: float | None = None,
    turns: int | None = None,
    prob_end: float | None = None,
    payoffs: PayoffsLike | None = None,
    robustness: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> ValidationResult:
    """Rank a player or a run's winner among the field, as the `validate` command does."""
    found = scoring.validate(
        _subject(program, config),
        seed=seed,
        repetitions=repetitions,
        noise=noise,
        turns=turns,
        payoffs=payoffs,
        prob_end=prob_end,
        robustness=robustness,
        workers=workers,
        scheduler=scheduler,
        progress=inputs.advance_of(progress),
        notify=log.warning,
    )
    return ValidationResult.of(found)


@checked
def explain(
    program: PlayerLike, config: ConfigLike = None, *, seed: int = 0, progress: OnUpdate = None
) -> ExplanationResult:
    """Explain a player or a run's winner, as the `explain` command does."""
    subject, advance = _subject(program, config), inputs.advance_of(progress)
    return ExplanationResult(**dict(scoring.explain(subject, seed, advance, log.warning)))


@checked
def book(
    program: PlayerLike,
    config: ConfigLike = None,
    *,
    output: Location | None = None,
    max_minutes: float | None = None,
    matches: int | None = None,
    refit: int = 0,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: OnUpdate = None,
) -> BookResult:
    """Plan an opening book for a player or a run's winner, as the `book` command does."""
    path = inputs.path_of(output)
    if path:
        core = program if isinstance(program, str | Path) and not inputs.code_of(program) else None
        outputs.claim(path, ".py", others=[core])
    subject = _subject(program, config)
    made = make_book(
        subject.entry,
        subject.config,
        seed=seed,
        matches=matches,
        max_minutes=max_minutes,
        refit=refit,
        workers=workers,
        scheduler=scheduler,
        progress=inputs.advance_of(progress),
        notify=log.warning,
    )
    if path:
        outputs.save(path, made.code)
    return BookResult(**{name: getattr(made, name) for name in BookResult.__dataclass_fields__})


def _subject(program: PlayerLike, config: ConfigLike) -> scoring.Subject:
    """A run, as a folder or a result, brings its own config."""
    settings = None if config is None else inputs.config_of(config)
    if isinstance(program, EvolutionResult):
        program = program.output_dir
    # Unlike Path.is_dir, this takes a name that is too long for a path.
    is_run = isinstance(program, str | os.PathLike) and os.path.isdir(program)  # noqa: PTH112
    given = Path(program) if is_run else inputs.entry_of(program)
    return scoring.subject_of(given, settings, log.warning)
