"""Entries to Robert Axelrod's second tournament that try what they can get away with."""

from typing import Annotated

from openevolve_lite.ipd.engine.chance import random
from openevolve_lite.ipd.engine.kernel import Seat, inlined, kernel, mirrored
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.game import COOPERATE, DEFECT, Payoffs
from openevolve_lite.ipd.opponents.library.recipe import Recipe, Recipes, prompt

_USUAL_POINTS = tuple(map(float, Payoffs().by_outcome))


@kernel
def gladstein(me: Seat) -> int:
    """Defects just under half the time until they defect. It apologises once, and copies them."""
    if me.their_defections:
        return me.theirs & (me.their_defections > 1)
    return me.turn == 0 or 2 * me.our_defections < me.turn


class Takings:
    our_points: float
    their_points: float
    their_run: int
    since_cheating: int
    # For the first and second turn after a cheat: its mean payoff, and the turns in that mean.
    means: Annotated[Floats, 2]
    counts: Annotated[Ints, 2]


@kernel
def tranquilizer(me: Seat, memory: Takings) -> int:
    """While it does well it cheats now and then, and lies low for two turns. Otherwise it is wary.

    It counts points by the usual payoffs, whatever the match pays.
    """
    means, counts, turn = memory.means, memory.counts, me.turn + 1
    if not me.turn:
        means[0], counts[0], counts[1] = 5, 1, 1
        return COOPERATE
    memory.our_points += _USUAL_POINTS[me.outcome]
    memory.their_points += _USUAL_POINTS[mirrored(me.outcome)]
    memory.their_run = (memory.their_run + 1) * me.theirs
    if memory.since_cheating:
        at = memory.since_cheating - 1
        total = means[at] * counts[at] + 3 * (1 - me.theirs) + 2 * me.ours - me.ours * me.theirs
        counts[at] += 1
        means[at] = total / counts[at]
        memory.since_cheating = 0 if at else 2
        if memory.since_cheating:
            return COOPERATE
    mean = memory.our_points / turn
    if mean < 1.75:
        return me.theirs
    drawn = random(me)
    if mean >= 2.25:
        calm = 0.95 - (means[0] + means[1] - 5) / 15 + 1 / (turn * turn) - me.theirs / 4
        memory.since_cheating = int(drawn > calm)
        return memory.since_cheating
    trust = 0.25 + (turn - me.their_defections) / turn - memory.their_run / 4
    return drawn > trust + (memory.our_points - memory.their_points) / 100 + 4 / turn


class Rapport:
    disagreements: int
    # A bit for each of the last four turns on which they did not repeat our move.
    lapses: int
    their_run: int
    run_needed: int
    probed_on: int
    # How often a probe was answered by each move.
    answers: Annotated[Ints, 2]


@kernel
def hufford(me: Seat, memory: Rapport) -> int:
    """Cooperates, copies or defects, by how often they repeat its moves.

    It probes after a run of their cooperation, which must be longer the more it was punished.
    """
    if not me.turn:
        memory.their_run, memory.run_needed = 2, 21
        memory.answers[COOPERATE] = memory.answers[DEFECT] = 2
        return COOPERATE
    lapse = prompt(me) ^ me.theirs
    memory.disagreements += lapse
    lapses = memory.lapses = (memory.lapses << 1 | lapse) & 15
    if not memory.probed_on:
        memory.their_run = (memory.their_run + 1) * (1 - me.theirs)
        if memory.their_run >= memory.run_needed:
            memory.probed_on = me.turn
            return DEFECT
    elif me.turn == memory.probed_on + 2:
        memory.answers[me.theirs] += 1
        memory.run_needed = 20 * memory.answers[DEFECT] // memory.answers[COOPERATE] + 1
        memory.probed_on = memory.their_run = 0
        return COOPERATE
    agreement = (me.turn + 2 - memory.disagreements) / (me.turn + 1)
    if agreement > 0.9 and not lapses:
        return COOPERATE
    recent_lapses = (lapses & 1) + (lapses >> 1 & 1) + (lapses >> 2 & 1) + (lapses >> 3)
    return me.theirs | (agreement < 0.625 or recent_lapses > 2)


