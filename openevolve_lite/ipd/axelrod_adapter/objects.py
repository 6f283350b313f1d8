"""Plays an `axelrod.Player` object as a match of axelrod's would, with axelrod's own histories."""

import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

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


class _LazyGenerator(axl.RandomGenerator):  # type: ignore[name-defined,misc]
    """A player's generator. Most players never draw, so its twister is made only when one does."""

    def __init__(self, twister: Callable[[], object]) -> None:
        self._twister = twister

    @functools.cached_property
    def _random(self) -> object:
        return self._twister()


@functools.cache
def _game(*payoffs: float) -> Any:
    # Whole payoffs stay integers, as they are in axelrod's default game.
    return axl.Game(*(int(each) if each == int(each) else each for each in payoffs))


def match_attributes(length: float, noise: float, *payoffs: float) -> dict[str, Any]:
    """From `Rules.terms`. Each player has its own table of scores, as it could change that."""
    game, original = object.__new__(axl.Game), _game(*payoffs)
    vars(game).update(vars(original), scores=original.scores.copy())
    return {"length": length, "game": game, "noise": noise}


def is_initialised(player: Any) -> bool:
    """Whether its constructor has called that of `axelrod.Player`."""
    return hasattr(player, "_history")


def prepare(
    player: Any, attributes: dict[str, Any], seed: int, twister: Callable[[], object] | None = None
) -> None:
    """Make the calls that `axelrod.Match` makes before the first turn, in the same order.

    Any player gets a generator, whatever its classifier says. If that is used, `twister` is called
    for NumPy's generator with this seed.
    """
    twister = twister or functools.partial(np.random.RandomState, seed)
    player.set_match_attributes(**attributes)
    player.reset()
    player.set_match_attributes(**attributes)
    if type(player).set_seed is axl.Player.set_seed:
        player._random = _LazyGenerator(twister)
    else:
        # It hands the seed on to others, whose draws we cannot see.
        twister()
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


def replace_fallback_generator(draws: dict[str, Any]) -> None:
    """Give the generator that axelrod falls back on these methods in place of NumPy's."""
    axl._module_random._random = SimpleNamespace(**draws)
