"""Import axelrod in two stages, and without its repeated introspection.

A plain `import axelrod` takes ten seconds, most of it reading the same methods' source and
signatures thousands of times. It also loads pandas, Dask, SciPy and matplotlib, which make a
process slow to fork, and which a player does not need.
"""

import functools
import importlib
import importlib.util
import sys
import warnings
from collections.abc import Callable
from typing import Any

_CORE = {
    "version": ["__version__"],
    "action": ["Action"],
    "random_": ["RandomGenerator"],
    "game": ["DefaultGame", "Game"],
    "history": ["History", "LimitedHistory"],
}


def core() -> Any:
    """The axelrod package with only what defines a player. Any other name loads the rest."""
    if "axelrod" in sys.modules:
        return sys.modules["axelrod"]
    spec = importlib.util.find_spec("axelrod")
    if spec is None:
        raise ModuleNotFoundError("axelrod is not installed", name="axelrod")
    package: Any = importlib.util.module_from_spec(spec)
    sys.modules["axelrod"] = package
    for module, names in _CORE.items():
        for name in names:
            setattr(package, name, getattr(importlib.import_module(f"axelrod.{module}"), name))
    package._module_random = package.RandomGenerator()
    package.Player = importlib.import_module("axelrod.player").Player
    _remember_signatures(package.Player)
    _remember_sources(importlib.import_module("axelrod.makes_use_of"))
    on_miss(whole)
    return package


def on_miss(action: Callable[[], object]) -> None:
    """Call `action` when a name outside the core is asked for."""
    package = sys.modules["axelrod"]

    def missing(name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        action()
        return getattr(package, name)

    vars(package)["__getattr__"] = missing
    if _Strategies not in sys.meta_path:
        sys.meta_path.insert(0, _Strategies)


class _Strategies:
    """The strategies and their transformers import each other, and load in one order only."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "axelrod.strategies":
            getattr(sys.modules["axelrod"], "all_strategies", None)


def whole() -> Any:
    """The complete axelrod package."""
    package = core()
    if vars(package).pop("__getattr__", None):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            package.__spec__.loader.exec_module(package)
    return package


def _remember_signatures(player: Any) -> None:
    bind = player.init_params.__func__
    defaults = functools.lru_cache(maxsize=1024)(bind)

    def init_params(cls: type, *args: Any, **kwargs: Any) -> Any:
        return bind(cls, *args, **kwargs) if args or kwargs else dict(defaults(cls))

    player.init_params = classmethod(init_params)


def _remember_sources(makes_use_of: Any) -> None:
    scan = functools.lru_cache(maxsize=4096)(makes_use_of.method_makes_use_of)
    makes_use_of.method_makes_use_of = lambda method: set(scan(getattr(method, "__func__", method)))
