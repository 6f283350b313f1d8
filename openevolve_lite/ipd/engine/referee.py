"""Plays one candidate against a field: in lockstep if it can, and else match by match."""

import functools
from collections.abc import Hashable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine.field_side import FieldSide
from openevolve_lite.ipd.engine.fixture import Fixture, fixture_of
from openevolve_lite.ipd.engine.match import attempt_match
from openevolve_lite.ipd.engine.sides import play_sides, side_of, stacked
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.library import without_shortcuts
from openevolve_lite.ipd.players.player import ENDED, Confined, Moves, NoLockstep, Player


class Played(NamedTuple):
    # The candidate's, by opponent, repetition and turn; ENDED past a match's end.
    outcomes: Moves
    # False only if the candidate is known to have used neither a random number nor the clock.
    stochastic: bool


def play_field(
    candidate: Player,
    opponents: Sequence[Player],
    rules: Rules,
    pair_seeds: Sequence[int],
    repetitions: int,
    plain: bool = False,
) -> Played:
    """With `plain`, no shortcut is taken on either side. The outcomes must be the same."""
    fixture = fixture_of(tuple(opponents), rules, tuple(pair_seeds), repetitions)
    if isinstance(candidate, Confined):
        candidate = candidate.on_one_clock()
    try:
        outcomes = _one_by_one(candidate, fixture, True) if plain else _together(candidate, fixture)
    except NoLockstep:
        outcomes = _one_by_one(candidate, fixture, False)
    stochastic = candidate.stochastic or not candidate.repeatable
    return Played(
        np.ascontiguousarray(outcomes).reshape(len(opponents), repetitions, -1),
        candidate.drew_chance if isinstance(candidate, Confined) else stochastic,
    )


def _together(candidate: Player, fixture: Fixture) -> Moves:
    """A program that uses no chance plays the same match again wherever its opponent does.

    On a new seed that is two thirds of the usual field, so those matches are remembered.
    """
    if not isinstance(candidate, Confined):
        return _in_lockstep(candidate, fixture)
    known, pairings = _matches_of(candidate), fixture.pairings
    keys = [(each.root, each.luck.flips) for each in pairings]
    matches = [known.get(key, b"") for key in keys]
    if new := [at for at, match in enumerate(matches) if not match]:
        rest = Fixture(fixture.rules, [pairings[at] for at in new]) if any(matches) else fixture
        for at, outcomes in zip(new, _in_lockstep(candidate, rest), strict=True):
            matches[at] = outcomes[: pairings[at].luck.turns].tobytes()
    known.clear()
    if not candidate.drew_chance:
        played = zip(keys, matches, pairings, strict=True)
        known.update((key, match) for key, match, each in played if each.opponent.repeatable)
    return stacked(matches, ENDED)


@functools.lru_cache(maxsize=8)
def _matches_of(candidate: Confined) -> dict[Hashable, bytes]:
    """Its matches in the latest fixture."""
    return {}


def _in_lockstep(candidate: Player, fixture: Fixture) -> Moves:
    seeds = [each.luck.seeds[0] for each in fixture.pairings]
    with (
        side_of(candidate, fixture.rules, seeds, [0] * len(seeds)) as side,
        closing(FieldSide(fixture)) as field,
    ):
        outcomes = play_sides(side, field, fixture.flips, fixture.lengths)
        field.remember(outcomes)
    return outcomes.T


def _one_by_one(candidate: Player, fixture: Fixture, plain: bool) -> Moves:
    matches = []
    limit = candidate.history_limit(fixture.rules) if isinstance(candidate, Confined) else None
    for opponent, luck, _ in fixture.pairings:
        other = without_shortcuts(opponent, limit) if plain or limit is not None else opponent
        try:
            outcomes, (ours, theirs) = attempt_match(candidate, other, fixture.rules, luck)
        except (IndexError, ZeroDivisionError) as error:
            if limit is None:
                raise
            reason = f"its LimitedHistory is too short for {opponent.name}, as it is in axelrod"
            raise CandidateError("exception", reason) from error
        if theirs:
            raise WorkError(f"The opponent {opponent.name} failed: {theirs}") from theirs
        if ours:
            raise ours
        matches.append(outcomes)
    return stacked(matches, ENDED)
