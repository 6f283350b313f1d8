"""Puts a strategy through every check of `validate`. All matches are played on the workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from statistics import fmean

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import ranking, unseen, yardsticks
from openevolve_lite.ipd.validation.field_scores import FieldScores, own_payoff
from openevolve_lite.ipd.validation.field_table import FieldTable
from openevolve_lite.ipd.validation.findings import (
    AgainstItself,
    Findings,
    Standing,
    UnseenScores,
)
from openevolve_lite.workers import Pool

# Between them, these show what forgiving is worth against one's own kind.
WELL_KNOWN = ("Tit For Tat", "GTFT", "Win-Stay Lose-Shift")


def validate(
    entry: Entry,
    setup: Setup,
    seed: int,
    repetitions: int,
    pool: Pool,
    advance: Callable[[int, int], None],
    robustness: bool = True,
    initial_programs: Sequence[Entry] = (),
) -> Findings:
    """Raises CandidateError if the strategy fails against the field under the configured rules."""
    game = setup.game
    field, field_weights, held_out = pool.submit(_roster, setup).result()
    names, weights = [entry.name, *field], np.array([fmean(field_weights), *field_weights])
    configured = FieldTable(setup, len(field), game.rules, seed, repetitions)
    # One repetition shows a brittle strategy, and keeps the first validation short.
    others = {
        name: FieldTable(setup, len(field), rules, seed, 1)
        for name, rules in game.conditions.items()
        if robustness and rules != game.rules
    }
    total = len(field) * (1 + len(others))

    def play(table: FieldTable, stage: int) -> Scores:
        return _round_robin(
            entry, table, pool, lambda rows: advance(stage * len(field) + rows, total)
        )

    payoffs = play(configured, 0)
    rank, standings = ranking.standings(names, ranking.round_robin_scores(payoffs, weights))
    found = Findings(
        name=entry.name,
        rank=rank,
        score=standings[rank - 1].score,
        standings=standings,
        conditions=[],
        failures={},
        held_out=held_out,
        seed=seed,
        repetitions=repetitions,
    )
    if len(held_out) > 1:
        counted = weights * [False, *(name in held_out for name in field)]
        scores = ranking.round_robin_scores(payoffs, counted)
        found.conditions.append(ranking.ranked("held-out opponents", names, scores))
    for stage, (name, table) in enumerate(others.items(), 1):
        with _noting_failure(found, name):
            scores = ranking.round_robin_scores(play(table, stage), weights)
            found.conditions.append(ranking.ranked(name, names, scores))
    _meet_itself(found, entry, setup, pool)
    own = next((each for each in found.against_itself if each.noise == game.noise), None)
    if own:
        their_own = pool.submit(FieldTable.own_payoffs, configured).result()
        theirs = FieldScores.of(payoffs[1:, 1:], their_own, weights[1:], game.population)
        found.populations = theirs.place(
            names, own.score, payoffs[0, 1:].mean(-1), payoffs[1:, 0].mean(-1), game
        )
    _meet_unseen(found, entry, initial_programs, setup, pool)
    advance(total, total)
    return found


@contextmanager
def _noting_failure(found: Findings, check: str) -> Iterator[None]:
    """A strategy that fails in one check loses only that one."""
    try:
        yield
    except CandidateError as error:
        found.failures[check] = str(error)


def _round_robin(
    entry: Entry, table: FieldTable, pool: Pool, on_rows: Callable[[int], None]
) -> Scores:
    """Payoff per turn by player, opponent and repetition, with the entry first."""
    counts = pool.submit(FieldTable.newcomer, table, entry).result()

    def map_rows(row: Callable[[int], Counts], places: Iterable[int]) -> Iterator[Counts]:
        for place, played in enumerate(pool.map(row, places)):
            on_rows(place)
            yield played

    payoffs = np.pad(table.scores(map_rows), ((1, 0), (1, 0), (0, 0)))
    payoffs[0, 1:] = fitness.per_turn(counts, table.rules.payoffs)
    payoffs[1:, 0] = fitness.per_turn(counts[..., MIRRORED], table.rules.payoffs)
    return payoffs


def _meet_itself(found: Findings, entry: Entry, setup: Setup, pool: Pool) -> None:
    noisy = setup.game.conditions["noise"]
    for name, rules in (
        ("a copy of itself", noisy.model_copy(update={"noise": 0})),
        ("a copy of itself and noise", noisy),
    ):
        with _noting_failure(found, name):
            job = pool.submit(_against_itself, entry, setup, rules, found.seed)
            found.against_itself.append(job.result())


def _meet_unseen(
    found: Findings, entry: Entry, initial_programs: Sequence[Entry], setup: Setup, pool: Pool
) -> None:
    known = pool.submit(_unseen_yardstick, setup)
    jobs: list[tuple[str, Future[list[float]]]] = [
        (each.name, pool.submit(unseen.scores, each, setup)) for each in (entry, *initial_programs)
    ]
    found.unseen = known.result()
    with _noting_failure(found, "unseen opponents"):
        found.unseen.score = fmean(jobs[0][1].result())
    for name, job in jobs[1:]:
        with suppress(CandidateError):
            found.unseen.initial_programs.append(Standing(name=name, score=fmean(job.result())))


# What follows runs on a worker, so that this process need not load axelrod.


def _roster(setup: Setup) -> tuple[list[str], tuple[float, ...], list[str]]:
    field = field_of(setup)
    return field.names, field.weights, field.part(held_out=True).names


def _against_itself(entry: Entry, setup: Setup, rules: Rules, seed: int) -> AgainstItself:
    known = [each for each in map(library.find, WELL_KNOWN) if library.is_defined(each, rules)]
    return AgainstItself(
        noise=rules.noise,
        score=own_payoff(as_player(entry, setup.sandbox, setup.evaluator.timeout), rules, seed),
        others=[Standing(name=each.name, score=own_payoff(each, rules, seed)) for each in known],
    )


def _unseen_yardstick(setup: Setup) -> UnseenScores:
    [(name, scores)] = yardsticks.librarys_best_on_unseen(setup).items()
    return UnseenScores(
        measure=unseen.objective(setup).score_name,
        opponents=setup.game.unseen_opponents,
        score=None,
        initial_programs=[],
        library_best=Standing(name=name, score=fmean(scores)),
    )
