"""The exceptions that authors add to a basic idea."""

from typing import NamedTuple

from openevolve_lite.ipd.engine.kernel import Seat, ask, kernel, member, tell
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.generated.parts import BOTH_DEFECTED, happens, length_of, move_of


class Habits(NamedTuple):
    # It defects on this many last turns, if it knows the length.
    endgame: int
    opening: int
    # It defects for good once the other has defected this often.
    last_straw: int
    # From this turn on, it defects while the other has defected on over `tolerance` of the turns.
    review: int
    tolerance: float
    # After this many mutual defections in a row, it cooperates for `offer` turns.
    deadlock: int
    offer: int
    # It defects on each multiple of this turn, and else by chance.
    probe_interval: int
    sneak_chance: float
    # It may cooperate where it meant to defect.
    mercy_chance: float


class Counters:
    deadlocked: int
    offers_left: int
    since_probe: int


@kernel
def with_habits(me: Seat, table: Habits, memory: Counters) -> int:
    """Plays its one member's move, unless a habit applies. The first that applies decides."""
    idea = member(me, 0)
    if me.turn:
        tell(idea, me.outcome)
    else:
        idea.seed = me.seed ^ 0x5BD1E995
    move = ask(idea)
    memory.since_probe = memory.since_probe + 1 if memory.since_probe < table.probe_interval else 1
    memory.deadlocked = memory.deadlocked + 1 if me.outcome == BOTH_DEFECTED else 0
    if memory.deadlocked >= table.deadlock:
        memory.offers_left = table.offer
    if me.turn >= me.length - table.endgame:
        return DEFECT
    if me.turn < length_of(table.opening):
        return move_of(table.opening, me.turn)
    if me.their_defections >= table.last_straw:
        return DEFECT
    if me.turn >= table.review and me.their_defections > table.tolerance * me.turn:
        return DEFECT
    if memory.offers_left:
        memory.offers_left -= 1
        return COOPERATE
    if memory.since_probe == table.probe_interval:
        return DEFECT
    return move != happens(me, table.mercy_chance if move else table.sneak_chance)
