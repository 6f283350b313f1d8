"""axelrod's strategies as players, and the ways to name them."""

import ast
import difflib
import functools
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.library import catalogue
from openevolve_lite.ipd.opponents.library.names import DEFAULT_FIELD
from openevolve_lite.ipd.players.entry import Entry, Kind
from openevolve_lite.ipd.players.player import Play, Player

if TYPE_CHECKING:
    from openevolve_lite.ipd.engine.kernel import Kernel

load = catalogue.load


@dataclass(frozen=True)
class LibraryPlayer:
    """One of axelrod's strategies. Its plain path is the library's own object."""

    name: str
    class_name: str
    stochastic: bool
    # For its constructor, as JSON. In them, "C" and "D" stand for the moves.
    arguments: str = "{}"
    # How many of the other player's moves it can see, if not all.
    other_limit: int | None = None

    repeatable = True

    @property
    def strategy(self) -> Any:
        """The library's class."""
        return getattr(load(), self.class_name)

    def build(self) -> Any:
        """A new object of the library's."""
        given = json.loads(self.arguments)
        return self.strategy(**{key: _with_moves(value) for key, value in given.items()})

    def kernel(self, rules: Rules) -> "Kernel | None":
        try:
            return _kernel(self, rules.payoffs.by_outcome)
        except catalogue.UndefinedError as error:
            raise _undefined_error([self.name]) from error

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        # Imported this late because it loads axelrod, which most commands do without.
        from openevolve_lite.ipd.axelrod_adapter import objects

        player = self.build()
        try:
            catalogue.tell_rules(player, rules.terms, seed)
        except catalogue.UndefinedError as error:
            raise _undefined_error([self.name]) from error
        return objects.play_plainly(player, self.other_limit)


@functools.lru_cache(maxsize=2048)
def _kernel(player: LibraryPlayer, points: catalogue.Points) -> "Kernel | None":
    if player.other_limit is not None:
        return None
    if player.arguments != "{}":
        return catalogue.kernel_of_object(player.build(), points)
    name = player.class_name
    return catalogue.kernel_of_class(name, points) if catalogue.has_kernel(name, points) else None


def _with_moves(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_with_moves, value))
    return load().Action[value] if value in ("C", "D") else value


def without_shortcuts(player: Player, other_limit: int | None = None) -> Player:
    """A library player that sees only so many of the other's moves. Any other stays as it is."""
    return replace(player, other_limit=other_limit) if isinstance(player, LibraryPlayer) else player


def is_defined(player: Player, rules: Rules) -> bool:
    """False for a library strategy whose formulas have no value under these payoffs."""
    if not isinstance(player, LibraryPlayer):
        return True
    try:
        points = rules.payoffs.by_outcome
        if player.arguments != "{}" or not catalogue.has_kernel(player.class_name, points):
            catalogue.tell_rules(player.build(), rules.terms, 0)
    except catalogue.UndefinedError:
        return False
    return True


def require_defined(players: Iterable[Player], rules: Rules) -> None:
    if names := [player.name for player in players if not is_defined(player, rules)]:
        raise _undefined_error(names)


def _undefined_error(names: list[str]) -> UsageError:
    return UsageError(
        f"axelrod does not define {', '.join(map(repr, names))} for these payoffs. "
        "Choose other opponents, or other payoffs."
    )


@functools.cache
def _usual(class_name: str) -> LibraryPlayer:
    if class_name not in catalogue.listing().strategies:
        raise catalogue.untried_error(f"lacks the strategy {class_name}")
    name, stochastic = catalogue.listing().strategies[class_name]
    return LibraryPlayer(name, class_name, stochastic)


def short_run_time() -> list[LibraryPlayer]:
    """The default field."""
    return [*map(_usual, DEFAULT_FIELD)]


def named_set(name: str) -> list[LibraryPlayer] | None:
    """The players in one of axelrod's lists, such as `basic_strategies`, if that is this name.

    Those that cheat are left out.
    """
    sets = catalogue.listing().sets | {"short_run_time_strategies": list(DEFAULT_FIELD)}
    classes = {_key(each): sets[each] for each in sets}.get(_key(name))
    return [_usual(each) for each in classes or [] if not _cheats(each)] or None


def _cheats(class_name: str) -> bool:
    return class_name not in catalogue.listing().sets["strategies"]


