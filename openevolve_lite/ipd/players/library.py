"""axelrod's strategies as players."""

import difflib
import functools
import re
from collections.abc import Callable

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Play

load = quick_import.whole


class LibraryPlayer:
    repeatable = True

    def __init__(self, strategy: type) -> None:
        self.strategy = strategy
        player = strategy()
        self.name = str(player)
        self.stochastic = bool(load().Classifiers["stochastic"](player))

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        try:
            return _starter(self.strategy, rules)(seed if self.stochastic else None)
        except (ValueError, ZeroDivisionError) as error:
            raise UsageError(
                f"{self.name} is not defined for these payoffs. "
                "Change game.payoffs, or list it under game.excluded_opponents."
            ) from error


@functools.lru_cache(maxsize=4096)
def _starter(strategy: type, rules: Rules) -> Callable[[int | None], Play]:
    # The fast forms name library classes, so importing them loads the library.
    from openevolve_lite.ipd.axelrod_adapter.fast_forms import starter

    return starter(strategy, rules)


_player = functools.cache(LibraryPlayer)


def short_run_time() -> list[LibraryPlayer]:
    return [_player(strategy) for strategy in load().short_run_time_strategies]


def find(name: str) -> LibraryPlayer:
    """The player with this name or class name, in any letter case and spacing."""
    index = _index()
    if _key(name) in index:
        return index[_key(name)]
    close = difflib.get_close_matches(_key(name), index, n=1)
    hint = f" Did you mean {index[close[0]].name!r}?" if close else ""
    raise UsageError(f"{name!r} is neither a file nor an axelrod strategy.{hint}")


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


@functools.cache
def _index() -> dict[str, LibraryPlayer]:
    players = [_player(strategy) for strategy in load().strategies]
    index: dict[str, LibraryPlayer] = {}
    # Full names come first: "Soft Go By Majority: 10" shares its short name with others.
    for names in (
        [player.name for player in players],
        [player.strategy.__name__ for player in players],
        [player.name.partition(":")[0] for player in players],
    ):
        for name, player in zip(names, players, strict=True):
            index.setdefault(_key(name), player)
    return index
