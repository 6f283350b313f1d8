"""Plays an `axelrod.Player` object with histories that are read at the speed of a list.

These are a shortcut. They serve the library's strategies, which the tests hold against axelrod, and
programs that are proven to use only the part of a history in which the two kinds agree.
"""

from collections import Counter
from typing import Any, NoReturn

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


class _Absent:
    """Hides a list method, so that what works here also works with axelrod's History."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, history: object, owner: type) -> NoReturn:
        raise AttributeError(
            f"'History' object has no attribute '{self._name}'; history[:] gives a list"
        )


class History(list[Any]):
    __slots__ = ("_pairs", "defections", "other")

    other: "History"

    def __init__(self) -> None:
        self.defections = 0
        self._pairs: Counter[tuple[Any, Any]] | None = None

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So that `isinstance` answers as it does in axelrod."""
        return axl.History

    @property
    def cooperations(self) -> int:
        return len(self) - self.defections

    @property
    def coplays(self) -> list[Any]:
        return self.other[:]

    @property
    def state_distribution(self) -> Counter[tuple[Any, Any]]:
        if self._pairs is None:
            self._pairs = Counter()
        counted = self._pairs.total()
        self._pairs.update(zip(self[counted:], self.other[counted:], strict=True))
        return self._pairs

    def copy(self) -> Any:
        return axl.History(self[:], self.coplays)

    def __copy__(self, _memo: object = None) -> Any:
        return self.copy()

    __deepcopy__ = __copy__

    def flip_plays(self) -> Any:
        return self.copy().flip_plays()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | axl.History):
            raise TypeError("a History can be compared only with a list or a History")
        return self[:] == other[:]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __str__(self) -> str:
        return "".join(["C" if move is C else "D" for move in self])

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("a History does not support this operation; history[:] gives a list")

    __lt__ = __le__ = __gt__ = __ge__ = _refuse


for _name in set(vars(list)) - set(vars(History)) - set(vars(object)):
    if not _name.startswith("_"):
        setattr(History, _name, _Absent(_name))
for _name in ("add", "radd", "iadd", "mul", "rmul", "imul", "setitem", "delitem"):
    setattr(History, f"__{_name}__", History._refuse)


def play_object(player: Any) -> Play:
    """Play a fresh player that has its match attributes and, if it needs one, its generator."""
    own, other = History(), History()
    own.other, other.other = other, own
    opponent = object.__new__(Stranger)
    opponent._history = other
    opponent.match_attributes = player.match_attributes
    opponent.init_kwargs = {}
    # Teams and transformed players keep or swap their own history, so they keep axelrod's.
    keeps_own = (
        type(player).update_history is not axl.Player.update_history
        or type(player._history) is not axl.History
        or hasattr(player, "decorator")
    )
    if not keeps_own:
        player._history = own
    add_own, add_other = list.append.__get__(own), list.append.__get__(other)
    try:
        while True:
            move = player.strategy(opponent)
            if move is C:
                outcome = yield 0
            elif move is D:
                outcome = yield 1
            else:
                raise NotAMoveError(move)
            add_own(OWN[outcome])
            add_other(OTHER[outcome])
            if outcome:
                own.defections += outcome >> 1
                other.defections += outcome & 1
            if keeps_own:
                player.update_history(OWN[outcome], OTHER[outcome])
    finally:
        # Without the cycle, the histories are freed at once instead of by the collector.
        del own.other, other.other
