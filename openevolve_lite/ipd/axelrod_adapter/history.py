"""Plays an `axelrod.Player` object with histories that cost a list's time to keep and to read.

axelrod's history updates two lists and two counters on every turn, which takes longer than most
strategies do. Ours keeps one list, until a strategy asks for anything but its moves and their
counts. Then it builds axelrod's lists and counters, and from there on axelrod's own code runs.
"""

import copy
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from openevolve_lite.ipd.axelrod_adapter.objects import (
    OTHER,
    OWN,
    C,
    D,
    NotAMoveError,
    Stranger,
    axl,
)
from openevolve_lite.ipd.players.player import Play

_PARTS = tuple(vars(axl.History()))


class _Part:
    """A list or counter of axelrod's history, which a quick one lacks until it is asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, history: "QuickHistory | None", owner: type) -> Any:
        if history is None:
            return self
        for each in (history, history.other):
            parts = vars(axl.History(each.moves, each.other.moves))
            each.__dict__.update(parts, _plays=each.moves)
            each.is_quick = False
        return vars(history)[self._name]


class QuickHistory(axl.History):  # type: ignore[misc]
    # Python finds these on the class, and so calls the list's own methods with no step between.
    __slots__ = ("__getitem__", "__iter__", "__len__", "d_count", "is_quick", "moves", "other")

    def __init__(self) -> None:
        moves = self.moves = list[Any]()
        self.__getitem__, self.__iter__ = moves.__getitem__, moves.__iter__
        self.__len__, self.d_count, self.is_quick = moves.__len__, 0, True
        # That of the other player, once a match has begun.
        self.other = self

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So that a copy is one of axelrod's."""
        return axl.History

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return axl.History, (), {name: getattr(self, name) for name in _PARTS}

    @property
    def cooperations(self) -> Any:
        return len(self.moves) - self.d_count if self.is_quick else self._actions[C]

    @property
    def defections(self) -> Any:
        return self.d_count if self.is_quick else self._actions[D]


for _name in _PARTS:
    setattr(QuickHistory, _name, _Part(_name))


def play_object(player: Any) -> Play:
    """Play a prepared player. It has a quick history if it was made after `use_quick_histories`."""
    opponent = Stranger()
    opponent.set_match_attributes(**player.match_attributes)
    own, other = player._history, opponent._history
    if not _is_usual(player):
        own = other = QuickHistory()
    own.other, other.other = other, own
    add_own, add_other = own.moves.append, other.moves.append
    while True:
        move = player.strategy(opponent)
        if move is C:
            outcome = yield 0
        elif move is D:
            outcome = yield 1
        else:
            raise NotAMoveError(move)
        if not (own.is_quick and player._history is own and opponent._history is other):
            player.update_history(OWN[outcome], OTHER[outcome])
            opponent.update_history(OTHER[outcome], OWN[outcome])
        elif outcome:
            add_own(OWN[outcome])
            add_other(OTHER[outcome])
            own.d_count += outcome >> 1
            other.d_count += outcome & 1
        else:
            add_own(C)
            add_other(C)


def _is_usual(player: Any) -> bool:
    """Whether it has a quick history, and leaves the keeping of it to axelrod."""
    return (
        type(player._history) is QuickHistory
        and player._history.is_quick
        and type(player).history is axl.Player.history
        and getattr(player.update_history, "__func__", None) is axl.Player.update_history
    )


def use_quick_histories() -> None:
    """For all players that this process makes from now on."""
    axl.player.History = QuickHistory


def quicken_players() -> None:
    """Give what players do most often the same results in less time. Only for a guest."""
    for name in ("cooperations", "defections", "state_distribution"):
        setattr(axl.Player, name, property(attrgetter(f"_history.{name}")))
    axl.Player.history = property(attrgetter("_history"))
    for move in (C, D):
        move._hash = hash(move).__index__
    axl.Action.__hash__ = property(attrgetter("_hash"))
    axl.player.copy = SimpleNamespace(copy=copy.copy, deepcopy=_copy_classifier)


def _copy_classifier(classifier: Any) -> Any:
    if type(classifier) is not dict:
        return copy.deepcopy(classifier)
    return {
        key: value if type(value) in (bool, int, float) else copy.deepcopy(value)
        for key, value in classifier.items()
    }
