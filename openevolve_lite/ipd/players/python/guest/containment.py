"""Proves that a program's matches cannot affect each other when they share one process.

To affect each other, two matches need an object that both can reach and one can change. So:

- A program sees only the builtins and the parts of modules that are listed here. These are
  constants, pure functions and types.
- It names no attribute that leads from those, or from axelrod's objects, to anything else.
  `getattr` and its kin check the name as they run.
- Every assignment to an attribute is checked as it runs, and may change only the program's own
  objects.
- Its own module is shared only if nothing in it can change. Otherwise each match loads a copy.

Any step outside these bounds is no failure: the matches are then played in a process each.
"""

import __future__

import ast
import builtins
import collections
import functools
import itertools
import math
import random
import statistics
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn

from openevolve_lite.ipd.axelrod_adapter import objects
from openevolve_lite.ipd.axelrod_adapter.history import History
from openevolve_lite.ipd.axelrod_adapter.objects import axl

_GUARD = "<own>"
_BUILTINS = """
    __build_class__ abs all any bin bool bytearray bytes callable chr dict divmod enumerate filter
    float format frozenset int iter len list map max min next object ord pow print property range
    repr reversed round set slice sorted staticmethod classmethod str sum super tuple zip
    ArithmeticError AssertionError AttributeError Exception IndexError KeyError LookupError
    OverflowError RuntimeError StopIteration TypeError ValueError ZeroDivisionError
"""
_DRAWS = """
    betavariate choice choices expovariate gauss getrandbits normalvariate randint random randrange
    sample shuffle triangular uniform
"""
# Of axelrod's attributes, those that lead only to what belongs to one match.
_HARMLESS = """
    C D RPST __init__ _random append cooperations copy defections extend flip history
    match_attributes name receive_match_attributes score strategy value
"""
# These lead to the interpreter's frames, or to the insides of the objects that we hand in.
_INNER = """
    ag_code ag_frame cr_code cr_frame gi_code gi_frame tb_frame mro obj other _pairs _generator
    _on_use _seed
"""
_CONSTANTS = (int, float, complex, str, bytes, range, type(None), axl.Action)
_FEATURE = type(__future__.annotations)


def _part(module: object, names: Iterable[str]) -> dict[str, object]:
    return {name: getattr(module, name) for name in names if not name.startswith("_")}


_MODULES = {
    "__future__": _part(__future__, ["annotations"]),
    "axelrod": _part(axl, ["Action", "Player"]),
    "axelrod.action": _part(axl, ["Action"]),
    "axelrod.player": _part(axl, ["Player"]),
    "collections": _part(collections, ["Counter", "OrderedDict", "defaultdict", "deque"]),
    "functools": _part(functools, ["cache", "lru_cache", "reduce"]),
    "itertools": _part(itertools, dir(itertools)),
    "math": _part(math, dir(math)),
    "statistics": _part(statistics, ["fmean", "mean", "median", "pstdev", "stdev", "variance"]),
    "typing": _part(typing, ["Any", "Dict", "List", "Optional", "Tuple"]),
}


@functools.cache
def _forbidden() -> frozenset[str]:
    return objects.attribute_names().union(_INNER.split()).difference(_HARMLESS.split())


def is_within_bounds(tree: ast.Module) -> bool:
    """Whether the program's text keeps to the builtins and attributes that it may name."""
    members = (each for node in ast.walk(tree) for each in _member_names(node))
    if not all(map(_may_be_named, members)):
        return False
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)}
    # A pattern can read attributes by name, and can tell our histories from axelrod's.
    return not any(isinstance(node, ast.Match) for node in nodes) and not any(
        map(_is_special, read)
    )


def _may_be_named(attribute: object) -> bool:
    return type(attribute) is str and attribute not in _forbidden() and not _is_special(attribute)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__") and name not in ("__init__", "__name__")


def _member_names(node: ast.AST) -> Iterator[str]:
    """The attributes that a node uses, or that it defines for a class."""
    if isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, ast.ClassDef):
        for statement in node.body:
            if isinstance(statement, ast.FunctionDef):
                yield statement.name
            else:
                bound = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
                stored = (each.id for each in bound if isinstance(each.ctx, ast.Store))
                yield from (name for name in stored if name != "classifier")


