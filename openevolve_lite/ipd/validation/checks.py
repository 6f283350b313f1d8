"""Puts a strategy through every check of `validate`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from statistics import fmean, stdev

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import ranking, unseen
from openevolve_lite.ipd.validation.findings import AgainstItself, Findings, Standing, UnseenScores
from openevolve_lite.ipd.validation.round_robin import FieldTable, Map

# Between them, these show what forgiving is worth against one's own kind.
WELL_KNOWN = ("Tit For Tat", "GTFT", "Win-Stay Lose-Shift")


def further_rules(setup: Setup) -> dict[str, Rules]:
    """By name, the rules of the round robins that test robustness."""
    return {name: it for name, it in setup.game.conditions.items() if it != setup.game.rules}


def validate(
    entry: Entry,
    setup: Setup,
    seed: int,
    repetitions: int,
    robustness: bool = True,
    initial_programs: Sequence[Entry] = (),
    map_rows: Map = map,
) -> Findings:
    """Raises CandidateError if the strategy fails against the field under the configured rules."""
    game, field = setup.game, field_of(setup)
    names, weights = [entry.name, *field.names], np.array([fmean(field.weights), *field.weights])
    payoffs = FieldTable(setup, game.rules, seed, repetitions).payoffs(entry, map_rows)
    rank, standings = ranking.standings(names, ranking.round_robin_scores(payoffs, weights))
    found = Findings(
        name=entry.name,
        rank=rank,
        score=standings[rank - 1].score,
        standings=standings,
        conditions=[],
        failures={},
        held_out=field.part(held_out=True).names,
        seed=seed,
        repetitions=repetitions,
    )
    if len(field.held_out) > 1:
        counted = weights * [False, *(name in field.held_out for name in field.names)]
        scores = ranking.round_robin_scores(payoffs, counted)
        found.conditions.append(ranking.ranked("held-out opponents", names, scores))
    for name, rules in further_rules(setup).items() if robustness else ():
        with _noting_failure(found, name):
            # One repetition is enough to show a brittle strategy.
            again = FieldTable(setup, rules, seed, 1).payoffs(entry, map_rows)
            scores = ranking.round_robin_scores(again, weights)
            found.conditions.append(ranking.ranked(name, names, scores))
    _meet_itself(found, as_player(entry, setup.sandbox, setup.evaluator.timeout), setup)
    own = next((each for each in found.against_itself if each.noise == game.noise), None)
    if own and moran.has_fitness(game):
        found.populations = ranking.in_populations(entry.name, own.score, payoffs, setup)
    _meet_unseen(found, entry, initial_programs, setup)
    return found


@contextmanager
def _noting_failure(found: Findings, check: str) -> Iterator[None]:
    """A strategy that fails in one check loses only that one."""
    try:
        yield
    except CandidateError as error:
        found.failures[check] = str(error)


def _meet_itself(found: Findings, player: Player, setup: Setup) -> None:
    noisy = setup.game.conditions["noise"]
    for name, rules in (
        ("a copy of itself", noisy.model_copy(update={"noise": 0})),
        ("a copy of itself and noise", noisy),
    ):
        with _noting_failure(found, name):
            score, *others = (
                Standing(
                    name=it.name, score=moran.own_payoff(it, rules, found.seed, ranking.OWN_MATCHES)
                )
                for it in (player, *map(library.find, WELL_KNOWN))
            )
            found.against_itself.append(
                AgainstItself(noise=rules.noise, score=score.score, others=others)
            )


def _meet_unseen(found: Findings, entry: Entry, initial: Sequence[Entry], setup: Setup) -> None:
    [(name, best)] = unseen.librarys_best(setup).items()
    found.unseen = UnseenScores(
        measure=unseen.objective(setup).score_name,
        opponents=setup.game.unseen_opponents,
        sample=generated.VERSION,
        score=None,
        initial_programs=[],
        library_best=Standing(name=name, score=fmean(best)),
    )
    with _noting_failure(found, "unseen opponents"):
        scores = unseen.scores(entry, setup)
        found.unseen.score = fmean(scores)
        if len(scores) > 1:
            leads = np.subtract(scores, best).tolist()
            found.unseen.lead_standard_error = stdev(leads) / math.sqrt(len(leads))
    for each in initial:
        with suppress(CandidateError):
            score = fmean(unseen.scores(each, setup))
            found.unseen.initial_programs.append(Standing(name=each.name, score=score))
