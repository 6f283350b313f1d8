"""axelrod's strategies as players."""

import difflib
import functools
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Entry, Kind
from openevolve_lite.ipd.players.player import Play, Player

load = quick_import.strategies


class LibraryPlayer:
    """A strategy with its usual arguments. It plays by a fast form, if there is one."""

    repeatable = True

    def __init__(self, strategy: type) -> None:
        self.strategy = strategy
        player = strategy()
        self.name = str(player)
        self.stochastic = bool(load().Classifiers["stochastic"](player))

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        try:
            # Under some payoffs axelrod divides by zero on its way to a ValueError.
            with np.errstate(divide="ignore", invalid="ignore"):
                return _starter(self.strategy, rules)(seed if self.stochastic else None)
        except (ValueError, ZeroDivisionError) as error:
            raise _undefined_error([self.name]) from error


@dataclass(frozen=True, eq=False)
class Variant:
    """A strategy with any arguments or transformers, played as axelrod's own object."""

    name: str
    build: Callable[[], Any]
    stochastic: bool
    # How many of the other player's moves it can see, if not all.
    other_limit: int | None = None

    repeatable = True

    @classmethod
    def of(cls, build: Callable[[], Any]) -> "Variant":
        player = build()
        return cls(str(player), build, bool(load().Classifiers["stochastic"](player)))

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        # Imported this late because it loads axelrod, which most commands do without.
        from openevolve_lite.ipd.axelrod_adapter import objects

        player = self.build()
        try:
            objects.prepare(player, objects.match_attributes(*rules.terms), seed)
        except (ValueError, ZeroDivisionError) as error:
            raise _undefined_error([self.name]) from error
        return objects.play_plainly(player, self.other_limit)


def without_shortcuts(player: Player, other_limit: int | None = None) -> Player:
    """A library player as axelrod's own object. Any other player stays as it is."""
    if isinstance(player, LibraryPlayer):
        return Variant(player.name, player.strategy, player.stochastic, other_limit)
    return replace(player, other_limit=other_limit) if isinstance(player, Variant) else player


def with_arguments(name: str, arguments: Mapping[str, object]) -> Player:
    """`arguments` are for the strategy's constructor. In them, "C" and "D" stand for the moves."""
    if not arguments:
        return find(name)
    # Some classes, such as Cycler and FSMPlayer, are of use only with arguments, and in no list.
    strategy: Any = getattr(load(), name, None)
    if not (isinstance(strategy, type) and issubclass(strategy, load().Player)):
        strategy = find(name).strategy
    given = {key: _with_moves(value) for key, value in arguments.items()}
    try:
        variant = Variant.of(functools.partial(strategy, **given))
        # Many strategies look at their arguments only when they move.
        play = variant.play(Rules(), 0, 0)
        [next(play), *map(play.send, (0, 1, 2, 3) * 5)]
    except Exception as error:
        takes = ", ".join(strategy.init_params()) or "no arguments"
        raise UsageError(
            f"{name} does not work with the args {dict(arguments)}: {error}. It takes {takes}."
        ) from error
    return variant


def _with_moves(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_with_moves, value))
    return load().Action[value] if value in ("C", "D") else value


def is_defined(player: Player, rules: Rules) -> bool:
    """False for a library strategy whose formulas have no value under these payoffs."""
    try:
        if isinstance(player, LibraryPlayer | Variant):
            player.play(rules, 0, 0)
    except UsageError:
        return False
    return True


def require_defined(players: Iterable[Player], rules: Rules) -> None:
    if names := [player.name for player in players if not is_defined(player, rules)]:
        raise _undefined_error(names)


def _undefined_error(names: list[str]) -> UsageError:
    return UsageError(
        "Some opponents are not defined for these payoffs. Change game.payoffs, or set "
        f"game.excluded_opponents: {json.dumps(names)}"
    )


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


def entry_of(name: str) -> Entry:
    return Entry(find(name).name, KIND.name, metadata.version("axelrod").encode())


KIND = Kind("axelrod", "the name of an axelrod strategy", lambda entry, _: find(entry.name))
