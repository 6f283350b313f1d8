"""Strategies that defect against an opponent whose moves follow a pattern, or follow none."""

from typing import Annotated

from openevolve_lite.ipd.engine.chance import random_move
from openevolve_lite.ipd.engine.kernel import Seat, inlined, kernel
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import COOPERATE
from openevolve_lite.ipd.opponents.library.recipe import Recipe, Recipes, prompt

_LONGEST_CYCLE = 12


class Watch:
    # A bit for each of their recent moves, the last one lowest.
    moves: int
    # A bit for each length of cycle that they have broken, the lowest for a length of 1.
    broken: int
    has_found: int


@inlined
def _cycles(me: Seat, watch: Watch, start: int) -> int:
    """Note their last move. Gives a bit for each cycle that all moves from `start` fit twice."""
    seen = max(0, me.turn - start)
    if seen:
        watch.broken |= (watch.moves ^ -me.theirs) & ((1 << min(seen - 1, _LONGEST_CYCLE)) - 1)
        watch.moves = watch.moves << 1 | me.theirs
    return ((1 << min(seen // 2, _LONGEST_CYCLE)) - 1) & ~watch.broken


@kernel
def cycle_hunter(me: Seat, memory: Watch) -> int:
    """Defects for good once all their moves repeat a cycle of 3 to 12 that has both moves."""
    if _cycles(me, memory, 0) >> 2 and 0 < me.their_defections < me.turn:
        memory.has_found = 1
    return memory.has_found


@kernel
def eventual_cycle_hunter(me: Seat, memory: Watch) -> int:
    """Every ten turns, it looks for a cycle after the first ten moves of one who has defected."""
    cycles = _cycles(me, memory, 10) >> 2
    if me.turn % 10 == 0 and me.their_defections:
        memory.has_found = cycles > 0
    return memory.has_found


@kernel
def calculator(me: Seat, memory: Watch) -> int:
    """Copies them, cheating one time in ten for twenty turns. If those were a cycle, it defects."""
    if _cycles(me, memory, 0) and me.turn == 20:
        memory.has_found = 1
    if 0 < me.turn < 20 and not me.theirs:
        return random_move(me, 0.9)
    return memory.has_found | me.theirs


@kernel
def constant_hunter(me: Seat) -> int:
    """Defects if they mix their moves, and cooperation was as common early, midway and late."""
    turn, cooperations = me.turn, me.notes
    cooperations[turn] = 2 * turn - me.our_defections - me.their_defections
    if turn < 8 or not 0 < me.their_defections < turn:
        return COOPERATE
    quarter, half, most = turn // 4, turn // 2, 3 * turn // 4
    early = 0.5 * cooperations[half] / half
    midway = 0.5 * (cooperations[most] - cooperations[quarter]) / (most - quarter)
    late = 0.5 * (cooperations[turn] - cooperations[half]) / (turn - half)
    return max(abs(early - midway), abs(early - late)) < 0.2


class Echoes:
    # By our move, how often they answered with the same.
    of: Annotated[Ints, 2]


@kernel
def random_hunter(me: Seat, memory: Echoes) -> int:
    """Defects if they copy each move that it has made six times about as often as not."""
    memory.of[me.theirs] += me.turn > 1 and prompt(me) == me.theirs
    seems_random = me.turn > 10
    for move in range(2):
        made = me.our_defections if move else me.turn - me.our_defections
        seems_random &= made <= 5 or made < 4 * memory.of[move] < 3 * made
    return seems_random


RECIPES: Recipes = {
    "Calculator": Recipe(calculator),
    "CycleHunter": Recipe(cycle_hunter),
    "EventualCycleHunter": Recipe(eventual_cycle_hunter),
    "MathConstantHunter": Recipe(constant_hunter),
    "RandomHunter": Recipe(random_hunter),
}