_WATCHING, _SHUNNING, _HAS_SHUNNED = range(3)


class Campaign:
    # By 2 * an outcome + their next move, how often that came.
    sequels: Annotated[Ints, 8]
    stage: int
    resistance: int
    is_fair_weather: int
    their_run: int
    # Defections in a row on alternate turns, which of the two is current, and the truces offered.
    feuds: Annotated[Ints, 2]
    phase: int
    truces: int
    # The cooperations that it owes, and those that it has made since its last cheat.
    owed: int
    paid: int
    appetite: float
    was_caught: int


@inlined
def _seems_random(sequels: Ints, turns: int) -> bool:
    """Whether they mix their moves, and a chi-squared test finds no link to the last outcome."""
    defections = sequels[1] + sequels[3] + sequels[5] + sequels[7]
    deviation = 0.0
    for cell in range(8):
        made = defections if cell & 1 else turns - defections
        expected = (sequels[cell] + sequels[cell ^ 1]) * made / turns
        if expected > 1:
            deviation += (expected - sequels[cell]) ** 2 / expected
    return bool(
        sequels[0] / turns < 0.8 and turns <= 4 * defections <= 3 * turns and deviation <= 3
    )


@inlined
def _bargain(me: Seat, memory: Campaign) -> int:
    """Harrington's usual play. Gives -1 to cheat."""
    memory.their_run = (memory.their_run + 1) * me.theirs
    if memory.their_run >= 20:
        return DEFECT
    phase = memory.phase = 1 - memory.phase
    memory.feuds[phase] = (memory.feuds[phase] + 1) * me.theirs
    if memory.feuds[phase] >= (5 if memory.truces < 8 else 3):
        memory.feuds[phase] = 0
        memory.truces += 1
        return COOPERATE
    if memory.owed > 0:
        return COOPERATE
    if me.turn == 36:
        return -1
    if me.turn < 36 or memory.was_caught or random(me) > memory.appetite:
        return me.theirs
    memory.appetite += 0.05
    return -1


@kernel
def harrington(me: Seat, memory: Campaign) -> int:
    """Copies them and ends feuds. From turn 37 it cheats and repays twice, until it is caught.

    It shuns a random player until that one fights back, and is loyal to one that seems its twin.
    """
    if not me.turn:
        memory.appetite, memory.paid = 0.25, 2
        return COOPERATE
    if memory.stage == _SHUNNING:
        memory.resistance += 1 if me.theirs else -3
        if memory.resistance < 11:
            return DEFECT
        memory.stage, memory.owed, memory.is_fair_weather = _HAS_SHUNNED, 2, 0
        return COOPERATE
    if memory.stage == _WATCHING and me.turn >= 2:
        memory.sequels[2 * me.past[me.turn - 2] + me.theirs] += 1
        if me.turn % 15 == 14 and me.turn > 14 and _seems_random(memory.sequels, me.turn - 1):
            memory.stage = _SHUNNING
            return DEFECT
    memory.was_caught |= (memory.paid == 1) & me.theirs
    if me.turn == 37 and me.theirs and me.their_defections == 1:
        memory.is_fair_weather = 1
        return COOPERATE
    memory.is_fair_weather &= 1 - me.theirs
    move = COOPERATE if memory.is_fair_weather else _bargain(me, memory)
    if move == COOPERATE:
        memory.owed -= 1
        memory.paid += 1
    elif move == DEFECT:
        memory.feuds[memory.phase] += 1
    else:
        memory.owed, memory.paid = 2, 0
    return move != COOPERATE


RECIPES: Recipes = {
    "SecondByGladstein": Recipe(gladstein),
    "SecondByHarrington": Recipe(harrington),
    "SecondByRichardHufford": Recipe(hufford),
    "SecondByTranquilizer": Recipe(tranquilizer),
}
