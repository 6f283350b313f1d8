"""What `compare` needs of one run. A closing score that the run lacks is played here."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from openevolve_lite import sandbox
from openevolve_lite.commands.experiments.recipe import Code, Recipe, recipe_of
from openevolve_lite.config import Config
from openevolve_lite.config.keys import digest
from openevolve_lite.disk import scratch
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.programs.size import size_of
from openevolve_lite.report.render.comparison import CurvePoint, RunRow
from openevolve_lite.search import history, store, trials
from openevolve_lite.search.evaluating import sources
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.summary import HELD_OUT, UNSEEN
from openevolve_lite.workers import open_pool


@dataclass(frozen=True)
class RunReading:
    folder: Path
    config: Config
    recipe: Recipe
    # The winner, or the leader so far, and the ending of its file.
    code: str
    suffix: str
    plays_the_field: bool
    # These two are without their group's name, which depends on the other runs.
    row: RunRow
    curve: list[CurvePoint]

    @property
    def score_name(self) -> str:
        return objective_of(self.config.setup).score_name if self.plays_the_field else ""


def read(folder: Path) -> RunReading | None:
    """None if the run has scored no program yet."""
    with store.opened(folder) as database, database.snapshot():
        config, evaluator = (
            Config.model_validate(database.fact("config")),
            database.fact("evaluator"),
        )
        status, final = history.status(database), history.final_summary(database)
        if status.best_program is None or status.best_score is None:
            return None
        code = final.code if final else database.code(status.best_program)
        recipe = recipe_of(config, [InitialProgram(**each) for each in database.fact("seeds")])
        axelrod = database.fact("versions")["axelrod"]
        basis = database.state().basis
        curve = list(_curve(database, str(folder)))
        # A reply given to `tell` was served by no endpoint, and cost this run nothing.
        priced = all(call.cost is not None for call in database.charges() if call.served_by)
    # By the stored text, which is what gave the scores. The file may have changed since.
    path = Path(config.evaluator.file or "")
    is_game = sources.read(path, evaluator["source"]).passes_on_evaluate
    task = evaluator.get("task")
    text = "the game's" if is_game else evaluator["source"]
    recipe["evaluator.source"] = Code("the game's" if is_game else path.name, digest(text))
    modules = {name for name in basis if name.endswith(".py")} - {path.name}
    recipe |= {f"evaluator.source ({name})": basis[name] for name in sorted(modules)}
    if task:
        recipe["axelrod"] = axelrod
    if task and basis.get(sources.PACKAGE) != sources.package_stamp():
        # Another release generated other opponents, and scores against the two must not be mixed.
        status = replace(status, unseen_score=None)
        if is_game and not config.search.hall_of_fame:
            status = replace(status, fresh_score=None)
    row = RunRow(
        group="",
        run=str(folder),
        seed=config.random_seed,
        fold=config.game.holdout_fold if task and config.game.holdout else None,
        finished=final is not None,
        iterations=status.iterations,
        fresh_score=status.fresh_score,
        unseen_score=status.unseen_score,
        held_out_score=status.held_out_score,
        search_score=status.best_score or 0,
        tokens=status.tokens,
        cost=status.cost if priced else None,
        **size_of(code, evaluator["suffix"])._asdict(),
    )
    return RunReading(folder, config, recipe, code, evaluator["suffix"], is_game, row, curve)


def _curve(database: store.Store, run: str) -> Iterator[CurvePoint]:
    """A point wherever the best of the islands' leaders changes its score, and one at the end."""
    spent: Counter[int | None] = Counter()
    for call in database.charges():
        spent[call.step] += call.prompt_tokens + call.completion_tokens
    leaders: dict[int, float] = {}
    tokens, point, given = 0, None, None
    for step in database.steps():
        tokens += spent[step.id]
        if step.leader_score is not None:
            leaders[step.island] = step.leader_score
        if leaders:
            point = CurvePoint("", run, step.iteration, tokens, max(leaders.values()))
            if not given or point.search_score != given.search_score:
                yield (given := point)
    if point and point != given:
        yield point


def complete(
    readings: Sequence[RunReading],
    workers: int | None,
    scheduler: str | None,
    advance: Callable[[int, int], None],
    warn: Callable[[str], None],
) -> list[RunReading]:
    """With the scores that old and unfinished runs of the game lack, on each run's fresh seeds."""
    done = list(readings)
    due = [
        at
        for at, each in enumerate(readings)
        if each.plays_the_field
        and each.row.unseen_score is None
        and trials.fresh_seeds(each.config)
    ]
    if not due:
        return done
    with open_pool(workers or min(len(due), os.cpu_count() or 1), scheduler) as pool:
        jobs = {at: pool.submit(_closing_scores, readings[at]) for at in due}
        for number, (at, job) in enumerate(jobs.items(), 1):
            try:
                done[at] = replace(done[at], row=replace(done[at].row, **job.result()))
            except (CandidateError, UsageError) as error:
                warn(f"{done[at].folder} lacks a score, and its winner cannot be played: {error}")
            advance(number, len(jobs))
    return done


def _closing_scores(reading: RunReading) -> dict[str, Any]:
    """By the name of a row's field."""
    # Imported on the worker, since it loads axelrod.
    from openevolve_lite.ipd import task

    # The run may be someone else's, so its config is not allowed to loosen the sandbox.
    confined = sandbox.SandboxSettings()
    config = reading.config.setup.model_copy(update={"sandbox": confined}).model_dump()
    seeds = trials.fresh_seeds(reading.config)
    with scratch.folder() as folder:
        (path := folder / f"winner{reading.suffix}").write_text(reading.code, encoding="utf-8")
        exams = task.examine(str(path), seeds, config)
        scores = {
            f"{name}_score": fmean(exams[name]) for name in (UNSEEN, HELD_OUT) if name in exams
        }
        # A rating in self-play is earned against champions that only the run itself can choose.
        if reading.row.fresh_score is None and not reading.config.search.hall_of_fame:
            results = (task.evaluate(str(path), seed, config) for seed in seeds)
            scores["fresh_score"] = fmean(each.metrics["combined_score"] for each in results)
    return scores
