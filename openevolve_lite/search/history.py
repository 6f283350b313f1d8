"""Reads how far a run is, finished or not."""

from dataclasses import dataclass
from typing import Any

from openevolve_lite.search.selection.population import Population, living
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.store import Store
from openevolve_lite.search.summary import HELD_OUT, UNSEEN, Summary


@dataclass(frozen=True)
class Status:
    iterations: int
    evaluations: int
    # The programs that mutators screened by themselves, outside the evaluator.
    drafts: int
    best_score: float | None
    best_program: int | None
    # The winner's closing scores. None until the run has closed, and again once it goes on.
    fresh_score: float | None
    unseen_score: float | None
    held_out_score: float | None
    # False if the plainest path gave the winner another score. None if that was not tried.
    replay_agrees: bool | None
    # Each entry's program, lines, characters, score and file.
    front: list[dict[str, Any]]
    island_scores: list[float | None]
    failures: dict[str, int]
    tokens: int
    cost: float | None
    # Steps by the mutator that made them.
    mutators: dict[str, int]


def load_population(store: Store, config: SearchConfig) -> Population:
    state = store.state()
    programs = [store.program(id, config.evaluator.seeds, state.committed) for id in living(state)]
    return Population(config, state, programs)


def final_summary(store: Store) -> Summary | None:
    """The closing's summary, unless the run has gone on since."""
    summary = store.summary()
    return summary if summary and summary.step == store.state().committed else None


def status(store: Store) -> Status:
    population = load_population(store, SearchConfig.model_validate(store.fact("config")))
    best, summary, (tokens, cost) = population.best, final_summary(store), store.usage()
    return Status(
        iterations=population.state.iterations,
        evaluations=store.total("attempts"),
        drafts=store.total("drafts"),
        best_score=summary.search_score if summary else best.mean if best else None,
        best_program=summary.program if summary else best.id if best else None,
        fresh_score=summary.score() if summary else None,
        unseen_score=summary.score(UNSEEN) if summary else None,
        held_out_score=summary.score(HELD_OUT) if summary else None,
        replay_agrees=summary.replay.agrees if summary and summary.replay else None,
        front=[each.model_dump(exclude={"code"}) for each in summary.front] if summary else [],
        island_scores=population.island_scores,
        failures=store.tally("error_kind"),
        tokens=tokens,
        cost=cost,
        mutators=store.tally("mutator"),
    )
