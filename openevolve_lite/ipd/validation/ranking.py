"""Where a strategy stands in a full round robin, and how well that carries to other conditions."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from pydantic import BaseModel

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation.round_robin import RoundRobin
from openevolve_lite.workers import Pool


class Standing(BaseModel):
    name: str
    score: float


class Condition(BaseModel):
    name: str
    rank: int
    score: float
    # The best of the others.
    rival: Standing


class Validation(BaseModel):
    rank: int
    score: float
    standings: list[Standing]
    conditions: list[Condition]
    # By name, the other conditions in which the strategy failed, and how.
    failures: dict[str, str]
    seed: int
    repetitions: int


def validate(
    entry: Entry,
    setup: Setup,
    seed: int,
    repetitions: int,
    pool: Pool,
    advance: Callable[[int, int], None],
    robustness: bool = True,
) -> Validation:
    field, held_out = pool.submit(_roster, setup).result()
    names = [entry.name, *field]
    configured, *others = setup.game.conditions.items()
    # One repetition shows a brittle strategy, and keeps the first validation short.
    others = [each for each in others if robustness and each[1] != configured[1]]

    def progress(stage: int, rows: int) -> None:
        advance(stage * len(field) + rows, len(field) * (1 + len(others)))

    def play(stage: int, rules: Rules, times: int) -> Scores:
        table = RoundRobin(setup, len(field), rules, seed, times)
        counts = pool.submit(_newcomer, entry, table).result()

        def map_rows(row: Callable[[int], Counts], places: Iterable[int]) -> Iterator[Counts]:
            for place, played in enumerate(pool.map(row, places)):
                progress(stage, place)
                yield played

        scores = np.pad(table.scores(map_rows), ((1, 0), (1, 0), (0, 0)))
        scores[0, 1:] = fitness.per_turn(counts, rules.payoffs)
        scores[1:, 0] = fitness.per_turn(counts[..., MIRRORED], rules.payoffs)
        return scores

    everyone = np.ones(len(names), bool)
    scores = play(0, configured[1], repetitions)
    progress(0, len(field))
    rank, standings = _rank(names, scores, everyone)
    views, failures = {}, {}
    for stage, (name, rules) in enumerate(others, 1):
        try:
            views[name] = _rank(names, play(stage, rules, 1), everyone)
        except CandidateError as error:
            failures[name] = str(error)
        progress(stage, len(field))
    if len(held_out) > 1:
        unseen = np.array([False, *(name in held_out for name in field)])
        views = {"held-out opponents": _rank(names, scores, unseen), **views}
    return Validation(
        rank=rank,
        score=standings[rank - 1].score,
        standings=standings,
        conditions=[
            Condition(name=name, rank=at, score=table[at - 1].score, rival=table[at == 1])
            for name, (at, table) in views.items()
        ],
        failures=failures,
        seed=seed,
        repetitions=repetitions,
    )


def _rank(names: list[str], scores: Scores, opponents: np.ndarray) -> tuple[int, list[Standing]]:
    met = opponents.sum() - opponents
    medians = np.median(scores[:, opponents].sum(1) / met[:, None], axis=1)
    # Rounded, so that the order of a sum cannot break a tie. A tie goes to the earlier player.
    order = np.argsort(-medians.round(12), kind="stable").tolist()
    return order.index(0) + 1, [Standing(name=names[at], score=medians[at]) for at in order]


def _roster(setup: Setup) -> tuple[list[str], frozenset[str]]:
    field = field_of(setup)
    return [player.name for player in field.players], field.held_out


def _newcomer(entry: Entry, table: RoundRobin) -> Counts:
    setup = table.setup
    candidate = as_player(entry, setup.sandbox, setup.evaluator.timeout * table.repetitions)
    players = field_of(setup).players
    played = play_field(candidate, players, table.rules, table.seeds(-1), table.repetitions)
    return fitness.count_outcomes(played.outcomes)
