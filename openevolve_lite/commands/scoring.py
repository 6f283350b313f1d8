"""What `evaluate` and `validate` do, and what a RUN|PROGRAM argument stands for."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from openevolve_lite import sandbox
from openevolve_lite.commands import runs
from openevolve_lite.config import Config, load_config
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.files import read_text
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player, read_entry, read_file
from openevolve_lite.ipd.validation import checks
from openevolve_lite.ipd.validation.findings import Findings
from openevolve_lite.search import store
from openevolve_lite.workers import open_pool

# Told a remark for the user.
Notify = Callable[[str], None]


def _ignore(*_: object) -> None:
    """The callback of a caller who does not want to be told."""


@dataclass(frozen=True)
class Subject:
    """A strategy to be judged, with the config that gives its field and rules."""

    entry: Entry
    config: Config
    # The folder of the run that it won, if it was named by that.
    run: Path | None = None


@dataclass(frozen=True)
class Scored:
    """One program's result on one seed."""

    name: str
    score: float
    result: EvaluationResult
    # What the score is, such as "payoff per turn". None with a user's own evaluator.
    measure: str | None = None
    # The field's opponents that the search never meets, and that this score leaves out.
    held_out: Sequence[str] = ()


def subject_of(
    given: str | Path | Entry, config: Config | Path | None = None, notify: Notify = _ignore
) -> Subject:
    """From a run's folder, a player's file, a library name or an entry.

    Without a config, a run brings its own, and anything else gets the default one.
    """
    # Unlike Path.is_dir, this takes a name that is too long for a path.
    run = None if isinstance(given, Entry) or not os.path.isdir(given) else Path(given)  # noqa: PTH112
    if run and config is None:
        config = runs.stored_config(run)
    elif not isinstance(config, Config):
        config, warnings = load_config(config)
        for warning in warnings:
            notify(f"Warning: {warning}")
    return Subject(_winner(run) if run else _entry(given), config, run)


def evaluate(
    program: str | Path | Entry, config: Config, seed: int = 0, notify: Notify = _ignore
) -> Scored:
    """Score a program with the config's evaluator. Raises CandidateError if it fails."""
    if runs.plays_the_field(config):
        # Not through the evaluator's file, which takes neither a library name nor an executable.
        return _play_the_field(_entry(program), config, seed, notify)
    if isinstance(program, Entry):
        raise UsageError(f"{config.evaluator.file} takes a program's file. Give one.")
    code, suffix = read_text(Path(program)), config.suffix_for(program)
    return Scored(str(program), *runs.score(config, code, suffix, seed, notify))


def validate(
    subject: Subject,
    *,
    seed: int = 0,
    repetitions: int = 5,
    noise: float | None = None,
    turns: int | None = None,
    robustness: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = _ignore,
    notify: Notify = _ignore,
) -> Findings:
    """Rank a strategy among the field. Raises CandidateError if it fails there.

    A run keeps the findings and shows them in its report, if they are from its own game.
    """
    config = subject.config.changed(game={"noise": noise, "turns": turns})
    for gap in sandbox.check(config.sandbox):
        notify(gap)
    initial = _initial_programs(subject)
    with open_pool(workers or os.cpu_count() or 1, scheduler) as pool:
        found = checks.validate(
            subject.entry, config.setup, seed, repetitions, pool, progress, robustness, initial
        )
    if subject.run and config.game != runs.stored_config(subject.run).game:
        notify("The game is not the run's own, so the run and its report stay as they are.")
    elif subject.run:
        try:
            _keep(found, subject.entry, subject.run)
        except (UsageError, WorkError) as error:
            notify(f"The run's report does not show this validation. {error}")
    return found


def _play_the_field(entry: Entry, config: Config, seed: int, notify: Notify) -> Scored:
    for gap in sandbox.check(config.sandbox):
        notify(gap)
    setup = config.setup.without_rivals
    result = scoring.score(as_player(entry, setup.sandbox, setup.evaluator.timeout), setup, seed)
    score, measure = result.metrics["combined_score"], objective_of(setup).score_name
    return Scored(entry.name, score, result, measure, field_of(setup).part(held_out=True).names)


def _entry(given: str | Path | Entry) -> Entry:
    if isinstance(given, Entry):
        return given
    return read_entry(given) if isinstance(given, str) else read_file(given)


def _winner(run: Path) -> Entry:
    with store.opened(run) as database:
        path = run / f"best_program{database.fact('evaluator')['suffix']}"
    if not path.exists():
        raise UsageError(f"{run} has no winner yet. Resume it first.")
    return read_file(path)


def _initial_programs(subject: Subject) -> list[Entry]:
    """A run's own, as it stored them, or else the config's."""
    if not subject.run:
        return _players_among(list(map(Path, subject.config.initial_programs)))
    with store.opened(subject.run) as database:
        programs = database.fact("seeds")
    kind = subject.entry.kind
    return [Entry(each["name"], kind, each["code"].encode()) for each in programs]


def _players_among(paths: list[Path]) -> list[Entry]:
    """They are only for comparison, so one that is missing or no player is left out."""
    entries = []
    for path in paths:
        with suppress(UsageError):
            entries.append(read_file(path))
    return entries


def _keep(found: Findings, winner: Entry, run: Path) -> None:
    # Imported here because the templates are slow to load, and only a run has a report.
    from openevolve_lite.report.gather import write_run_report

    with store.opened(run, write=True) as database:
        database.set_facts(validation=found.model_dump() | {"code": winner.content.decode()})
    write_run_report(run)
