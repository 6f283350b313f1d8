"""What the library has, and each strategy's table, kept on disk beside the compiled kernels.

Importing axelrod and questioning its players takes seconds, which most processes are thus spared.
"""

import functools
import hashlib
import importlib.util
import json
import math
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from openevolve_lite import sandbox
from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.game import Payoffs

if TYPE_CHECKING:
    from openevolve_lite.ipd.engine.kernel import Kernel

# The version that the kernels are held against. Any other plays by the plain path.
TRIED_VERSION = "4.13.1"
_UNDEFINED = "undefined"

Points = tuple[float, float, float, float]


class UndefinedError(Exception):
    """A strategy's formulas have no value under the payoffs."""


class Listing(NamedTuple):
    # By class: the name that it prints, and whether it uses chance.
    strategies: dict[str, tuple[str, bool]]
    # The classes in each of the library's lists, such as `basic_strategies`.
    sets: dict[str, list[str]]


@functools.cache
def version() -> str:
    return metadata.version("axelrod")


def load() -> Any:
    """The axelrod package with its strategies."""
    try:
        return quick_import.strategies()
    except Exception as error:
        if version() == TRIED_VERSION:
            raise
        raise untried_error(f"cannot be loaded: {error}") from error


def untried_error(what: str) -> UsageError:
    return UsageError(f"axelrod {version()} {what}. Run: pip install axelrod=={TRIED_VERSION}")


def tell_rules(player: Any, terms: tuple[float, ...], seed: int) -> None:
    """Start the match of one of the library's objects. `terms` are `Rules.terms`."""
    from openevolve_lite.ipd.axelrod_adapter import objects

    try:
        # Under some payoffs axelrod divides by zero on its way to a ValueError.
        with np.errstate(divide="ignore", invalid="ignore"):
            objects.prepare(player, objects.match_attributes(*terms), seed)
    except (ValueError, ZeroDivisionError) as error:
        raise UndefinedError from error


@functools.cache
def listing() -> Listing:
    def build() -> Listing:
        axl = load()
        players = {strategy.__name__: strategy() for strategy in axl.all_strategies}
        is_stochastic = axl.Classifiers["stochastic"]
        sets = {name: it for name, it in vars(axl).items() if name.endswith("strategies")}
        return Listing(
            {name: (str(it), bool(is_stochastic(it))) for name, it in players.items()},
            {name: [it.__name__ for it in sets[name]] for name in sets if type(sets[name]) is list},
        )

    return Listing(*stored("listing", build))


def has_kernel(name: str, points: Points) -> bool:
    """For a class with its usual arguments. Raises UndefinedError."""
    recipe = _recipes(points).get(name) if version() == TRIED_VERSION else None
    if recipe == _UNDEFINED:
        raise UndefinedError
    return recipe is not None


@functools.lru_cache(maxsize=2048)
def kernel_of_class(name: str, points: Points) -> "Kernel":
    from openevolve_lite.ipd.opponents.library import families

    family, table, members = _recipes(points)[name]
    return families.make(family, table, [kernel_of_class(member, points) for member in members])


def kernel_of_object(player: Any, points: Points) -> "Kernel | None":
    """For a player with arguments of its own. Raises UndefinedError."""
    from openevolve_lite.ipd.opponents.library import families

    tell_rules(player, (math.inf, 0, *points), 0)
    recipe = families.read(player, has_arguments=True) if version() == TRIED_VERSION else None
    return families.make(recipe[0], recipe[1], []) if recipe else None


@functools.lru_cache(maxsize=16)
def _recipes(points: Points) -> dict[str, Any]:
    """By class. Under other payoffs than the usual, only those that are told them are read anew."""
    usual = Payoffs().by_outcome

    def build() -> dict[str, Any]:
        from openevolve_lite.ipd.opponents.library import families

        axl, recipes = load(), dict[str, Any]()
        for strategy in axl.short_run_time_strategies:
            is_told = strategy.receive_match_attributes is not axl.Player.receive_match_attributes
            if is_told or points == usual:
                try:
                    tell_rules(player := strategy(), (math.inf, 0, *points), 0)
                    recipes[strategy.__name__] = families.read(player)
                except UndefinedError:
                    recipes[strategy.__name__] = _UNDEFINED
        return recipes

    own: dict[str, Any] = stored(repr([*map(float, points)]), build)
    return own if points == usual else _recipes(usual) | own


def stored(key: str, build: Callable[[], Any]) -> Any:
    """Plain data about the library, built only if the cache folder has none under this key."""
    digest = hashlib.blake2b(key.encode(), digest_size=12, key=_sources()).hexdigest()
    path = sandbox.cache_folder() / "kernels" / f"library-{digest}.json"
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    built = build()
    with suppress(OSError, WorkError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        outputs.save(path, json.dumps(built), expendable=lambda _: True)
    return built


@functools.cache
def _sources() -> bytes:
    """A digest of all that the stored files are made from: the library, and this package."""
    spec = importlib.util.find_spec("axelrod")
    assert spec
    theirs = Path(str(spec.origin)).parent
    files = [*Path(__file__).parent.glob("*.py"), *theirs.glob("*.py")]
    files += [*theirs.glob("strategies/*.py"), *theirs.glob("data/*.csv")]
    contents = sorted(hashlib.blake2b(path.read_bytes()).digest() for path in files)
    return hashlib.blake2b(b"".join(contents), digest_size=32).digest()
