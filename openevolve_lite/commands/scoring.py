"""What `evaluate`, `validate` and `explain` do, and what a RUN|PROGRAM argument stands for."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from openevolve_lite import sandbox
from openevolve_lite.commands import runs
from openevolve_lite.config import Config, load_config
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import Played
from openevolve_lite.ipd.explaining import explain as explaining
from openevolve_lite.ipd.explaining.findings import Explanation
from openevolve_lite.ipd.game import MIRRORED, PayoffsLike, read_payoffs
from openevolve_lite.ipd.objectives import fitness, scoring
from openevolve_lite.ipd.objectives.fitness import Counts
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player, read_entry, read_file
from openevolve_lite.ipd.validation import checks
from openevolve_lite.ipd.validation.findings import Findings
from openevolve_lite.ipd.validation.round_robin import Map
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
    # By opponent: each side's payoff per turn, and its share of cooperation.
    opponents: dict[str, dict[str, float]] = field(default_factory=dict)


def with_rules(
    config: Config, payoffs: PayoffsLike | None, prob_end: float | None, **game: float | None
) -> Config:
    """The config with these keys of its game changed, where they are not None."""
    if prob_end is not None:
        # As in a config, a match that ends by chance is cut only if `turns` is given too.
        config = config.model_copy(update={"game": config.game.model_copy(update={"turns": None})})
    points = None if payoffs is None else read_payoffs(payoffs)
    return config.changed(game={"payoffs": points, "prob_end": prob_end, **game})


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
    payoffs: PayoffsLike | None = None,
    prob_end: float | None = None,
    robustness: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = _ignore,
    notify: Notify = _ignore,
) -> Findings:
    """Rank a strategy among the field. Raises CandidateError if it fails there."""
    config = with_rules(subject.config, payoffs, prob_end, noise=noise, turns=turns)
    _tell_of_the_field(config, notify)
    setup, initial = config.setup, _initial_programs(subject)
    rows = len(field_of(setup)) * (1 + robustness * len(checks.further_rules(setup)))
    with _rows_played(config, workers, scheduler, lambda done: progress(done, rows)) as map_rows:
        found = checks.validate(
            subject.entry, setup, seed, repetitions, robustness, initial, map_rows
        )
    try:
        if robustness:
            brief = explaining.explain(subject.entry, setup, seed, brief=True, with_parts=False)
            found.checks = brief.checks
    except CandidateError as error:
        found.failures["other seeds"] = str(error)
    progress(rows, rows)
    _keep("validation", found, subject, config, notify)
    return found


def explain(
    subject: Subject, seed: int, progress: Callable[[int, int], None], notify: Notify
) -> Explanation:
    """Raises CandidateError if the strategy fails against the field."""
    _tell_of_the_field(subject.config, notify)
    found = explaining.explain(subject.entry, subject.config.setup, seed, advance=progress)
    _keep("explanation", found, subject, subject.config, notify)
    return found


@contextmanager
def _rows_played(
    config: Config, workers: int | None, scheduler: str | None, on_row: Callable[[int], None]
) -> Iterator[Map]:
    """A field of kernels is played in this process, in less time than workers take to start."""
    done = itertools.count(1)

    def counted(rows: Iterable[Counts]) -> Iterator[Counts]:
        for row in rows:
            on_row(next(done))
            yield row

    if not scheduler and field_of(config.setup).kernels(config.game.rules).are_all:
        yield lambda job, rows: counted(map(job, rows))
    else:
        with open_pool(workers or os.cpu_count() or 1, scheduler) as pool:
            yield lambda job, rows: counted(pool.map(job, rows))


def _tell_of_the_field(config: Config, notify: Notify) -> None:
    for gap in sandbox.check(config.sandbox):
        notify(gap)
    if notice := field_of(config.setup).notice:
        notify(notice)


def _play_the_field(entry: Entry, config: Config, seed: int, notify: Notify) -> Scored:
    _tell_of_the_field(config, notify)
    setup = config.setup.without_rivals
    player, objective = (
        as_player(entry, setup.sandbox, setup.evaluator.timeout),
        objective_of(setup),
    )
    sets = scoring.play_all(player, objective, seed)
    result = scoring.score(player, setup, seed, sets)
    return Scored(
        entry.name,
        result.metrics["combined_score"],
        result,
        objective.score_name,
        field_of(setup).part(held_out=True).names,
        _by_opponent(next(iter(sets.values()))),
    )


def _by_opponent(played: Played) -> dict[str, dict[str, float]]:
    columns, ours = {}, played.by_opponent(played.counts)
    for side, counts in (("", ours), ("opponent_", ours[..., MIRRORED])):
        columns[f"{side}payoff"] = fitness.per_turn(counts, played.matches.rules.payoffs).mean(-1)
        columns[f"{side}cooperation"] = fitness.shares(counts)[:, :2].sum(-1)
    return {
        name: {title: float(column[at]) for title, column in columns.items()}
        for at, name in enumerate(played.matches.opponents.names)
    }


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
    if subject.run:
        with store.opened(subject.run) as database:
            programs = database.fact("seeds")
        return [Entry(it["name"], subject.entry.kind, it["code"].encode()) for it in programs]
    entries = []
    for path in subject.config.initial_programs:
        # They are only for comparison, so one that is missing or no player is left out.
        with suppress(UsageError):
            entries.append(read_file(Path(path)))
    return entries


def _keep(fact: str, found: BaseModel, subject: Subject, config: Config, notify: Notify) -> None:
    """A run keeps findings and shows them in its report, if they are from its own game."""
    if not subject.run:
        return
    if config.game != runs.stored_config(subject.run).game:
        notify("The game is not the run's own, so the run and its report stay as they are.")
        return
    # Imported here because the templates are slow to load, and only a run has a report.
    from openevolve_lite.report.gather import write_run_report

    kept = found.model_dump() | {"code": subject.entry.content.decode()}
    try:
        with store.opened(subject.run, write=True) as database:
            database.set_facts(**{fact: kept})
        write_run_report(subject.run)
    except (UsageError, WorkError) as error:
        notify(f"The run's report does not show this {fact}. {error}")
