"""Keeps a program's matches from affecting each other while they share one process.

To affect each other, two matches need an object that both can reach and one can change. So:

- Of builtins and modules, a program sees only the parts in `offer`.
- Of objects that it did not define, it reads only the attributes in `offer`, and sets none.
- Its own module is shared only while nothing in it changes. Otherwise each instance loads a copy.

`rewriting` puts the checks below into the program, so each is made as it runs, and code that never
runs costs nothing. A step out of bounds is no failure: the matches then get a process each.
"""

import abc
import builtins
import contextlib
import dataclasses
import enum
import functools
import re
import sys
import types
from collections.abc import Callable
from typing import Any, NoReturn

from openevolve_lite.ipd.axelrod_adapter.history import QuickHistory, use_quick_histories
from openevolve_lite.ipd.axelrod_adapter.objects import Stranger, axl
from openevolve_lite.ipd.players.python.guest import offer, program, set_order, wire
from openevolve_lite.ipd.players.python.guest.sharing import Sharing

_BASES = {base for kind in offer.BASES for base in kind.__mro__}
_INHERITED = {name for base in _BASES for each in (base, type(base)) for name in dir(each)}
_RESERVED = (_INHERITED | {"_field_defaults"}) - offer.PUBLIC
_METACLASSES = set(map(type, _BASES))
_READS_ATTRIBUTE = re.compile(r"\{[^{}:]*\.")

sharing = Sharing()
# The program's classes that have passed `_is_own_class`.
_own_classes: set[type] = set()
# The classes whose objects each belong to one instance.
_private_kinds: set[type] = {Stranger}


def refuse(what: str, line: int | None = None) -> NoReturn:
    frame: Any = sys._getframe()
    while line is None and (frame := frame.f_back):
        line = frame.f_lineno if frame.f_code.co_filename == program.FILENAME else None
    program.leave(wire.NEEDS_OWN_PROCESS, what + (f", {program.at(line)}" if line else ""))


def is_reserved(name: str) -> bool:
    """Whether even the program's own objects may have this attribute from elsewhere."""
    return name in _RESERVED or (name[:1] == name[-1:] == "_" and name not in offer.PUBLIC)


def _is_own_class(kind: object) -> bool:
    if not isinstance(kind, type) or kind.__module__ != program.MODULE:
        return False
    if kind not in _own_classes:
        for base in kind.__mro__:
            if base.__module__ != program.MODULE and base not in _BASES:
                refuse(f"it subclasses {base.__name__}")
        _own_classes.add(kind)
        if not issubclass(kind, enum.Enum):
            _private_kinds.add(kind)
    return True


def _is_own(value: object) -> bool:
    if type(value) is types.FunctionType:
        return value.__code__.co_filename == program.FILENAME
    subject = value.__self__ if type(value) is super else value  # type: ignore[attr-defined]
    return _is_own_class(subject) or _is_own_class(type(subject))


def _readable(owner: Any, name: str) -> object:
    """The owner of an attribute that is neither public nor reserved."""
    kind = type(owner)
    if kind is types.ModuleType or (kind in _METACLASSES and owner in _own_classes):
        return owner
    if kind in _private_kinds or _is_own(owner):
        return owner
    if kind is axl.Game and name == "scores" and owner.scores is not axl.DefaultGame.scores:
        return owner
    refuse(f"it reads the attribute {name} of an object that is not its own")


def _changeable(owner: object, name: str) -> object:
    """The owner of an attribute that is about to be set, which is not reserved."""
    if type(owner) not in _private_kinds:
        if not _is_own(owner) or (name == "history" and isinstance(owner, type)):
            refuse(f"it sets the attribute {name} of an object that is not its own")
        if type(owner) not in _private_kinds:
            sharing.note_change()
    return owner


def _settable(owner: object, name: str) -> object:
    """The owner of any attribute that is about to be set."""
    if is_reserved(name) and not _has_own_classifier(owner, name):
        refuse(f"it sets the attribute {name}")
    return _changeable(owner, name)


def _has_own_classifier(owner: object, name: str) -> bool:
    is_own = name == "classifier" and (type(owner) is Stranger or _is_own_class(type(owner)))
    return is_own and name in vars(owner)


def _get(owner: Any, name: str, /, *default: object) -> Any:
    """`getattr`, for any name."""
    try:
        value = getattr(owner, _plain(name))
    except AttributeError:
        if default:
            return default[0]
        raise
    if name in offer.PUBLIC or _has_own_classifier(owner, name):
        return value
    if not is_reserved(name):
        _readable(owner, name)
        return value
    if name == "__class__":
        return _type(owner)
    if name in offer.OWN_METHODS:
        if isinstance(value, types.FunctionType | types.WrapperDescriptorType):
            return lambda self, *args, **kwargs: value(_changeable(self, name), *args, **kwargs)
        _changeable(getattr(value, "__self__", owner), name)
        return value
    if type(owner) is str and not _READS_ATTRIBUTE.search(owner) and name.startswith("format"):
        return value
    refuse(f"it reads the attribute {name}")


