"""`evaluate` and `validate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from openevolve_lite.cli import options, terminal
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.files import read_text

if TYPE_CHECKING:
    from openevolve_lite.config import Config
    from openevolve_lite.ipd.players.sources import Entry
    from openevolve_lite.ipd.settings import Setup
    from openevolve_lite.ipd.validation.ranking import Validation

Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="As axelrod.Tournament takes it.")]
Noise = Annotated[float | None, Option(help="The chance that a move is flipped.")]
Turns = Annotated[int | None, Option(help="Turns in a match.")]

TOP = 10


def evaluate(
    program: Annotated[str, Argument(help="A strategy's file, or an axelrod name.")],
    evaluator: Annotated[Path | None, Argument(help="Instead of the config's.")] = None,
    config: options.ConfigFile = None,
    seed: Seed = 0,
    noise: Noise = None,
    turns: Turns = None,
    repetitions: Annotated[int | None, Option(help="Matches against each opponent.")] = None,
    as_json: options.Json = False,
    log_level: options.Level = None,
) -> None:
    """Score one strategy against the field, or one program with your own evaluator."""
    from openevolve_lite.commands import runs

    loaded = runs.with_files(
        options.read_config(config, log_level), config is not None, None, evaluator
    ).changed(game={"noise": noise, "turns": turns, "repetitions": repetitions})
    shipped = runs.plays_the_field(loaded)
    try:
        if shipped:
            name, score, result = _play_the_field(program, loaded, seed)
        else:
            name, code, suffix = program, read_text(Path(program)), loaded.suffix_for(program)
            score, result = runs.score(loaded, code, suffix, seed, options.notices(loaded))
    except CandidateError as error:
        if not as_json:
            raise
        terminal.say_json({"score": None, "error": str(error), "metrics": {}, "artifacts": {}})
        raise Exit(1) from None
    facts = result.metrics | result.artifacts
    if as_json:
        found = {"metrics": result.metrics, "artifacts": result.artifacts}
        terminal.say_json({"score": score, "error": None, **found})
    elif shipped:
        _show_artifacts(f"{name}: {score:.4f} per turn", facts)
    else:
        terminal.say(f"{name}: {score:.4f}\n")
        terminal.say_table(["name", "value"], [(key, str(each)) for key, each in facts.items()])


def _play_the_field(
    program: str, config: "Config", seed: int
) -> tuple[str, float, EvaluationResult]:
    """Without the evaluator file, which takes neither an axelrod name nor a binary."""
    from openevolve_lite.ipd.objectives import scoring
    from openevolve_lite.ipd.players.sources import as_player, read_entry

    setup, entry = _setup(config), read_entry(program)
    result = scoring.score(as_player(entry, setup.sandbox, setup.evaluator.timeout), setup, seed)
    return entry.name, result.metrics["combined_score"], result


def _show_artifacts(title: str, facts: dict[str, Any]) -> None:
    from openevolve_lite.ipd.engine.traces import LEGEND

    terminal.say(f"{title} against {len(facts['opponent_scores'])} opponents\n")
    numbers = [(name, f"{each:.4f}") for name, each in facts.items() if isinstance(each, float)]
    terminal.say_table(["measure", ">value"], numbers)
    terminal.say(f"\nWhere most is lost. {LEGEND}\n{facts['worst_matches']}")


def validate(
    subject: Annotated[str, Argument(metavar="RUN|PROGRAM", help="A run's winner, or a strategy.")],
    config: options.ConfigFile = None,
    repetitions: Annotated[int, Option(min=1, max=100)] = 5,
    seed: Seed = 0,
    noise: Noise = None,
    turns: Turns = None,
    robustness: Annotated[
        bool, Option(help="Also rank it under noise and with an unknown match length.")
    ] = True,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Rank a strategy in a full round robin with the field."""
    from openevolve_lite.ipd.players.sources import read_entry
    from openevolve_lite.ipd.validation import ranking
    from openevolve_lite.search import store
    from openevolve_lite.workers import open_pool

    run = Path(subject) if os.path.isdir(subject) else None  # noqa: PTH112
    loaded = options.stored_config(run) if run and not config else options.read_config(config)
    setup = _setup(loaded.changed(game={"noise": noise, "turns": turns}))
    entry = _winner(run) if run else read_entry(subject)
    with (
        open_pool(workers or os.cpu_count() or 1, scheduler) as pool,
        terminal.progress("Round robin") as advance,
    ):
        found = ranking.validate(entry, setup, seed, repetitions, pool, advance, robustness)
    if run and setup.game == options.stored_config(run).game:
        with store.opened(run) as database:
            database.set_facts(validation=found.model_dump() | {"code": entry.content.decode()})
    if as_json:
        terminal.say_json(found.model_dump())
    else:
        _show_validation(entry.name, found)


def _setup(config: "Config") -> "Setup":
    from openevolve_lite import sandbox

    for gap in sandbox.check(config.sandbox):
        terminal.note(gap)
    return config.setup


def _winner(run: Path) -> "Entry":
    from openevolve_lite.ipd.players.sources import read_file
    from openevolve_lite.search import store

    with store.opened(run) as database:
        path = run / f"best_program{database.fact('evaluator')['suffix']}"
    if not path.exists():
        raise UsageError(f"{run} has no winner yet. Resume it first.")
    return read_file(path)


def _show_validation(name: str, found: "Validation") -> None:
    terminal.say(
        f"{name} ranks {found.rank} of {len(found.standings)} with {found.score:.4f} per turn "
        f"({found.repetitions} repetitions, seed {found.seed})\n"
    )
    rows = [
        [str(rank), each.name, f"{each.score:.4f}"]
        for rank, each in enumerate(found.standings, 1)
        if rank <= TOP or rank == found.rank
    ]
    terminal.say_table([">rank", "player", ">score"], rows)
    if found.conditions:
        terminal.say("\nA strategy that is fitted to one field may do badly outside it:\n")
        rows = [
            [
                each.name,
                str(each.rank),
                f"{each.score:.4f}",
                f"{each.rival.score:.4f}",
                each.rival.name,
            ]
            for each in found.conditions
        ]
        terminal.say_table(["condition", ">rank", ">score", ">best other", ""], rows)
    for condition, error in found.failures.items():
        terminal.say(f"\nWith {condition}, it fails: {error}")


COMMANDS = [evaluate, validate]
