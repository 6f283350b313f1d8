"""What a program in lockstep may reach outside of itself. `containment` holds it to this.

Whatever is added here must keep no state that a program can change, and must neither read nor set
an attribute whose name the program chooses. Anything that is left out is slower, and no less right.
"""

import __future__

import abc
import bisect
import builtins
import collections
import collections.abc
import copy
import dataclasses
import decimal
import enum
import fractions
import functools
import heapq
import itertools
import math
import operator
import random
import re
import statistics
import string
import typing
from collections.abc import Iterable

import numpy as np
import numpy.ma  # NumPy imports it late, in `unique` and `median`.

from openevolve_lite.ipd.axelrod_adapter.objects import axl


def _part(module: object, names: str | Iterable[str]) -> dict[str, object]:
    listed = names.split() if isinstance(names, str) else names
    found = (name for name in listed if not name.startswith("_") and hasattr(module, name))
    return {name: getattr(module, name) for name in found}


_ERRORS = [
    name for name, it in vars(builtins).items() if BaseException in getattr(it, "__mro__", ())
]
BUILTINS = _part(builtins, _ERRORS) | _part(
    builtins,
    """
    Ellipsis NotImplemented abs all any ascii bin bool bytearray bytes callable chr classmethod
    complex dict divmod enumerate filter float format hex int issubclass iter len list map max min
    next object oct ord pow print property range repr reversed round slice staticmethod str sum
    super tuple zip
    """,
)

_NUMPY = """
    abs absolute add all allclose amax amin any append arange arctan argmax argmin argpartition
    argsort argwhere around array array_equal array_split asarray atleast_1d atleast_2d average
    bincount bool bool_ ceil clip column_stack concatenate convolve copy corrcoef correlate cos
    count_nonzero cov cumprod cumsum delete diag diff digitize divide dot e einsum empty equal exp
    expand_dims expm1 eye flatnonzero flip fliplr flipud float16 float32 float64 floating floor
    fromiter full full_like greater histogram hstack identity inf inner insert int16 int32 int64
    int8 int_ integer interp isclose isfinite isin isinf isnan less linspace log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor matmul max maximum mean median min
    minimum mod multiply nan nan_to_num nanmax nanmean nanmin ndarray newaxis nonzero not_equal
    ones ones_like outer pad percentile pi polyfit polyval power prod ptp quantile ravel repeat
    reshape rint roll round searchsorted shape sign sin size sort split sqrt square squeeze stack
    std subtract sum take tan tanh tile trace transpose uint16 uint32 uint64 uint8 unique
    unravel_index var vstack where zeros zeros_like
"""
_DRAWS = """
    beta betavariate binomial choice choices dirichlet exponential expovariate gamma gammavariate
    gauss geometric getrandbits integers multinomial normal normalvariate permutation poisson rand
    randint randn random random_sample randrange sample seed shuffle standard_normal triangular
    uniform
"""
_HINTS = """
    Any Callable ClassVar Counter DefaultDict Deque Dict Final FrozenSet Iterable Iterator List
    Literal Mapping NamedTuple Optional Self Sequence Set TYPE_CHECKING Tuple Type TypeAlias Union
"""
_OPERATORS = "add and_ eq ge gt itemgetter le lt mul ne neg not_ or_ sub truediv xor"
# These are offered whole, so `from math import *` works.
WHOLE = {module.__name__: _part(module, dir(module)) for module in (bisect, itertools, math)} | {
    "heapq": _part(heapq, vars(heapq)["__all__"])
}


def modules() -> dict[str, dict[str, object]]:
    """Call it once `chance` is imported, so that the draws are the match's."""
    return WHOLE | {
        "__future__": _part(__future__, "annotations division print_function"),
        "abc": _part(abc, "ABC abstractmethod"),
        "axelrod": _part(axl, "Action DefaultGame Game History Player"),
        "axelrod.action": _part(axl.action, "Action actions_to_str str_to_actions"),
        "axelrod.game": _part(axl, "DefaultGame Game"),
        "axelrod.history": _part(axl, "History"),
        "axelrod.player": _part(axl, "Player"),
        "collections": _part(collections, "Counter OrderedDict defaultdict deque namedtuple"),
        "collections.abc": _part(collections.abc, "Callable Iterable Iterator Mapping Sequence"),
        "copy": _part(copy, "copy deepcopy"),
        "dataclasses": _part(dataclasses, "asdict astuple dataclass field replace"),
        "decimal": _part(decimal, "Decimal"),
        "enum": _part(enum, "Enum IntEnum StrEnum auto unique"),
        "fractions": _part(fractions, "Fraction"),
        "functools": _part(functools, "cache cached_property lru_cache partial reduce wraps"),
        "numpy": _part(np, _NUMPY),
        "numpy.linalg": _part(np.linalg, "LinAlgError det eig inv lstsq norm pinv solve"),
        "numpy.random": _part(np.random, f"{_DRAWS} RandomState default_rng"),
        "operator": _part(operator, _OPERATORS),
        "random": _part(random, f"{_DRAWS} Random"),
        "re": _part(
            re, "I IGNORECASE compile escape findall finditer fullmatch match search split sub"
        ),
        "statistics": _part(
            statistics, "StatisticsError fmean mean median mode pstdev pvariance stdev variance"
        ),
        "string": _part(string, "ascii_letters ascii_lowercase ascii_uppercase digits"),
        "typing": _part(typing, _HINTS),
    }


_CONTAINERS = (str, bytearray, int, float, list, dict, set, collections.deque, collections.Counter)
_OF_AXELROD = """
    Action C D RPST _coplays _history _plays _random cooperations coplays defections flip from_char
    history match_attributes name random_choice random_flip random_vector score state_distribution
    strategy value
"""
_OF_ARRAYS = """
    T all any argmax argmin argsort astype clip cumsum dot dtype fill flatten item max mean min ndim
    nonzero prod ravel reshape round shape size squeeze std sum tobytes tolist transpose var
"""
_OF_OTHERS = """
    __doc__ __name__ _asdict _fields _make _replace args cache_clear end exp findall finditer
    fullmatch group groups limit_denominator ln match move_to_end quantize search send setstate
    setter span sqrt start step stop sub
"""
# The attributes that may be read of any object. Each leads to a value or to the object's own parts.
PUBLIC = frozenset(
    [name for kind in _CONTAINERS for name in dir(kind) if not name.startswith(("_", "format"))]
    + f"{_DRAWS} {_OF_AXELROD} {_OF_ARRAYS} {_OF_OTHERS}".split()
)

# What a program's classes may descend from, apart from each other.
BASES = (
    *_CONTAINERS,
    *(object, tuple, collections.defaultdict, axl.Player, abc.ABC, typing.Generic),
    *(enum.IntEnum, enum.StrEnum, ValueError, RuntimeError),
)
# The inherited methods that a program may call on its own objects.
OWN_METHODS = {
    *("__init__", "__repr__", "__str__", "clone", "reset", "set_seed", "update_history"),
    *("receive_match_attributes", "set_match_attributes"),
}
_SPECIAL = """
    add all author bool call contains doc ge getitem gt init iter le len lt mul neg next post_init
    repr setitem slots str sub version
"""
# The special names that a program may define. Others would be handed the objects of other matches
# (`__eq__`, by a library's cache), or run during their moves (`__del__`).
SPECIAL_NAMES = {f"__{name}__" for name in _SPECIAL.split()}
