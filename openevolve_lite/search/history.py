"""Reads a run, finished or not."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from openevolve_lite.search.selection.population import Population, living
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.store import Store


@dataclass(frozen=True)
class Status:
    iterations: int
    evaluations: int
    best_score: float | None
    best_program: int | None
    island_scores: list[float | None]
    failures: dict[str, int]
    tokens: int
    cost: float | None
    # Steps by the mutator that made them.
    mutators: dict[str, int]


def load_population(store: Store, config: SearchConfig) -> Population:
    state, keep = store.state(), config.evaluator.seeds
    programs = [Program(each, store.code(each)) for each in living(state)]
    for program in programs:
        for evaluation in store.evaluations(program.id, state.committed, keep):
            program.add(evaluation, keep)
    return Population(config, state, programs)


def status(store: Store) -> Status:
    population = load_population(store, SearchConfig.model_validate(store.fact("config")))
    state, best = population.state, population.best

    [[evaluations]] = store.query(
        "SELECT total(attempts) FROM steps WHERE id <= ?", state.committed
    )
    [[tokens, cost]] = store.query(
        "SELECT total(prompt_tokens + completion_tokens), sum(cost) FROM calls"
    )
    return Status(
        iterations=state.iterations,
        evaluations=int(evaluations),
        best_score=best.mean if best else None,
        best_program=best.id if best else None,
        island_scores=island_scores(population),
        failures=tally(store, "error_kind"),
        tokens=int(tokens),
        cost=cost,
        mutators=tally(store, "mutator"),
    )


def tally(store: Store, column: str) -> dict[str, int]:
    """How many steps have each value of a column, the commonest first."""
    sql = f"SELECT {column}, count(*) FROM steps WHERE {column} NOT NULL GROUP BY 1"
    return dict(store.query(f"{sql} ORDER BY 2 DESC, 1").fetchall())


def island_scores(population: Population) -> list[float | None]:
    islands = population.state.islands
    return [population.leader(each).mean if each.members else None for each in islands]


def export(store: Store) -> Iterator[dict[str, Any]]:
    """Every step in order. A step that scored its parent again shows the parent's code."""
    rows = store.query("""
        SELECT step.iteration, step.id, step.parent, step.island, step.mutator, step.score,
               step.error_kind || ': ' || step.error AS error,
               CASE step.mutator WHEN 'rescore' THEN parent.code ELSE step.code END AS code,
               nullif(step.detail, '') AS detail
        FROM steps AS step LEFT JOIN steps AS parent ON parent.id = step.parent ORDER BY step.id
    """)
    return map(dict, rows)
