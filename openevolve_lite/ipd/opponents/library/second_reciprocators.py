"""Entries to Robert Axelrod's second tournament that answer defections and never start them."""

import math
from typing import Annotated

from openevolve_lite.ipd.engine.chance import random, random_move
from openevolve_lite.ipd.engine.kernel import Seat, kernel, mirrored, payoff, their_move
from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.library.first_tournament import Answers
from openevolve_lite.ipd.opponents.library.recipe import (
    Recipe,
    Recipes,
    is_lopsided,
    prompt,
    their_earlier,
)


@kernel
def champion(me: Seat) -> int:
    """Cooperates for 10 turns and copies for 15. Then it may answer one who defects 40% or more."""
    if me.turn < 25 or not me.theirs:
        return me.theirs & (me.turn >= 10)
    return me.their_defections / me.turn >= max(0.4, random(me))


@kernel
def cave(me: Seat) -> int:
    """Answers half of their first 17 defections and all later ones, and shuns a heavy defector."""
    turn = me.turn + 1
    tolerated = 0.39 if turn >= 40 else 0.65 if turn >= 30 else 0.79
    if turn >= 20 and me.their_defections / turn > tolerated:
        return DEFECT
    return me.theirs and (me.their_defections > 17 or random(me) >= 0.5)


@kernel
def adams(me: Seat) -> int:
    """Defects while they stand at 4, 7 or 9 defections, and answers later ones ever more surely."""
    offences = me.their_defections - their_move(me, 0) if me.turn else 0
    if offences > 9 and me.theirs:
        return random_move(me, math.ldexp(1.0, 9 - offences))
    return offences in (4, 7, 9)


@kernel
def white(me: Seat) -> int:
    """After ten turns, answers a defection if their share of them is at least 1 / log(turn)."""
    turn = me.turn + 1
    return me.theirs and turn > 10 and int(math.log(turn)) * me.their_defections >= turn


class Anger:
    level: float


@kernel
def getzler(me: Seat, memory: Anger) -> int:
    """Each of their defections adds to its chance to defect, which halves on every turn."""
    memory.level = (memory.level + me.theirs) / 2
    return random_move(me, 1 - memory.level)


class Debt:
    debt: int


@kernel
def mikkelson(me: Seat, memory: Debt) -> int:
    """Their cooperation earns one credit and a defection costs two. It defects when none is left.

    For ten turns it then gives new credit. Later it spares one who defects less than 15%.
    """
    credit = 7 - memory.debt
    if me.turn:
        credit = min(8, max(-7, credit + 1 - 3 * me.theirs))
    is_early = me.turn < 10
    memory.debt = 7 - (4 if credit <= 0 and is_early else credit)
    return credit <= 0 and (is_early or me.their_defections / (me.turn + 1) >= 0.15)


class Account:
    points: float
    distrust: int
    punished_on: int


@kernel
def graaskamp_and_katzen(me: Seat, memory: Account) -> int:
    """Copies them, but defects for good if a checkpoint finds it 7 points short of 3 a turn."""
    if me.turn:
        memory.points += payoff(me, me.outcome)
    if me.turn in (10, 20, 30, 40, 50, 100):
        memory.distrust |= memory.points < 3 * me.turn - 7
    return memory.distrust | me.theirs


@kernel
def rowsam(me: Seat, memory: Account) -> int:
    """Every sixth turn, a poor mean payoff adds distrust and brings D, C, D. At 7 it gives up."""
    turn = me.turn + 1
    if me.turn:
        memory.points += payoff(me, me.outcome)
    if memory.distrust >= 7:
        return DEFECT
    if turn % 6:
        return memory.punished_on > 0 and turn == memory.punished_on + 2
    memory.distrust -= turn % 18 == 0 and memory.distrust >= 3
    mean = memory.points / turn
    if mean >= 2.5:
        return COOPERATE
    memory.distrust += 1 + (mean < 2) + (mean < 1.5) + 2 * (mean < 1)
    memory.punished_on = turn
    return DEFECT


class Estimates(Answers):
    has_forgiven: int


@kernel
def appold(me: Seat, memory: Estimates) -> int:
    """Cooperates as often as they did after the move they just answered. It forgives once."""
    if not me.turn:
        memory.all[DEFECT] = memory.kind[DEFECT] = 1
        return COOPERATE
    asked = prompt(me)
    memory.all[asked] += 1
    memory.kind[asked] += 1 - me.theirs
    if me.turn < 4:
        return COOPERATE
    if me.theirs and not memory.has_forgiven:
        memory.has_forgiven = 1
        return COOPERATE
    return random_move(me, memory.kind[asked] / memory.all[asked])


@kernel
def kluepfel(me: Seat, memory: Answers) -> int:
    """Copies them, more surely the longer they repeat a move, and defects if they ignore it."""
    if me.turn >= 2:
        memory.all[prompt(me)] += 1
        memory.kind[prompt(me)] += 1 - me.theirs
    is_ignored = me.turn > 26
    for move in range(2):
        answers = memory.all[move]
        contrary = memory.kind[move] if move else answers - memory.kind[move]
        is_ignored &= contrary >= answers / 2 - 0.75 * math.sqrt(answers)
    if is_ignored:
        return DEFECT
    repeated = their_earlier(me, 2) == me.theirs
    if repeated and their_earlier(me, 3) == me.theirs:
        return me.theirs
    return me.theirs ^ (random(me) >= (0.9 if repeated else 0.6 if me.theirs else 0.7))