def _plain(name: str) -> str:
    return name if type(name) is str else refuse("it names an attribute with no plain string")


def _has(owner: object, name: str, /) -> bool:
    return _get(owner, name, _has) is not _has


def _set(owner: object, name: str, value: object, /) -> None:
    setattr(_settable(owner, _plain(name)), name, value)


def _type(value: object, /, *parts: object) -> type:
    kind: type = axl.History if type(value) is QuickHistory else type(value)
    is_known = _is_own_class(kind) or id(kind) in _offered or value is None
    return kind if is_known and not parts else refuse(f"it asks for the class {kind.__name__}")


def _is_instance(value: object, kinds: Any, /) -> bool:
    return isinstance(axl.History() if type(value) is QuickHistory else value, kinds)


def _variable(value: object, name: str) -> object:
    """The value of a name that is also that of a builtin which is not offered."""
    is_builtin = value is _builtins.get(name, _variable)
    return refuse(f"it uses {name}") if is_builtin or name.startswith("__") else value


def _decorator(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """For a library's decorator that sets attributes of what it is given."""

    def decorate(target: object) -> Any:
        if not _is_own(target):
            refuse("it decorates something that is not its own")
        if not sharing.is_loading:
            sharing.note_change()
        return change(target)

    return decorate


def _dataclass(kind: type | None = None, /, **options: Any) -> Any:
    decorate = _decorator(dataclasses.dataclass(**options))
    return decorate if kind is None else decorate(kind)


def _wraps(function: Callable[..., Any], /) -> Any:
    if type(function) is not types.FunctionType or not _is_own(function):
        refuse("it wraps a function that is not its own")
    return _decorator(functools.wraps(function))


def _error_state(**handling: str) -> contextlib.nullcontext[None]:
    """NumPy's would outlast a generator's turn. Warnings are not shown here anyway."""
    if not {*handling.values()} <= {"ignore", "warn"}:
        refuse("it uses numpy.errstate")
    return contextlib.nullcontext()


def _enum_by_call(kind: Any, name: str, members: Any, **options: Any) -> Any:
    """Given pairs of names and values, it could define special methods."""
    names = members if type(members) in (list, tuple) else [members]
    if any(type(each) is not str for each in names):
        refuse("it makes an enum from a table")
    return _make_enum(kind, name, members, **options | {"module": program.MODULE})


@functools.cache
def _view(name: str) -> types.ModuleType:
    """The part of a module that is offered, which for most modules is none."""
    view = types.ModuleType(name)
    inner = {
        each.removeprefix(f"{name}."): each for each in _modules if each.startswith(f"{name}.")
    }
    vars(view).update(_modules.get(name, {}), **{key: _view(it) for key, it in inner.items()})
    if name in offer.WHOLE:
        vars(view)["__all__"] = list(_modules[name])
    else:
        vars(view)["__getattr__"] = lambda part: refuse(
            f"it uses {name}.{part.replace('__all__', '*')}"
        )
    return view


def _import(name: str, here: Any, there: Any, wanted: Any, level: int) -> object:
    # Only compiled code passes a list, as NumPy does when it loads a part of itself.
    if type(wanted) is list:
        return __import__(name, here, there, wanted, level)
    if level or name not in sys.modules or (name not in _modules and name.startswith("axelrod")):
        refuse(f"it imports {name}")
    return _view(name if wanted else name.partition(".")[0])


_make_enum = vars(enum.EnumType)["_create_"]
_modules = offer.modules()
_modules["abc"]["abstractmethod"] = _decorator(abc.abstractmethod)
_modules["dataclasses"]["dataclass"] = _dataclass
_modules["functools"]["wraps"] = _wraps
_modules["numpy"] |= {"errstate": _error_state, "empty": _modules["numpy"]["zeros"]}
_BY_NAME = {"getattr": _get, "hasattr": _has, "setattr": _set, "isinstance": _is_instance}
_OFFERED_BUILTINS = offer.BUILTINS | set_order.BUILTINS | _BY_NAME
_offered = {id(it) for part in (_OFFERED_BUILTINS, *_modules.values()) for it in part.values()}
_builtins = {
    **vars(builtins),
    **_OFFERED_BUILTINS,
    "type": _type,
    "__import__": _import,
    "<type>": type,
    "<locals>": locals,
    "<private>": _private_kinds,
    "<readable>": _readable,
    "<changeable>": _changeable,
    "<settable>": _settable,
    "<get>": _get,
    "<variable>": _variable,
    "<class>": sharing.note_class,
}
WATCHED_NAMES = frozenset(vars(builtins)).difference(_OFFERED_BUILTINS)
for _name in _modules:
    _view(_name)


def begin() -> dict[str, Any]:
    """Make this process one for lockstep. Gives the builtins of a rewritten program."""
    enum.EnumType._create_ = _enum_by_call  # type: ignore[attr-defined]
    use_quick_histories()
    sharing.offered = _offered
    return _builtins
