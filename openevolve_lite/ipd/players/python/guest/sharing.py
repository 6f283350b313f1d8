"""Decides whether one load of a program can serve all of its matches, which saves most loads."""

import dataclasses
import enum
import re
import types
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter.objects import axl
from openevolve_lite.ipd.players.python.guest import program

_CONSTANTS = {
    *(bool, int, float, complex, str, bytes, range, type(None), Decimal, Fraction, re.Pattern),
    *(np.bool_, np.int64, np.float64, axl.Action, enum.auto, type(dataclasses.MISSING)),
    # A program can reach neither what a type hint holds, nor a module that is not offered.
    *(types.GenericAlias, types.UnionType, types.ModuleType),
}
# A program cannot read these of a module or class.
_OUT_OF_REACH = {
    *("__builtins__", "__classcell__", "__classdictcell__", "_generate_next_value_"),
    *("__annotations__", "__annotate__", "__annotate_func__", "__conditional_annotations__"),
}


class Changed(BaseException):
    """The program was about to change a class or a function that its matches share."""


class Sharing:
    def __init__(self) -> None:
        self.is_loading = self.is_shared = True
        self.was_changed = False
        # The ids of what `offer` holds.
        self.offered: set[int] = set()
        self._in_classes: list[object] = []
        self._seen: set[int] = set()

    def note_class(self, names: Mapping[str, object]) -> "Sharing":
        """Called as the body of a class ends, before a library adds tables of its own to it."""
        if self.is_shared and self.is_loading:
            # It reads only the copy of a classifier that each player makes.
            self._in_classes += _reachable({**names, "classifier": None})
        return self

    def note_change(self) -> None:
        if self.is_shared:
            # The program could catch the exception.
            self.was_changed = True
            raise Changed

    def is_constant(self, names: Mapping[str, object]) -> bool:
        """Whether nothing that a module's names lead to can be changed in place."""
        return self._are_constant([*_reachable(names), *self._in_classes])

    def _are_constant(self, values: Iterable[object]) -> bool:
        return all(map(self._is_constant, values))

    def _is_constant(self, value: Any) -> bool:
        kind = type(value)
        if kind in _CONSTANTS or id(value) in self.offered or id(value) in self._seen:
            return True
        if isinstance(value, type | types.FunctionType):
            self._seen.add(id(value))
        parts = self._parts(value)
        return parts is not None and self._are_constant(parts)

    def _parts(self, value: Any) -> Iterable[object] | None:
        """What an object holds, or None if it can change itself, or is of an unknown kind."""
        kind = type(value)
        if isinstance(value, type):
            if vars(value).get("__noted__") is self:
                return value.__bases__
            # A class that a call made may hold anything, unless it is a named tuple.
            return value._field_defaults.values() if value.__bases__ == (tuple,) else None  # type: ignore[attr-defined]
        if isinstance(value, enum.Enum):
            return None if kind.__module__ != program.MODULE else (kind, value.value)
        if isinstance(value, tuple | frozenset) and not hasattr(value, "__dict__"):
            items = (tuple if isinstance(value, tuple) else frozenset).__iter__(value)  # type: ignore[arg-type]
            return items if kind is frozenset else (kind, *items)
        if kind is types.FunctionType and value.__code__.co_filename == program.FILENAME:
            defaults = (value.__defaults__, *(value.__kwdefaults__ or {}).values())
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return (*defaults, *cells, *vars(value).values())
        if kind in (staticmethod, classmethod):
            return [value.__func__]
        if kind is property:
            return (value.fget, value.fset, value.fdel, value.__doc__)
        if kind is dataclasses.Field:
            return (value.default, value.default_factory)
        return () if kind.__module__ == "typing" else None


def _reachable(names: Mapping[str, object]) -> list[object]:
    return [value for name, value in names.items() if name not in _OUT_OF_REACH]
