"""Strategies that go by a count: of defections, of offences, or just of turns."""

from typing import Any, NamedTuple

from openevolve_lite.ipd.engine.chance import random, random_move
from openevolve_lite.ipd.engine.kernel import Seat, kernel
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.library.recipe import (
    NEVER,
    Recipe,
    Recipes,
    is_ending,
    their_earlier,
)


class Count:
    count: int


class Tolerance(NamedTuple):
    # It puts up with one defection in so many turns.
    one_in: int
    # The excess that makes it defect, after their cooperation and after their defection.
    after_cooperation: int = 1
    after_defection: int = 1
    # How many turns it looks back, and between which turns it judges at all.
    window: int = NEVER
    start: int = 0
    end: int = NEVER


@kernel
def tolerant(me: Seat, table: Tolerance, memory: Count) -> int:
    """Defects while their defections exceed a share of the turns."""
    memory.count += me.theirs - their_earlier(me, table.window + 1)
    excess = table.one_in * memory.count - min(me.turn, table.window)
    allowed = table.after_defection if me.theirs else table.after_cooperation
    return (excess >= allowed) & (me.turn >= table.start) & (me.turn < table.end)


def _majority(player: Any) -> Recipe:
    lead = int(bool(player.soft))
    return Recipe(tolerant, Tolerance(2, lead, lead, window=player.memory or NEVER))


class Copying(NamedTuple):
    first_chance: float = 1
    # If not 0, it cooperates unless they defected within so many turns.
    provoked_for: int = 0


@kernel
def copier(me: Seat, table: Copying, memory: Count) -> int:
    """Cooperates as often as they have, at random."""
    memory.count = table.provoked_for if me.theirs else memory.count - 1
    if table.provoked_for and memory.count <= 0:
        return COOPERATE
    share = (me.turn - me.their_defections) / me.turn
    return random_move(me, share if me.turn else table.first_chance)


@kernel
def inverse(me: Seat, memory: Count) -> int:
    """Defects with a chance of one over the turns since their last defection."""
    memory.count = 1 if me.theirs else memory.count + 1
    return random_move(me, 1 - 1 / memory.count if me.their_defections else 1.0)


# What the length of a punishment grows with.
_PUNISHMENTS, _DEFECTIONS, _SHARE_OF_DEFECTIONS, _SHARE_OF_COOPERATIONS = range(4)


class Vengeance(NamedTuple):
    measure: int
    # It cooperates for so many turns after each punishment.
    calm: int = 0
    # Whether it overlooks a defection that met one of its own.
    is_fair: bool = False


class Sentence:
    punishments: int
    left: int


