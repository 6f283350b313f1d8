"""Turns small Python functions into machine code with Numba, and keeps that code on disk.

A function is compiled when it is defined, for the types that it is annotated with. Compiled code
allocates nothing and checks no bounds, so only our own functions come here.
"""

import fcntl
import functools
import hashlib
import sys
import time
import types
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np

from openevolve_lite import sandbox

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

OPTIONS = {"_nrt": False, "error_model": "numpy"}
_NOTICE = "Compiling the match engine. This takes a few seconds, and happens once."
# A command's processes compile parts as they need them, and only the first says so.
_SECONDS_BETWEEN_NOTICES = 3600


class Pointer(Protocol[T]):
    """Numbers in a row, with no length. A negative index does not count from the end."""

    def __getitem__(self, index: int, /) -> T: ...

    def __setitem__(self, index: int, value: T, /) -> None: ...


def inlined(function: F) -> F:
    """A part of other compiled functions, which is copied into each. It takes any types."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))


def compiled(function: F) -> F:
    """A compiled function that Python can call."""
    with _cache(function) as cache:
        return cast(F, numba.njit(signature(function), cache=cache, **OPTIONS)(function))


def callback(function: Callable[..., Any]) -> Any:
    """A compiled function that other compiled code can call, by its `address`."""
    with _cache(function) as cache:
        return numba.cfunc(signature(function), cache=cache, **OPTIONS)(function)


def signature(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    return _numba_type(hints.pop("return"))(*map(_numba_type, hints.values()))


@functools.cache
def _numba_type(hint: Any) -> Any:
    """An array is `Annotated` with its number of axes. Any other class stands for a record."""
    simple = {type(None): numba.void, bool: numba.boolean, int: numba.int64, float: numba.float64}
    if hint in simple:
        return simple[hint]
    if get_origin(hint) is Pointer:
        return numba.types.CPointer(_numba_type(*get_args(hint)))
    if get_origin(hint) is Annotated:
        array, axes = get_args(hint)
        return numba.types.Array(numba.from_dtype(_element(array)), axes, "C")
    return getattr(hint, "numba_type", None) or numba.from_dtype(record_dtype(hint))


@functools.cache
def record_dtype(record: type) -> np.dtype[Any]:
    """The layout of a class's annotated fields. An array among them is `Annotated` with a shape."""

    def field(hint: Any) -> Any:
        if get_origin(hint) is Annotated:
            array, *shape = get_args(hint)
            return _element(array), tuple(shape)
        return hint

    hints = get_type_hints(record, include_extras=True)
    return np.dtype([(name, field(hint)) for name, hint in hints.items()], align=True)


def _element(array: Any) -> np.dtype[Any]:
    """The type of the numbers in an `NDArray[...]`."""
    last = get_args(array)[-1]
    element: np.dtype[Any] = np.dtype(*get_args(last) or [last])
    return element


def cache_folder() -> Path:
    """Outside the package, which may be read-only. The sandbox lets no candidate write here."""
    return sandbox.cache_folder() / "kernels"


@contextmanager
def _cache(function: Callable[..., Any]) -> Iterator[bool]:
    """Whether the cache can be used. If so, no other process compiles until this one is done."""
    folder, before = cache_folder(), numba.config.CACHE_LOCATOR_CLASSES
    place = CacheLocator(function)
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not place.is_filled:
                lock = stack.enter_context((folder / "lock").open("a"))
                fcntl.flock(lock, fcntl.LOCK_EX)
                _announce(folder / "announced")
            usable = True
        except OSError:
            usable = False
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
        try:
            yield usable
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = before


def _announce(marker: Path) -> None:
    with suppress(FileNotFoundError):
        if time.time() - marker.stat().st_mtime < _SECONDS_BETWEEN_NOTICES:
            return
    marker.touch()
    print(_NOTICE, file=sys.stderr, flush=True)


class CacheLocator:
    """Tells Numba where a function's code is kept: in a folder named after all that it is made of.

    Numba by itself would miss a change in a function or a constant from another file.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = function.__code__.co_filename
        made_of = (_foundation(), str(signature(function)), _ingredients(function))
        self._digest = hashlib.blake2b(repr(made_of).encode(), digest_size=12).hexdigest()
        self._folder = cache_folder() / f"{function.__name__}-{self._digest}"

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "CacheLocator":
        return cls(function)

    @property
    def is_filled(self) -> bool:
        return any(self._folder.glob("*.nbc"))

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return "0"


@functools.cache
def _foundation() -> tuple[object, ...]:
    """What all compiled code depends on. Machines of a cluster may share one home folder."""
    from llvmlite import binding

    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    addressing = Path(__file__).with_name("addresses.py").read_bytes()
    versions = sys.version, numba.__version__, np.__version__
    return (hashlib.blake2b(repr((versions, processor, OPTIONS, addressing)).encode()).digest(),)


@functools.cache
def _ingredients(function: Callable[..., Any]) -> bytes:
    """A digest of a function's code, of the constants that it reads and the functions it calls."""

    def parts(value: Any) -> object:
        if isinstance(value, types.CodeType):
            named = [parts(function.__globals__.get(name)) for name in value.co_names]
            return value.co_code, value.co_names, [*map(parts, value.co_consts)], named
        if hasattr(value, "py_func"):
            return _ingredients(value.py_func)
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, value.tobytes()
        return value if isinstance(value, int | float | tuple) else None

    whole = function.__module__, function.__defaults__, parts(function.__code__)
    return hashlib.blake2b(repr(whole).encode()).digest()
