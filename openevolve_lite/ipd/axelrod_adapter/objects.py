"""Plays an `axelrod.Player` object as a match of axelrod's would, with axelrod's own histories."""

import functools
from collections.abc import Callable
from typing import Any

from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.players.player import Play

axl = quick_import.core()
C, D = axl.Action.C, axl.Action.D
# By outcome: the player's own move, and the other's.
OWN, OTHER = (C, C, D, D), (C, D, C, D)


class NotAMoveError(Exception):
    """A strategy returned `args[0]`, which is no move."""


class Stranger(axl.Player):  # type: ignore[name-defined,misc]
    """All that a player sees of the other: a history and the match's rules."""

    name = "Opponent"


class _LazyGenerator:
    """A player's `_random`. It is made when first used, and then calls `on_use`."""

    def __init__(self, seed: int, on_use: Callable[[], None]) -> None:
        self._seed, self._on_use = seed, on_use

    @functools.cached_property
    def _generator(self) -> Any:
        self._on_use()
        return axl.RandomGenerator(self._seed)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def __deepcopy__(self, _memo: object) -> "_LazyGenerator":
        return self


@functools.cache
def _game(*payoffs: float) -> Any:
    # Whole payoffs stay integers, as they are in axelrod's default game.
    return axl.Game(*(int(each) if each == int(each) else each for each in payoffs))


def match_attributes(length: float, noise: float, *payoffs: float) -> dict[str, Any]:
    """From `Rules.terms`."""
    return {"length": length, "game": _game(*payoffs), "noise": noise}


def is_initialised(player: Any) -> bool:
    """Whether its constructor has called that of `axelrod.Player`."""
    return hasattr(player, "_history")


def prepare(
    player: Any, attributes: dict[str, Any], seed: int, on_chance: Callable[[], None] = lambda: None
) -> None:
    """Make the calls that `axelrod.Match` makes before the first turn, in the same order.

    Any player gets a generator, whatever its classifier says. `on_chance` is called if it is used.
    """
    player.set_match_attributes(**attributes)
    player.reset()
    player.set_match_attributes(**attributes)
    if type(player).set_seed is axl.Player.set_seed:
        player._random = _LazyGenerator(seed, on_chance)
    else:
        # It hands the seed on to others, whose draws we cannot see.
        on_chance()
        player.set_seed(seed)


def history_limit(player: Any) -> int | None:
    """How many turns the player keeps, if it has given itself a `LimitedHistory`."""
    limited = isinstance(player.history, axl.LimitedHistory)
    return int(player.history.memory_depth) if limited else None


def play_plainly(player: Any, other_limit: int | None = None) -> Play:
    """Play a prepared player, without any shortcut.

    In axelrod a player reads the other's own history, so `other_limit` cuts what it sees of that.
    """
    opponent = Stranger()
    if other_limit is not None:
        opponent._history = axl.LimitedHistory(other_limit)
    opponent.set_match_attributes(**player.match_attributes)
    while True:
        move = player.strategy(opponent)
        if move is not C and move is not D:
            raise NotAMoveError(move)
        outcome = yield move is D
        player.update_history(OWN[outcome], OTHER[outcome])
        opponent.update_history(OTHER[outcome], OWN[outcome])


def seed_module(seed: int) -> None:
    """Seed the generator that axelrod falls back on."""
    axl._module_random.seed(seed)


@functools.cache
def attribute_names() -> frozenset[str]:
    """The attributes of axelrod's players, histories, moves and games, inner ones included."""
    specimens = (axl.Player(), axl.History(), axl.DefaultGame, C)
    owners = (*specimens, *(base for each in specimens for base in type(each).__mro__))
    return frozenset(name for owner in (*owners, type(axl.Action)) for name in dir(owner))
