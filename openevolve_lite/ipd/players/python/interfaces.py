"""The three ways to write a strategy in Python: a class, and two kinds of function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter.objects import NotAMoveError, axl
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.players.python.moves import is_contest_defection

_WHOLE_NUMBERS = (int, np.bool_, np.integer)


def player_class(names: dict[str, Any]) -> Any:
    """Among a module's names: `Evolvo`, else the one player that is defined there, else None."""
    if "Evolvo" in names:
        return names["Evolvo"] if _is_player_class(names["Evolvo"]) else None
    defined = {
        value: name
        for name, value in reversed(names.items())
        if _is_player_class(value) and value.__module__ == names["__name__"]
    }
    playing = [each for each in defined if each.strategy is not axl.Player.strategy]
    public = [each for each in playing if not defined[each].startswith("_")]
    if len(public) > 1:
        listed = [defined[each] for each in reversed(public)]
        raise CandidateError(
            "no_strategy",
            f"the file has several players: {', '.join(listed)}. Choose one, as "
            f"FILE.py:{listed[0]} or with the last line Evolvo = {listed[0]}",
        )
    return next(iter(public or playing or defined), None)


def _is_player_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, axl.Player)


def play_function(strategy: Callable[[list[bool], list[bool]], object]) -> Play:
    """`strategy(my_history, opp_history)`, where True cooperates."""
    own: list[bool] = []
    other: list[bool] = []
    while True:
        # Copies, because such functions often pop from or reverse what they are given.
        cooperate = strategy(own[:], other[:])
        if not (isinstance(cooperate, _WHOLE_NUMBERS) and cooperate in (0, 1)):
            raise NotAMoveError(cooperate)
        outcome = yield not cooperate
        own.append(outcome < 2)
        other.append(not outcome & 1)


def play_contest_function(strategy: Callable[[Any, Any], object]) -> Play:
    """`strategy(history, memory)`, which returns its move and its new memory."""
    history, memory, turn = np.zeros((2, 256), int), None, 0
    while True:
        returned = strategy(history[:, :turn].copy(), memory)
        if not isinstance(returned, (tuple, list)) or len(returned) != 2:
            raise NotAMoveError(returned)
        move, memory = returned
        outcome = yield not move if type(move) is int else is_contest_defection(move)
        if turn == history.shape[1]:
            history = np.tile(history, 2)
        history[0, turn], history[1, turn] = outcome < 2, not outcome & 1
        turn += 1
