"""The three ways to write a strategy in Python: a class, and two kinds of function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter.objects import NotAMoveError, axl
from openevolve_lite.ipd.players.player import Play

_CONTEST_DEFECTIONS = ("defect", "tell truth")


def player_class(names: dict[str, Any]) -> Any:
    """Among a module's names: `Evolvo`, else the last Player class defined there, else None."""
    defined = [
        value
        for value in names.values()
        if _is_player_class(value) and value.__module__ == names["__name__"]
    ]
    chosen = names.get("Evolvo", defined[-1] if defined else None)
    return chosen if _is_player_class(chosen) else None


def _is_player_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, axl.Player)


def play_function(strategy: Callable[[list[bool], list[bool]], object]) -> Play:
    """`strategy(my_history, opp_history)`, where True cooperates."""
    own: list[bool] = []
    other: list[bool] = []
    while True:
        # Copies, because such functions often pop from or reverse what they are given.
        cooperate = strategy(own[:], other[:])
        if not (isinstance(cooperate, int | np.bool_ | np.integer) and cooperate in (0, 1)):
            raise NotAMoveError(cooperate)
        outcome = yield not cooperate
        own.append(outcome < 2)
        other.append(not outcome & 1)


def play_contest_function(strategy: Callable[[Any, Any], object]) -> Play:
    """`strategy(history, memory)`, which returns its move and its new memory."""
    history, memory, turn = np.zeros((2, 256), int), None, 0
    while True:
        returned = strategy(history[:, :turn].copy(), memory)
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise NotAMoveError(returned)
        move, memory = returned
        outcome = yield move in _CONTEST_DEFECTIONS if isinstance(move, str) else not move
        if turn == history.shape[1]:
            history = np.tile(history, 2)
        history[:, turn] = outcome < 2, not outcome & 1
        turn += 1
