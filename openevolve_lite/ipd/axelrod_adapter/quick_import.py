"""Import axelrod in three stages, and without its repeated introspection.

A plain `import axelrod` takes ten seconds, most of it reading the same methods' source and
signatures thousands of times. It also loads Dask and matplotlib, which make a process slow
to start and to fork, and which no player needs. So `core` gives what defines a player, `strategies`
adds the library's players, and `whole` the rest. A name that is missing loads the rest by itself.
"""

import functools
import importlib
import importlib.abc
import importlib.util
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import FunctionType, ModuleType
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


@functools.cache
def strategies() -> Any:
    """The axelrod package with its strategies, but without tournaments and plots."""
    package = core()
    if _stop_watching():
        with warnings.catch_warnings(action="ignore"):
            package.Classifiers = importlib.import_module("axelrod.classifier").Classifiers
            names = vars(importlib.import_module("axelrod.strategies"))
        vars(package).update({name: it for name, it in names.items() if not name.startswith("_")})
        on_miss(whole)
    return package


def whole() -> Any:
    """The complete axelrod package."""
    package = core()
    if _stop_watching():
        with warnings.catch_warnings(action="ignore"):
            package.__spec__.loader.exec_module(package)
    return package


def on_miss(action: Callable[[], object]) -> None:
    """Call `action` when a name or a module of axelrod is asked for that is not loaded yet."""
    package = sys.modules["axelrod"]

    def missing(name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        action()
        return getattr(package, name)

    _stop_watching()
    vars(package)["__getattr__"] = missing
    sys.meta_path.insert(0, _MissingModules(action))


def _stop_watching() -> bool:
    """Undo `on_miss`. False if there was nothing to undo, as axelrod is whole."""
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, _MissingModules)]
    return bool(vars(sys.modules["axelrod"]).pop("__getattr__", None))


class _MissingModules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Leaves the import of a module of axelrod to `action`, since they load in one order only."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action = action

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.startswith("axelrod.") else None

    def exec_module(self, module: ModuleType) -> None:
        # An import returns whatever `sys.modules` holds when the loader is done.
        del sys.modules[module.__name__]
        self._action()
        importlib.import_module(module.__name__)


def _remember_signatures(player: Any) -> None:
    bind = player.init_params.__func__
    defaults = functools.lru_cache(maxsize=1024)(bind)

    def init_params(cls: type, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs:
            return bind(cls, *args, **kwargs)
        return {} if _takes_only_self(cls.__init__) else dict(defaults(cls))  # type: ignore[misc]

    player.init_params = classmethod(init_params)


def _takes_only_self(method: Any) -> bool:
    if not isinstance(method, FunctionType) or hasattr(method, "__wrapped__"):
        return False
    code = method.__code__
    has_more = code.co_kwonlyargcount or code.co_flags & (CO_VARARGS | CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount] == ("self",) and not has_more


def _remember_sources(makes_use_of: Any) -> None:
    scan = functools.lru_cache(maxsize=4096)(makes_use_of.method_makes_use_of)
    makes_use_of.method_makes_use_of = lambda method: set(scan(getattr(method, "__func__", method)))
