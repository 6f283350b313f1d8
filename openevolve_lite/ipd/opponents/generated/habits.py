"""The exceptions that authors add to a basic idea: "if this is so, then play that for a while"."""

from typing import Annotated, NamedTuple

from openevolve_lite.ipd.engine.kernel import Pointer, Seat, ask, kernel, member, tell
from openevolve_lite.ipd.engine.matches import Floats
from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.opponents.generated.parts import (
    BOTH_COOPERATED,
    BOTH_DEFECTED,
    DUPED,
    EXPLOITED,
    happens,
    length_of,
    move_of,
)

MOST_HABITS = 4

# The signs that a habit may watch. The end is near by minus the number of turns left.
TURN, END_IS_NEAR, OFFENCES = range(3)
# How many turns in a row have gone so. In an echo, the two take turns to defect.
HOSTILITY, KINDNESS, DEADLOCK, CALM, ECHO = range(3, 8)
# Shares of the other's moves, which count only once there have been a few.
DEFECTING, COOPERATING, DEFECTING_LATELY, COOPERATING_LATELY, FICKLE = range(8, 13)
# How many more times than the other it has defected, or fewer.
AHEAD, BEHIND, _SIGNS = range(13, 16)
_FEW_TURNS = 8


class Habit(NamedTuple):
    """When the sign has reached the limit, it makes this move for so many turns."""

    sign: int
    limit: float
    move: int = DEFECT
    turns: int = 1
    # It looks only on every so many turns, and then acts only with this chance.
    interval: int = 1
    chance: float = 1


_HABIT_SIZE = len(Habit._fields)


class Watch:
    signs: Annotated[Floats, _SIGNS]
    lately: float
    changes: int
    # By habit, the turn on which it lets go.
    until: Annotated[Floats, MOST_HABITS]


@kernel
def with_habits(me: Seat, table: Pointer[float], memory: Watch) -> int:
    """Plays an opening, and then as its one member does, unless a habit applies.

    The table has the opening's script, the number of habits, and the habits. The last one wins.
    """
    idea, signs, turn = member(me, 0), memory.signs, me.turn
    if turn:
        tell(idea, me.outcome)
        before = me.past[turn - 2] if turn > 1 else me.outcome
        memory.lately += (me.theirs - memory.lately) / _FEW_TURNS
        memory.changes += before & 1 != me.theirs
        signs[HOSTILITY] = (signs[HOSTILITY] + 1) * me.theirs
        signs[KINDNESS] = (signs[KINDNESS] + 1) * (1 - me.theirs)
        signs[DEADLOCK] = (signs[DEADLOCK] + 1) * (me.outcome == BOTH_DEFECTED)
        signs[CALM] = (signs[CALM] + 1) * (me.outcome == BOTH_COOPERATED)
        signs[ECHO] = (signs[ECHO] + 1) * (me.outcome * before == DUPED * EXPLOITED)
    else:
        idea.seed = me.seed ^ 0x5BD1E995  # Or it would toss the same coins as the habits.
    signs[TURN], signs[END_IS_NEAR], signs[OFFENCES] = turn, turn - me.length, me.their_defections
    signs[AHEAD] = me.our_defections - me.their_defections
    signs[BEHIND] = me.their_defections - me.our_defections
    if turn >= _FEW_TURNS:
        signs[DEFECTING], signs[FICKLE] = me.their_defections / turn, memory.changes / turn
        signs[COOPERATING] = 1 - signs[DEFECTING]
        signs[DEFECTING_LATELY], signs[COOPERATING_LATELY] = memory.lately, 1 - memory.lately

    move, opening = ask(idea), int(table[0])
    if turn < length_of(opening):
        return move_of(opening, turn)
    for habit in range(int(table[1])):
        at = 2 + _HABIT_SIZE * habit
        sign, limit, own_move, turns = table[at], table[at + 1], table[at + 2], table[at + 3]
        interval, chance = int(table[at + 4]), table[at + 5]
        looks = turn >= memory.until[habit] and (interval == 1 or (turn + 1) % interval == 0)
        if looks and signs[int(sign)] >= limit and happens(me, chance):
            memory.until[habit] = turn + turns
        if turn < memory.until[habit]:
            move = int(own_move)
    return move