def find(name: str) -> LibraryPlayer:
    """The player with this name or class name, in any letter case and spacing.

    Arguments may follow a colon, as axelrod prints them: "Random: 0.1".
    """
    short, colon, printed = name.partition(":")
    if colon and _key(name) not in _index():
        return _with_printed_arguments(short.strip(), printed.strip())
    if _key(name) not in _index():
        if named_set(name):
            raise UsageError(f"{name!r} is a set of strategies, and one player is needed here.")
        known = {key: _usual(each).name for key, each in _index().items()}
        known |= {_key(each): each for each in catalogue.listing().sets}
        close = difflib.get_close_matches(_key(name), known, n=1)
        hint = f" Did you mean {known[close[0]]!r}?" if close else ""
        raise UsageError(f"{name!r} is neither a file nor an axelrod strategy.{hint}")
    player = _usual(_index()[_key(name)])
    if _cheats(player.class_name):
        raise UsageError(
            f"{player.name} reads its opponent's code and keeps what it learns between matches, "
            "so it cannot play: here a player sees only the moves of its own match."
        )
    return player


def _key(name: str) -> str:
    # A hyphen before a number is kept, as it may be an argument's sign.
    return re.sub(r"[\s_]|(?<=\w)-|-(?![\d.])", "", name.casefold())


@functools.cache
def _index() -> dict[str, str]:
    """Classes by each name that they go by."""
    names = {class_name: it[0] for class_name, it in catalogue.listing().strategies.items()}
    index: dict[str, str] = {}
    # Full names come first: "Soft Go By Majority: 10" shares its short name with others.
    for class_name, name in names.items():
        index.setdefault(_key(name), class_name)
    for class_name in names:
        index.setdefault(_key(class_name), class_name)
    for class_name, name in names.items():
        index.setdefault(_key(name.partition(":")[0]), class_name)
    return index


def _class_named(name: str) -> Any:
    """Some classes, such as Cycler and FSMPlayer, need arguments and are in no list."""
    if _key(name) not in _index():
        for it in vars(load()).values():
            is_player = isinstance(it, type) and issubclass(it, load().Player)
            if is_player and _key(name) in (_key(it.__name__), _key(it.name)):
                return it
    return find(name).strategy


def with_arguments(name: str, arguments: Mapping[str, object]) -> LibraryPlayer:
    """`arguments` are for the strategy's constructor. In them, "C" and "D" stand for the moves."""
    if not arguments:
        return find(name)
    strategy = _class_named(name)
    try:
        player = LibraryPlayer(name, strategy.__name__, False, json.dumps(arguments))
        built = player.build()
        # Many strategies look at their arguments only when they move.
        play = player.play(Rules(), 0, 0)
        [next(play), *map(play.send, (0, 1, 2, 3) * 5), player.kernel(Rules())]
    except Exception as error:
        raise _arguments_error(name, strategy, f"{dict(arguments)}: {error}") from error
    return replace(
        player, name=str(built), stochastic=bool(load().Classifiers["stochastic"](built))
    )


def _with_printed_arguments(name: str, printed: str) -> LibraryPlayer:
    strategy = _class_named(name)
    try:
        call = ast.parse(f"player({printed})", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError(printed)
        parameters = [*strategy.init_params()][: len(call.args)]
        arguments = dict(zip(parameters, map(_value, call.args), strict=True))
        arguments |= {str(each.arg): _value(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise _arguments_error(name, strategy, repr(printed)) from error
    player = with_arguments(strategy.__name__, arguments)
    # Some print their arguments rounded or not at all, and a name must find its player again.
    is_exact = _key(player.name.partition(":")[2]) == _key(printed)
    return player if is_exact else replace(player, name=f"{name}: {printed}")


def _value(node: ast.expr) -> object:
    """A printed argument. Text is printed without quotes."""
    if isinstance(node, ast.Tuple | ast.List):
        return [*map(_value, node.elts)]
    if isinstance(node, ast.Name):
        return math.inf if node.id == "inf" else node.id
    return ast.literal_eval(node)


def _arguments_error(name: str, strategy: Any, given: str) -> UsageError:
    takes = ", ".join(strategy.init_params()) or "no arguments"
    return UsageError(f"{name} does not work with the args {given}. It takes {takes}.")


def entry_of(name: str) -> Entry:
    return Entry(find(name).name, KIND.name, catalogue.version().encode())


KIND = Kind("axelrod", "the name of an axelrod strategy", lambda entry, _: find(entry.name))