def guarded(tree: ast.Module) -> ast.Module:
    """The tree, changed so that the target of each assignment to an attribute is checked first."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            call = ast.Call(ast.Name(_GUARD, ast.Load()), [node.value], [])
            node.value = ast.copy_location(call, node)
    return ast.fix_missing_locations(tree)


def rebinds_shared_names(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.Global) for node in ast.walk(tree))


def is_constant(names: Mapping[str, object]) -> bool:
    """Whether nothing that these names of a module or class lead to can be changed in place."""
    # The program cannot name `classifier` as an attribute, and each player has its own copy.
    inner = ("__builtins__", "__annotations__", "__dict__", "__weakref__")
    in_class = "__module__" in names
    return all(
        _is_constant(value)
        for name, value in names.items()
        if name not in inner and not (in_class and name == "classifier")
    )


def _is_constant(value: object) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_constant, value))  # type: ignore[call-overload]
    if isinstance(value, type):
        own = [base for base in value.__mro__ if base.__module__ == "strategy"]
        return all(is_constant(vars(base)) for base in own)
    if isinstance(value, staticmethod | classmethod):
        return _is_constant(value.__func__)
    if isinstance(value, types.FunctionType):
        # A method that calls `super()` has its class as a free variable.
        closed = set(value.__code__.co_freevars) - {"__class__"}
        changeable = closed or vars(value) or value.__kwdefaults__
        return not changeable and _is_constant(value.__defaults__)
    if isinstance(value, types.BuiltinFunctionType):
        return isinstance(value.__self__, types.ModuleType)
    return type(value) in (*_CONSTANTS, bool, _FEATURE, _View)


class Surroundings:
    """The builtins and modules that one load of a program sees.

    `escape` is called on a step out of bounds, `on_chance` before a random number is drawn, and
    `on_change` before the program changes one of its own classes or functions.
    """

    def __init__(
        self,
        seed: int,
        escape: Callable[[], NoReturn],
        on_chance: Callable[[], None],
        on_change: Callable[[], None],
    ) -> None:
        self._seed, self._escape, self._on_chance = seed, escape, on_chance
        self._on_change = on_change
        self.builtins = _Builtins(
            escape, {name: vars(builtins)[name] for name in _BUILTINS.split()}
        )
        self.builtins |= {
            "__import__": self._import,
            _GUARD: self._own,
            "getattr": self._get,
            "hasattr": self._has,
            "setattr": self._set,
            "isinstance": self._is_instance,
        }

    def _get(self, owner: object, attribute: str, /, *default: object) -> object:
        return getattr(owner, self._named(attribute), *default)

    def _has(self, owner: object, attribute: str, /) -> bool:
        return hasattr(owner, self._named(attribute))

    def _set(self, owner: object, attribute: str, value: object, /) -> None:
        setattr(self._own(owner), self._named(attribute), value)

    def _named(self, attribute: str) -> str:
        return attribute if _may_be_named(attribute) else self._escape()

    def _is_instance(self, value: object, kinds: Any, /) -> bool:
        # Our histories are lists, and axelrod's are not.
        return self._escape() if type(value) is History else isinstance(value, kinds)

    def _own(self, target: object) -> object:
        if type(target).__module__ != "strategy":
            is_definition = isinstance(target, type | types.FunctionType)
            if not is_definition or target.__module__ != "strategy":
                self._escape()
            self._on_change()
        return target

    def _import(self, name: str, _: object, __: object, wanted: object, level: int) -> object:
        if name == "random":
            return _View(self._draws, self._escape)
        if level or name not in _MODULES or ("." in name and not wanted):
            self._escape()
        return _View(_MODULES[name], self._escape)

    @functools.cached_property
    def _draws(self) -> dict[str, object]:
        generator = functools.cache(lambda: random.Random(self._seed))

        def draw(name: str) -> Callable[..., Any]:
            def drawn(*args: Any, **kwargs: Any) -> Any:
                self._on_chance()
                return getattr(generator(), name)(*args, **kwargs)

            # Like the real one, it must not become a method when a class keeps it.
            return staticmethod(drawn)

        return {name: draw(name) for name in _DRAWS.split()}


class _Builtins(dict[str, object]):
    def __init__(self, escape: Callable[[], NoReturn], names: dict[str, object]) -> None:
        super().__init__(names)
        self._escape = escape

    def __missing__(self, name: str) -> object:
        if hasattr(builtins, name):
            self._escape()
        raise KeyError(name)


class _View:
    """Some names of a module."""

    def __init__(self, names: Mapping[str, object], escape: Callable[[], NoReturn]) -> None:
        vars(self).update(names, __escape__=escape)

    def __getattr__(self, name: str) -> NoReturn:
        vars(self)["__escape__"]()
        raise AssertionError
