"""The loop that plays one match."""

from contextlib import closing
from typing import NamedTuple

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.player import Player

Seats = tuple[int, int]


class MatchRecord(NamedTuple):
    """A match as the first player saw it. It stops at a fault of either player, or of both."""

    outcomes: bytes
    faults: tuple[CandidateError | None, CandidateError | None] = (None, None)


def attempt_match(
    first: Player, second: Player, rules: Rules, luck: Luck, seats: Seats = (0, 1)
) -> MatchRecord:
    outcomes = bytearray()
    with (
        closing(first.play(rules, luck.seeds[0], seats[0])) as one,
        closing(second.play(rules, luck.seeds[1], seats[1])) as two,
    ):
        tell_one, tell_two = one.send, two.send
        # Sending None starts a play.
        outcome: int = None  # type: ignore[assignment]
        mirrored, fault = outcome, None
        for flip in luck.flips:
            # Both are asked, so that one's fault does not hide the other's on the same turn.
            try:
                move = tell_one(outcome)
            except CandidateError as error:
                fault = error
            try:
                reply = tell_two(mirrored)
            except CandidateError as error:
                return MatchRecord(bytes(outcomes), (fault, error))
            if fault:
                return MatchRecord(bytes(outcomes), (fault, None))
            outcome = (2 * move + reply) ^ flip
            mirrored = MIRRORED[outcome]
            outcomes.append(outcome)
    return MatchRecord(bytes(outcomes))


def play_match(first: Player, second: Player, rules: Rules, luck: Luck) -> bytes:
    """The outcome of each turn as `first` saw it. A fault is raised."""
    outcomes, faults = attempt_match(first, second, rules, luck)
    if fault := faults[0] or faults[1]:
        raise fault
    return outcomes
