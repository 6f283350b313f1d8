"""Kernels that answer the other's defections."""

from typing import NamedTuple

from openevolve_lite.ipd.engine.kernel import Seat, kernel, their_move
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.generated.parts import EXPLOITED, happens


class Mirror(NamedTuple):
    # It defects if the other did on all but `spared` of the last `window` turns.
    window: int
    spared: int
    # It overlooks a defection that only answers its own unprovoked one.
    contrite: bool


class Reflection:
    offences: int
    at_fault: bool


@kernel
def mirror(me: Seat, table: Mirror, memory: Reflection) -> int:
    """Tit For Tat, over a window of turns."""
    offence = 0 if table.contrite and memory.at_fault else me.theirs
    memory.at_fault = me.outcome == EXPLOITED and not memory.offences
    me.notes[me.turn] = offence
    memory.offences += offence
    if me.turn >= table.window:
        memory.offences -= int(me.notes[me.turn - table.window])
    return memory.offences >= max(1, table.window - table.spared)


class Punisher(NamedTuple):
    # How many offences it lets pass.
    free: int
    # The length of its first punishment, and how much longer each later one is.
    first: int
    growth: float
    # It goes on until the other has cooperated this many times in a row.
    amends: int
    # Then it cooperates for so many turns.
    peace: int


class Sentence:
    offences: int
    punishing: bool
    turns_left: float
    cooperations: int
    peace_left: int


@kernel
def punisher(me: Seat, table: Punisher, memory: Sentence) -> int:
    """Answers a defection with a run of defections, and then makes peace."""
    if memory.punishing:
        memory.turns_left -= 1
        memory.cooperations = 0 if me.theirs else memory.cooperations + 1
        memory.punishing = memory.turns_left > 0 or memory.cooperations < table.amends
    elif memory.peace_left:
        memory.peace_left -= 1
    elif me.theirs:
        memory.offences += 1
        if memory.offences > table.free:
            memory.punishing, memory.cooperations, memory.peace_left = True, 0, table.peace
            memory.turns_left = table.first + table.growth * (memory.offences - table.free - 1)
    return memory.punishing


class Bookkeeper(NamedTuple):
    # It takes the other's rate of cooperation over so many turns, or lets it fade by this factor.
    window: int
    fading: float
    # It defects below `low`, copies the last move in a band of this width, and trusts above that.
    low: float
    band: float
    # Or it cooperates with the other's rate as its chance.
    matches_by_chance: bool


class Ledger:
    defections: float


@kernel
def bookkeeper(me: Seat, table: Bookkeeper, memory: Ledger) -> int:
    """Acts on the other's rate of cooperation."""
    if table.fading:
        memory.defections += (1 - table.fading) * (me.theirs - memory.defections)
        rate = 1 - memory.defections
    else:
        memory.defections += me.theirs
        if me.turn > table.window:
            memory.defections -= their_move(me, me.turn - 1 - table.window)
        rate = 1 - memory.defections / max(1, min(me.turn, table.window))
    if table.matches_by_chance:
        return not happens(me, rate)
    return (
        DEFECT if rate < table.low else COOPERATE if rate >= table.low + table.band else me.theirs
    )
