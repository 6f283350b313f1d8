"""How one of the library's players is made from a kernel, and the parts that kernels share."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from openevolve_lite.ipd.engine.kernel import Family, Seat, inlined, their_move


class Recipe(NamedTuple):
    """A family of kernels, and the table that makes one strategy of it."""

    family: Family
    table: Any = None


# By the name of a class of the library's: a recipe, or a function that reads one from a player.
Recipes = Mapping[str, Recipe | Callable[[Any], Recipe]]

# A number of turns or defections that no match reaches.
NEVER = 10**9


@inlined
def is_ending(me: Seat, turns: float) -> bool:
    """Whether this is one of the last so many turns. It never is if the length is hidden."""
    return me.length - me.turn <= turns


@inlined
def their_earlier(me: Seat, back: int) -> int:
    """Their move so many turns ago. Before the first turn, all cooperate."""
    return their_move(me, me.turn - back) if me.turn >= back else 0


@inlined
def prompt(me: Seat) -> int:
    """The move of ours that their last one answered: the one before our last."""
    return me.past[me.turn - 2] >> 1 if me.turn >= 2 else 0


@inlined
def is_lopsided(defections: int, turns: int, deviations: float) -> bool:
    """Whether these are at least so many standard deviations from what a fair coin gives."""
    return abs(2 * defections - turns) >= deviations * math.sqrt(turns)
