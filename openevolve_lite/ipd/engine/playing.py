"""The one call that plays matches. It picks the quickest way that gives the plain path's moves.

| The player and its opponents | Play |
|---|---|
| Both have kernels | In one compiled loop |
| Either is in the sandbox | In lockstep: all matches a turn at a time, at one message a turn |
| Otherwise, or if asked | By the plain path: one match at a time, each with new players |
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar

import numpy as np

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine.lockstep import play_in_lockstep
from openevolve_lite.ipd.engine.matches import Fault, Ints, Matches, Played
from openevolve_lite.ipd.engine.replies import start
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.players.library import without_shortcuts
from openevolve_lite.ipd.players.player import (
    ENDED,
    Moves,
    NoLockstep,
    Play,
    Player,
    is_confined,
    kernel_of,
)

# Each match of a lockstep holds a live opponent, which for a file is a process.
_KERNELS_AT_ONCE, _OBJECTS_AT_ONCE = 1000, 16
# With this many matches, an opponent in the sandbox plays them in a lockstep of their own.
_SERIES = 3


_plain = ContextVar("plain", default=False)


@contextmanager
def plain_path() -> Iterator[None]:
    """Within this, no shortcut is taken: the plain path is what a match means."""
    token = _plain.set(True)
    try:
        yield
    finally:
        _plain.reset(token)


def is_plain() -> bool:
    return _plain.get()


def play(player: Player, matches: Matches) -> Played:
    """Raises CandidateError if the player fails, and WorkError if an opponent does.

    The time limit of a player in the sandbox holds for all of the matches together.
    """
    played = _played(player, matches, is_plain(), one_clock=True)
    if fault := played.fault:
        opponent, error = matches.opponent(fault.match), fault.ours or fault.theirs
        if fault.theirs and opponent is not player:
            raise WorkError(f"The opponent {opponent.name} failed: {fault.theirs}") from error
        assert error
        raise error
    return played


def attempt(player: Player, matches: Matches) -> Played:
    """As `play`, but it stops at the first fault and tells of it. Time is limited match by match.

    Against one opponent, all earlier matches are then finished, and no later one is begun.
    """
    return _played(player, matches, is_plain(), one_clock=False)


def _played(player: Player, matches: Matches, plain: bool, one_clock: bool) -> Played:
    outcomes = np.full(matches.luck.flips.shape, ENDED, np.uint8)
    counts = np.zeros((len(matches), 4), np.int64)
    kernels, left = matches.opponents.kernels(matches.rules), np.arange(len(matches))
    if compiled := _is_compiled(player, matches, plain):
        drew = _play_kernels(player, matches, outcomes, counts)
        if kernels.are_all:
            return Played(matches, outcomes, counts, drew)
        left = left[kernels.blueprints[matches.places] == 0]
    elif one_clock and is_confined(player):
        player = player.on_one_clock()
    fault = _play_objects(player, matches, left, outcomes, plain, one_clock)
    rest = outcomes[left]
    counts[left] = np.stack([(rest == outcome).sum(-1) for outcome in range(4)], -1)
    if not compiled and is_confined(player):
        return Played(matches, outcomes, counts, player.drew_chance, fault)
    return Played(matches, outcomes, counts, player.stochastic or not player.repeatable, fault)


def _is_compiled(player: Player, matches: Matches, plain: bool) -> bool:
    return not plain and kernel_of(player, matches.rules) is not None


def _play_kernels(player: Player, matches: Matches, outcomes: Moves, counts: Ints) -> bool:
    from openevolve_lite.ipd.engine.loops import play_kernels

    kernel, theirs = kernel_of(player, matches.rules), matches.opponents.kernels(matches.rules)
    assert kernel
    sizes = kernel.words(outcomes.shape[1]), theirs.most_words(outcomes.shape[1])
    rooms = [np.empty(size, np.int64) for size in sizes]
    blueprints, terms = theirs.blueprints[matches.places], np.array(matches.rules.terms, float)
    return play_kernels(
        kernel.blueprint, blueprints, terms, *matches.luck, rooms[0], rooms[1], outcomes, counts
    )


def _play_objects(
    player: Player, matches: Matches, chosen: Ints, outcomes: Moves, plain: bool, one_clock: bool
) -> Fault | None:
    """Play the chosen matches, in each of which a player has no kernel, into `outcomes`."""
    for group in [chosen] if plain else _groups(matches, chosen):
        try:
            if not plain:
                together = play_in_lockstep(player, matches.take(group))
                outcomes[group, : together.shape[1]] = together
                continue
        except NoLockstep:
            pass
        except CandidateError as error:
            opponent = matches.opponent(group[0])
            if one_clock and error.kind == "timeout" and kernel_of(opponent, matches.rules):
                return Fault(int(group[0]), error, None)
        # A fault in lockstep takes all matches with it. Alone, each shows whose it was.
        if fault := _one_by_one(player, matches, group, outcomes, plain):
            return fault
    return None


def _groups(matches: Matches, chosen: Ints) -> Iterator[Ints]:
    """The sets of matches that can share a lockstep."""
    has_kernel = matches.opponents.kernels(matches.rules).blueprints[matches.places[chosen]] != 0
    by_opponent, single = defaultdict(list), []
    for match in chosen[~has_kernel].tolist():
        by_opponent[matches.places[match]].append(match)
    yield from _split(chosen[has_kernel], _KERNELS_AT_ONCE)
    for own in by_opponent.values():
        if len(own) >= _SERIES and is_confined(matches.opponent(own[0])):
            yield from _split(np.array(own), _KERNELS_AT_ONCE)
        else:
            single += own
    yield from _split(np.array(single, np.int64), _OBJECTS_AT_ONCE)


def _split(matches: Ints, size: int) -> Iterator[Ints]:
    return (matches[at : at + size] for at in range(0, len(matches), size))


def _one_by_one(
    player: Player, matches: Matches, chosen: Ints, outcomes: Moves, plain: bool
) -> Fault | None:
    rules, luck = matches.rules, matches.luck
    # In axelrod a player reads the other's own history, so one that forgets is seen to forget.
    limit = None
    if not _is_compiled(player, matches, plain) and is_confined(player):
        try:
            limit = player.history_limit(rules)
        except CandidateError:
            limit = None  # Its first match will fail in the same way.
    for match in chosen.tolist():
        (ours, theirs), side = luck.seeds[match].tolist(), int(luck.sides[match])
        opponent = matches.opponent(match)
        one = player.play(rules, ours, side) if plain else start(player, rules, ours, side)
        if plain or limit is not None:
            two = without_shortcuts(opponent, limit).play(rules, theirs, 1 - side)
        else:
            two = start(opponent, rules, theirs, 1 - side)
        try:
            trace, errors = _play_match(one, two, luck.flips[match, : luck.turns[match]].tobytes())
        except (IndexError, ZeroDivisionError):
            if limit is None:
                raise
            reason = f"its LimitedHistory is too short for {opponent.name}, as it is in axelrod"
            return Fault(match, CandidateError("exception", reason), None)
        outcomes[match, : len(trace)] = trace
        if any(errors):
            return Fault(match, *errors)
    return None


def _play_match(
    one: Play, two: Play, flips: bytes
) -> tuple[bytearray, list[CandidateError | None]]:
    """The outcomes as `one` saw them, up to any fault, and each player's error."""
    outcomes = bytearray()
    errors: list[CandidateError | None] = [None, None]
    # Sending None starts a play.
    outcome: int = None  # type: ignore[assignment]
    seen = outcome
    with closing(one), closing(two):
        for flip in flips:
            # Both are asked, so that one's fault does not hide the other's on the same turn.
            try:
                move = one.send(outcome)
            except CandidateError as error:
                errors[0] = error
            try:
                reply = two.send(seen)
            except CandidateError as error:
                errors[1] = error
            if errors[0] or errors[1]:
                break
            outcome = (2 * (move & ~(flip >> 2)) + reply) ^ flip & 3
            seen = MIRRORED[outcome]
            outcomes.append(outcome)
    return outcomes, errors
