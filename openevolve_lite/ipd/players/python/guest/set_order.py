"""Counts the order of a set, and the value of `hash`, as chance.

Python orders a set of strings or moves by a hash seed that it draws as it starts. The sandbox's is
fixed, so a strategy that depends on it would be scored on one lucky or unlucky order. So a
strategy's sets take their order from the match's seed. Sets of numbers have one order everywhere.
"""

import ast
import dis
import enum
import sys
import types
from collections.abc import Callable
from numbers import Number
from typing import Any

from openevolve_lite.ipd.players.python.guest import chance

_NEW_SET = "<set>"
_MAKE_SETS = """
    copy difference intersection symmetric_difference union
    __and__ __or__ __sub__ __xor__ __rand__ __ror__ __rsub__ __rxor__
"""
_VIEWS = {"keys", "items"}


def _is_steady(value: object) -> bool:
    """Whether its hash is the same in every Python."""
    if isinstance(value, (str, enum.Enum)):
        return False
    if isinstance(value, (tuple, frozenset)):
        return all(map(_is_steady, _unordered(value)))
    return isinstance(value, Number)


def _unordered(values: Any) -> Any:
    if type(type(values)) is _Kind:
        return (set if isinstance(values, set) else frozenset).__iter__(values)
    return values


class _Kind(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.__mro__[1])


def _in_drawn_order(values: Any) -> Any:
    if len(values) < 2 or all(map(_is_steady, _unordered(values))):
        return iter(_unordered(values))
    seed = chance.current.use()
    return iter(sorted(_unordered(values), key=lambda value: hash(f"{seed}{value!r}")))


def _pop(values: set[Any]) -> Any:
    if all(map(_is_steady, _unordered(values))):
        return set.pop(values)
    values.remove(first := next(iter(values)))
    return first


def _new_set(made: Any) -> Any:
    """A set of Python's as one of ours. One of numbers stays, since a copy may differ in order."""
    kind = _KINDS.get(type(made))
    return kind(made) if kind and not (made and all(map(_is_steady, made))) else made


def _reduce(values: Any) -> tuple[object, ...]:
    """A copy sees no order, and every player copies the set in its classifier."""
    return type(values), (list(_unordered(values)),), values.__getstate__()


def _kind_of(base: type, **methods: Callable[..., Any]) -> type:
    def making(method: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *sets: _new_set(method(*sets))

    methods |= {name: making(getattr(base, name)) for name in _MAKE_SETS.split()}
    methods |= {"__iter__": _in_drawn_order, "__reduce__": _reduce}
    return _Kind(base.__name__, (base,), {"__slots__": (), **methods})


_KINDS: dict[type, type] = {set: _kind_of(set, pop=_pop), frozenset: _kind_of(frozenset)}


def _hash(value: object, /) -> int:
    # Within `__hash__`, it only places an object in a table.
    if _is_steady(value) or sys._getframe(1).f_code.co_name == "__hash__":
        return hash(value)
    return hash(f"{chance.current.use()} {hash(value)}")


def _sorted(values: Any, /, *, key: Any = None, reverse: bool = False) -> list[Any]:
    return sorted(values if key else _unordered(values), key=key, reverse=reverse)


BUILTINS = {
    "set": _KINDS[set],
    "frozenset": _KINDS[frozenset],
    "hash": staticmethod(_hash),
    "sorted": staticmethod(_sorted),
    _NEW_SET: _new_set,
}


def may_make_sets(code: types.CodeType) -> bool:
    """Whether the code needs `NewSets`, which takes far longer than this."""
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    has_display = dis.opmap["BUILD_SET"] in code.co_code[::2]
    # A display of constants in a loop's head is compiled to a constant.
    has_constant = any(isinstance(each, frozenset) for each in code.co_consts)
    has_view = not _VIEWS.isdisjoint(code.co_names)
    return has_display or has_constant or has_view or any(map(may_make_sets, inner))


def call(function: str, *arguments: ast.expr | str, at: ast.AST) -> ast.Call:
    """A call of one of our builtins, whose names no program can spell."""
    given = [ast.Constant(each) if isinstance(each, str) else each for each in arguments]
    node = ast.Call(ast.Name(function, ast.Load()), given, [])
    for each in (node, node.func, *given):
        if not hasattr(each, "lineno"):
            ast.copy_location(each, at)
    return node


class NewSets(ast.NodeTransformer):
    """Hands each set that is made without a call, such as `{C, D}`, to `_new_set`."""

    def visit_Set(self, node: ast.Set | ast.SetComp) -> ast.AST:
        self.generic_visit(node)
        return call(_NEW_SET, node, at=node)

    visit_SetComp = visit_Set

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        called = (side.func for side in (node.left, node.right) if isinstance(side, ast.Call))
        of_views = any(getattr(each, "attr", None) in _VIEWS for each in called)
        return call(_NEW_SET, node, at=node) if of_views else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """The commonest use, `x in {...}`, sees no order and keeps its speed."""
        last = node.comparators[-1]
        self.generic_visit(node)
        if isinstance(last, ast.Set):
            node.comparators[-1] = last
        return node
