"""Reads a table from one of the library's players, and makes a kernel from a table."""

from typing import Any

from openevolve_lite.ipd.engine.kernel import Family, Kernel
from openevolve_lite.ipd.opponents.library import (
    counters,
    first_tournament,
    hunters,
    learners,
    machines,
    second_probers,
    second_reciprocators,
    teams,
)
from openevolve_lite.ipd.opponents.library.recipe import Recipe

_MODULES = (
    counters,
    first_tournament,
    hunters,
    learners,
    machines,
    second_probers,
    second_reciprocators,
    teams,
)
_RECIPES = {name: recipe for module in _MODULES for name, recipe in module.RECIPES.items()}
_FAMILIES = {
    name: it for module in _MODULES for name, it in vars(module).items() if isinstance(it, Family)
}
_NAMES = {family: name for name, family in _FAMILIES.items()}
# The recipes that hold whatever a player's arguments are.
_GENERAL = {"Cycler", "FSMPlayer", "MemoryOnePlayer", "MemoryTwoPlayer", "NaiveProber", "Random"}

# A recipe as plain data: its family's name, its table, and the classes of its members.
Written = tuple[str, list[float] | None, list[str]]


def read(player: Any, has_arguments: bool = False) -> Written | None:
    """The recipe of a player that has been told the payoffs, if it has one. This uses it up."""
    name = next((it.__name__ for it in type(player).__mro__ if it.__name__ in _RECIPES), None)
    if name is None or (has_arguments and name not in _GENERAL):
        return None
    found = _RECIPES[name]
    family, table = found if isinstance(found, Recipe) else found(player)
    members = [type(each).__name__ for each in player.team] if name in teams.RECIPES else []
    return _NAMES[family], table and [*map(float, table)], members


def make(family: str, table: list[float] | None, members: list[Kernel]) -> Kernel:
    return _FAMILIES[family](table, members)