class Review:
    # By our move, their cooperations in answer to it since the last review.
    kind: Annotated[Ints, 2]
    has_given_up: int
    stalemates: int
    echoes: int
    owes_a_pardon: int


@kernel
def borufsen(me: Seat, memory: Review) -> int:
    """Copies them, but cooperates to end three mutual defections or three echoes.

    If a review every 25 turns finds them hostile or random, it defects until the next.
    """
    if me.turn >= 2:
        memory.kind[prompt(me)] += 1 - me.theirs
    if me.turn > 1 and me.turn % 25 == 1:
        repaid, kind = memory.kind[COOPERATE], memory.kind[COOPERATE] + memory.kind[DEFECT]
        memory.kind[COOPERATE] = memory.kind[DEFECT] = 0
        had_given_up = memory.has_given_up
        memory.has_given_up = kind < 3 or (8 <= kind <= 17 and repaid / kind < 0.7)
        if had_given_up:
            return DEFECT
    if memory.has_given_up:
        memory.stalemates = memory.echoes = memory.owes_a_pardon = 0
        return DEFECT
    memory.stalemates = (memory.stalemates + 1) * (me.outcome == 3)
    is_echo = me.turn >= 2 and me.ours != me.theirs and me.past[me.turn - 2] == mirrored(me.outcome)
    memory.echoes = (memory.echoes + 1) * is_echo
    if memory.stalemates == 3:
        memory.stalemates = 0
        return COOPERATE
    if memory.echoes == 3:
        memory.echoes, memory.owes_a_pardon = 0, 1
    pardons = me.theirs & memory.owes_a_pardon
    memory.owes_a_pardon -= pardons
    return me.theirs - pardons


class Patience:
    recent_defections: int
    their_run: int
    may_forgive: int
    forgiven: int


@kernel
def weiner(me: Seat, memory: Patience) -> int:
    """Copies them, but defects while five of the twelve moves before their last were defections.

    It forgives a defection that follows an odd run of them and one cooperation, once in 20 turns.
    """
    memory.recent_defections += their_earlier(me, 2) - their_earlier(me, 14)
    move = me.theirs
    if memory.may_forgive:
        memory.may_forgive = 0
        if me.theirs and 20 * memory.forgiven <= me.turn:
            memory.forgiven += 1
            move = COOPERATE
    elif me.theirs:
        memory.their_run += 1
    else:
        memory.may_forgive, memory.their_run = memory.their_run & 1, 0
    return move | (memory.recent_defections >= 5)


class Forecast:
    # By their move and then the one that we planned, how much more often they went on to defect.
    lead: Annotated[Ints, 4]
    plan: int
    earlier_plan: int


@kernel
def yamachi(me: Seat, memory: Forecast) -> int:
    """Makes the move that it expects of them, but defects if they defect about half the time."""
    earlier = their_earlier(me, 2)
    if me.turn >= 2:
        memory.lead[2 * their_earlier(me, 3) + memory.earlier_plan] += 2 * earlier - 1
    memory.earlier_plan = memory.plan
    memory.plan = int(memory.lead[2 * earlier + memory.plan] > 0)
    share = (me.their_defections + 0.5) / (me.turn + 1)
    return memory.plan | (me.turn >= 40 and 0.45 < share < 0.55)


class Rivalry:
    our_points: float
    their_points: float
    betrayals: int
    started_on: int
    has_offered: int


@kernel
def second_tideman_and_chieruzzi(me: Seat, memory: Rivalry) -> int:
    """Defects until it leads by a margin that grows each time they turn to defection.

    At most every ten turns, it offers a fresh start to someone who is not random.
    """
    if not me.turn:
        return COOPERATE
    if memory.has_offered:
        memory.our_points = memory.their_points = 0
        memory.betrayals = memory.has_offered = 0
        memory.started_on = me.turn + 1
        return COOPERATE
    memory.our_points += payoff(me, me.outcome)
    memory.their_points += payoff(me, mirrored(me.outcome))
    is_betrayal = me.theirs > their_earlier(me, 2)
    memory.betrayals += is_betrayal
    if memory.our_points - memory.their_points >= 2.5 * memory.betrayals * (memory.betrayals - 1):
        return COOPERATE
    is_due = not is_betrayal and me.turn + 1 - memory.started_on >= 10
    memory.has_offered = is_due and is_lopsided(me.their_defections, me.turn, 3.0)
    return 1 - memory.has_offered


RECIPES: Recipes = {
    "SecondByAppold": Recipe(appold),
    "SecondByBorufsen": Recipe(borufsen),
    "SecondByCave": Recipe(cave),
    "SecondByChampion": Recipe(champion),
    "SecondByGetzler": Recipe(getzler),
    "SecondByGraaskampKatzen": Recipe(graaskamp_and_katzen),
    "SecondByKluepfel": Recipe(kluepfel),
    "SecondByMikkelson": Recipe(mikkelson),
    "SecondByRowsam": Recipe(rowsam),
    "SecondByTidemanAndChieruzzi": Recipe(second_tideman_and_chieruzzi),
    "SecondByWeiner": Recipe(weiner),
    "SecondByWhite": Recipe(white),
    "SecondByWmAdams": Recipe(adams),
    "SecondByYamachi": Recipe(yamachi),
}