@kernel
def avenger(me: Seat, table: Vengeance, memory: Sentence) -> int:
    """Answers a defection with a run of defections, during which it heeds nothing."""
    if not memory.left:
        if not me.theirs or (table.is_fair and me.ours):
            return COOPERATE
        memory.punishments += 1
        lengths = (
            memory.punishments,
            me.their_defections,
            1 + 20 * me.their_defections // me.turn,
            1 + max(1, 20 * (me.turn - me.their_defections) // me.turn),
        )
        memory.left = lengths[table.measure] + table.calm
    memory.left -= 1
    return memory.left >= table.calm


class Retaliation(NamedTuple):
    share: float
    longest_run: int


class Wrongs:
    suffered: int
    done: int
    run: int


@kernel
def retaliator(me: Seat, table: Retaliation, memory: Wrongs) -> int:
    """Defects while it was cheated more than a share of the times that it cheated."""
    memory.suffered += me.outcome == 1
    memory.done += me.outcome == 2
    is_wronged = memory.suffered > memory.done * table.share
    memory.run = memory.run + 1 if is_wronged and memory.run < table.longest_run else 0
    return memory.run > 0


def _retaliator(player: Any) -> Recipe:
    longest_run = getattr(player, "retaliation_limit", NEVER)
    return Recipe(retaliator, Retaliation(player.retaliation_threshold, longest_run))


class Level(NamedTuple):
    level: float


@kernel
def ratio_keeper(me: Seat, table: Level) -> int:
    """Steers both players' cooperations per defection to a constant, once they have defected."""
    defections = me.our_defections + me.their_defections
    if not me.their_defections:
        return me.turn > 0
    return (2 * me.turn - defections) / defections > table.level


class Moods(NamedTuple):
    sours_above: int
    sweetens_below: int


@kernel
def grumpy(me: Seat, table: Moods, memory: Count) -> int:
    """Defects once their defections lead by enough, until their cooperations do."""
    lead = 2 * me.their_defections - me.turn
    memory.count = lead >= table.sweetens_below if memory.count else lead > table.sours_above
    return memory.count


@kernel
def forgetful_fool(me: Seat, table: Level, memory: Count) -> int:
    """Defects from their second defection on, but may forget them all on any turn."""
    memory.count = 0 if random(me) < table.level else memory.count + me.theirs
    return memory.count > 1


class Opening:
    was_spoilt: int


@kernel
def double_crosser(me: Seat, memory: Opening) -> int:
    """Turns on them for good after four defections, and defects on the last two turns.

    If their first seven moves were kind, it only answers two defections in a row until turn 180.
    """
    if me.turn <= 7:
        memory.was_spoilt |= me.theirs
    if not memory.was_spoilt and me.turn < 180:
        return me.theirs & their_earlier(me, 2) | is_ending(me, 2)
    return (me.their_defections > 3) | is_ending(me, 2)


class Probe(NamedTuple):
    # A bit for each move, the first move lowest.
    moves: int
    turns: int


@kernel
def long_prober(me: Seat, table: Probe, memory: Count) -> int:
    """Defects for good unless their defections during its probe clearly depended on its move.

    Otherwise it makes amends for five turns, and then copies them.
    """
    if me.turn < table.turns:
        memory.count += me.theirs * (2 * me.ours - 1)
        return table.moves >> me.turn & 1
    return DEFECT if abs(memory.count) <= 2 else me.theirs & (me.turn >= table.turns + 5)


def _long_prober(player: Any) -> Recipe:
    moves = [action.name == "D" for action in player.init_sequence]
    return Recipe(long_prober, Probe(sum(it << at for at, it in enumerate(moves)), len(moves)))


class Drift(NamedTuple):
    start: float
    change: float
    # The turns that the change takes, or 0 for the length of the match.
    span: float


@kernel
def drifter(me: Seat, table: Drift) -> int:
    """Its chance to cooperate changes evenly with time."""
    return random_move(me, table.start + table.change * (me.turn + 1) / (table.span or me.length))


@kernel
def fader(me: Seat) -> int:
    """Copies them for twenty turns, and then cooperates ever more rarely."""
    return me.theirs if me.turn < 20 else random_move(me, 20 / (me.turn + 1))


class Run:
    length: int
    left: int


@kernel
def anti_cycler(me: Seat, memory: Run) -> int:
    """After C, D, D, it defects once after each run of 1, 2, 3... cooperations."""
    if me.turn < 2:
        return me.turn
    if memory.left:
        memory.left -= 1
        return COOPERATE
    memory.left = memory.length = memory.length + 1
    return DEFECT


class FirstMove(NamedTuple):
    move: int


@kernel
def thue_morse(me: Seat, table: FirstMove) -> int:
    """Switches from its first move if the turn's number has an odd count of ones in binary."""
    move, bits = table.move, me.turn
    while bits:
        move, bits = 1 - move, bits & (bits - 1)
    return move


RECIPES: Recipes = {
    "AntiCycler": Recipe(anti_cycler),
    "AverageCopier": Recipe(copier, Copying(first_chance=0.5)),
    "BetterAndBetter": Recipe(drifter, Drift(0, 1, span=1000)),
    "CotoDeRatio": lambda player: Recipe(ratio_keeper, Level(player.ratio)),
    "DoubleCrosser": Recipe(double_crosser),
    "Doubler": Recipe(tolerant, Tolerance(3, after_cooperation=NEVER, after_defection=0)),
    "DynamicTwoTitsForTat": Recipe(copier, Copying(provoked_for=2)),
    "FirstByShubik": Recipe(avenger, Vengeance(_PUNISHMENTS, is_fair=True)),
    "ForgetfulFoolMeOnce": lambda player: Recipe(forgetful_fool, Level(player.forget_probability)),
    "Forgiver": Recipe(tolerant, Tolerance(10)),
    "ForgivingTitForTat": Recipe(tolerant, Tolerance(10, after_cooperation=NEVER)),
    "GoByMajority": _majority,
    "Gradual": Recipe(avenger, Vengeance(_DEFECTIONS, calm=2)),
    "Grumpy": lambda it: Recipe(grumpy, Moods(it.grumpy_threshold, it.nice_threshold)),
    "Inverse": Recipe(inverse),
    "InversePunisher": Recipe(avenger, Vengeance(_SHARE_OF_COOPERATIONS)),
    "KnowledgeableWorseAndWorse": Recipe(drifter, Drift(1, -1, span=0)),
    "LevelPunisher": Recipe(tolerant, Tolerance(5, start=10)),
    "LimitedRetaliate": _retaliator,
    "NiceAverageCopier": Recipe(copier, Copying()),
    "OriginalGradual": Recipe(avenger, Vengeance(_PUNISHMENTS, calm=2)),
    "Prober4": _long_prober,
    "Punisher": Recipe(avenger, Vengeance(_SHARE_OF_DEFECTIONS)),
    "Retaliate": _retaliator,
    "SecondByEatherley": Recipe(copier, Copying(provoked_for=1)),
    "ShortMem": Recipe(tolerant, Tolerance(2, 3, -2, window=10, start=11)),
    "ThueMorse": Recipe(thue_morse, FirstMove(DEFECT)),
    "ThueMorseInverse": Recipe(thue_morse, FirstMove(COOPERATE)),
    "TrickyLevelPunisher": Recipe(tolerant, Tolerance(20, end=100)),
    "VeryBad": Recipe(tolerant, Tolerance(2, after_defection=0, start=3)),
    "WorseAndWorse": Recipe(drifter, Drift(1, -1, span=1000)),
    "WorseAndWorse2": Recipe(fader),
    "WorseAndWorse3": Recipe(copier, Copying()),
}
