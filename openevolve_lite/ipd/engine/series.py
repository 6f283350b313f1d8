"""Several matches between the same two players, by whichever loop is quicker."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.luck import Luck
from openevolve_lite.ipd.engine.match import MatchRecord, Seats, attempt_match
from openevolve_lite.ipd.engine.sides import play_sides, side_of, stacked
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Confined, NoLockstep, Player


def play_matches(
    first: Player,
    second: Player,
    rules: Rules,
    lucks: Sequence[Luck],
    seats: Sequence[Seats] | None = None,
) -> Iterator[MatchRecord]:
    """What `attempt_match` gives for each luck. After a fault, a match is played only on demand."""
    seats = seats or [(0, 1)] * len(lucks)
    if len(lucks) > 1 and (isinstance(first, Confined) or isinstance(second, Confined)):
        # A fault in lockstep takes all matches with it, so they are then played one by one.
        with suppress(NoLockstep, CandidateError):
            return iter(_in_lockstep(first, second, rules, lucks, seats))
    return (attempt_match(first, second, rules, *each) for each in zip(lucks, seats, strict=True))


def _in_lockstep(
    first: Player, second: Player, rules: Rules, lucks: Sequence[Luck], seats: Sequence[Seats]
) -> list[MatchRecord]:
    seeds, places = (list(zip(*each, strict=True)) for each in ([it.seeds for it in lucks], seats))
    flips, lengths = stacked([luck.flips for luck in lucks], 0).T, [luck.turns for luck in lucks]
    with (
        side_of(first, rules, seeds[0], places[0]) as one,
        side_of(second, rules, seeds[1], places[1]) as two,
    ):
        outcomes = play_sides(one, two, flips, lengths).T
    return [
        MatchRecord(row[:turns].tobytes()) for row, turns in zip(outcomes, lengths, strict=True)
    ]
