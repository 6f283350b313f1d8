"""The entries to Robert Axelrod's first tournament that belong to no family."""

from statistics import NormalDist
from typing import Annotated, Any, NamedTuple

from openevolve_lite.ipd.engine.chance import random, random_below
from openevolve_lite.ipd.engine.kernel import Seat, kernel, mirrored, payoff
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.library.recipe import (
    Recipe,
    Recipes,
    is_ending,
    is_lopsided,
    prompt,
)


@kernel
def anonymous(me: Seat) -> int:
    """Draws its chance to cooperate anew on each turn, from 0.3 to 0.7."""
    chance = (3 + 4 * random(me)) / 10
    return random(me) >= chance


class Answers:
    # By our move: how often they have answered it, and how often by cooperating.
    all: Annotated[Ints, 2]
    kind: Annotated[Ints, 2]


@kernel
def downing(me: Seat, memory: Answers) -> int:
    """Defects twice, and then makes the move whose answers so far promise more."""
    if me.turn:
        memory.kind[prompt(me)] += 1 - me.theirs
    if me.turn < 2:
        return DEFECT
    repaid = memory.kind[COOPERATE] / (me.turn - me.our_defections + 1)
    forgiven = memory.kind[DEFECT] / max(me.our_defections, 2)
    if_kind = repaid * me.reward + (1 - repaid) * me.sucker
    if_harsh = forgiven * me.temptation + (1 - forgiven) * me.punishment
    return 1 - me.ours if if_kind == if_harsh else int(if_kind < if_harsh)


@kernel
def revised_downing(me: Seat, memory: Answers) -> int:
    """Trusts at first. By their answers so far, it then cooperates, alternates or defects."""
    if me.turn >= 2:
        memory.all[prompt(me)] += 1
        memory.kind[prompt(me)] += 1 - me.theirs
    repaid = memory.kind[COOPERATE] / memory.all[COOPERATE] if memory.all[COOPERATE] else 1.0
    forgiven = memory.kind[DEFECT] / max(memory.all[DEFECT], 1)
    # What cooperating and alternating would gain over defecting, at the usual payoffs.
    cooperating, alternating = 6 * repaid - 8 * forgiven - 2, 4 * repaid - 5 * forgiven - 1
    if cooperating >= max(0.0, alternating):
        return COOPERATE
    return 1 - me.ours if alternating >= 0 else DEFECT


class Test(NamedTuple):
    # Moves within so many standard deviations of a fair coin's are taken to be random.
    deviations: float


def _test(player: Any) -> Test:
    return Test(NormalDist().inv_cdf(1 - player.alpha / 2))


class Verdicts:
    is_random: int
    is_no_copier: int
    is_no_twin: int
    next_cheat: int


@kernel
def graaskamp(me: Seat, table: Test, memory: Verdicts) -> int:
    """Copies them, with one probe at turn 51. From turn 57 it acts on what they seem to be.

    It defects for good against chance, copies a copier or a twin, and cheats the rest now and then.
    """
    memory.is_no_twin |= me.ours ^ me.theirs
    memory.is_no_copier |= (me.turn >= 2) & (prompt(me) ^ me.theirs)
    if me.turn < 56:
        return me.theirs | (me.turn == 50)
    memory.is_random |= not is_lopsided(me.their_defections, me.turn, table.deviations)
    if memory.is_random or not memory.is_no_copier & memory.is_no_twin:
        return memory.is_random | me.theirs
    cheats = me.turn == memory.next_cheat
    if cheats or not memory.next_cheat:
        memory.next_cheat = me.turn + 5 + random_below(me, 10)
    return cheats


@kernel
def stein_and_rapoport(me: Seat, table: Test, memory: Verdicts) -> int:
    """Copies them from the fifth turn, but defects while a test every 15 turns finds chance."""
    if me.turn % 15 == 14:
        memory.is_random = not is_lopsided(me.their_defections, me.turn, table.deviations)
    return memory.is_random | me.theirs & (me.turn >= 4) | is_ending(me, 2)


class Feud:
    our_points: float
    their_points: float
    offences: int
    punishments: int
    left: int
    pardoned_on: int


@kernel
def tideman_and_chieruzzi(me: Seat, memory: Feud) -> int:
    """Punishes a turn longer each time, and defects on the last two turns.

    When it is ten points ahead of someone who is not random, it may offer a fresh start.
    """
    if is_ending(me, 2):
        return DEFECT
    if me.turn:
        memory.our_points += payoff(me, me.outcome)
        memory.their_points += payoff(me, mirrored(me.outcome))
    memory.offences += me.theirs
    since = me.turn - memory.pardoned_on if memory.pardoned_on else 20
    if since == 1:
        return COOPERATE
    can_afford = memory.our_points - memory.their_points >= 10 and me.length - me.turn > 10
    if can_afford and since >= 20 and not me.theirs and is_lopsided(memory.offences, me.turn, 3.0):
        memory.pardoned_on = me.turn
        memory.offences = memory.punishments = memory.left = 0
    if me.theirs and not memory.left:
        memory.left = memory.punishments = memory.punishments + 1
    punishes = memory.left > 0
    memory.left -= punishes
    return punishes


RECIPES: Recipes = {
    "FirstByAnonymous": Recipe(anonymous),
    "FirstByDowning": Recipe(downing),
    "FirstByGraaskamp": lambda player: Recipe(graaskamp, _test(player)),
    "FirstBySteinAndRapoport": lambda player: Recipe(stein_and_rapoport, _test(player)),
    "FirstByTidemanAndChieruzzi": Recipe(tideman_and_chieruzzi),
    "RevisedDowning": Recipe(revised_downing),
}
