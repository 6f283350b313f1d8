"""Strategies that take advice. Each member plays along as if its own proposals had been played."""

from typing import Annotated

from openevolve_lite.ipd.engine.chance import random_below, random_seed
from openevolve_lite.ipd.engine.kernel import Seat, ask, inlined, kernel, member, payoff, tell
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.game import DEFECT
from openevolve_lite.ipd.opponents.library.recipe import Recipe, Recipes

_MOST_MEMBERS = 40


class Council:
    proposals: Annotated[Ints, _MOST_MEMBERS]
    scores: Annotated[Floats, _MOST_MEMBERS]
    # For a team that ranks them: the members, best first. Among equals the later one leads.
    order: Annotated[Ints, _MOST_MEMBERS]


@inlined
def _consult(me: Seat, council: Council) -> int:
    """Score each member's last proposal and get its next. Gives the number that would defect."""
    defectors = 0
    for number in range(me.members):
        seat = member(me, number)
        if me.turn:
            outcome = 2 * council.proposals[number] + me.theirs
            council.scores[number] += payoff(me, outcome)
            tell(seat, outcome)
        else:
            seat.seed = random_seed(me)
        council.proposals[number] = proposal = ask(seat)
        defectors += proposal
    return defectors


@kernel
def hunting_party(me: Seat, memory: Council) -> int:
    """Defects if any member would. After turn 100 it also answers a defection."""
    return (_consult(me, memory) > 0) | me.theirs & (me.turn > 100)


@kernel
def majority(me: Seat, memory: Council) -> int:
    """Defects if most members would."""
    return 2 * _consult(me, memory) > me.members


@kernel
def winner(me: Seat, memory: Council) -> int:
    """Follows the member with the best score. If several tie, it cooperates if any would."""
    _consult(me, memory)
    best, move = memory.scores[0], DEFECT
    for number in range(me.members):
        if memory.scores[number] > best:
            best, move = memory.scores[number], DEFECT
        if memory.scores[number] == best:
            move &= memory.proposals[number]
    return move


@kernel
def nice_ensemble(me: Seat, memory: Council) -> int:
    """Follows one of the best 8% of its members, at random, but never defects first."""
    _consult(me, memory)
    order, scores = memory.order, memory.scores
    # The order changes little from turn to turn, which suits an insertion sort.
    for place in range(me.members):
        number = order[place] if me.turn else me.members - 1 - place
        at = place
        while at and (scores[order[at - 1]], order[at - 1]) < (scores[number], number):
            order[at] = order[at - 1]
            at -= 1
        order[at] = number
    followed = order[random_below(me, max(1, int(0.08 * me.members)))]
    return int(memory.proposals[followed] & (me.their_defections > 0))


# The members are added from the player's `team`.
RECIPES: Recipes = {
    "MetaHunter": Recipe(hunting_party),
    "MetaHunterAggressive": Recipe(hunting_party),
    "MetaMajorityMemoryOne": Recipe(majority),
    "MetaWinnerMemoryOne": Recipe(winner),
    "NMWEMemoryOne": Recipe(nice_ensemble),
}
