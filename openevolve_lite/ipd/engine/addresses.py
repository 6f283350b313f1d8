"""The seat, which is all that a kernel knows of its match, and the few raw uses of addresses."""

from typing import Any, ClassVar, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, models, register_model

from openevolve_lite.ipd.engine.compiling import Pointer


class Seat:
    """One player's view of one match. Moves are 0 to cooperate and 1 to defect, after noise."""

    numba_type: ClassVar[Any]

    # How many turns have been played.
    turn: int
    # The last turn: our move, theirs, and its outcome, 2 * ours + theirs. All are 0 at first.
    ours: int
    theirs: int
    outcome: int
    our_defections: int
    their_defections: int
    # The outcome of each turn so far.
    past: Pointer[int]
    # A number for each turn, for the kernel's own use. They do not start at zero.
    notes: Pointer[float]

    # The rules as the players are told them. The length is infinite if it is hidden.
    length: float
    noise: float
    reward: float
    sucker: float
    temptation: float
    punishment: float
    # 0 for player A and 1 for player B.
    side: int

    # Its random generator, which is seeded at the first draw.
    seed: int
    draws: int
    twister: Pointer[int]

    # How many kernels advise this one, and the address of the first of their seats.
    members: int
    first_member: int
    # The addresses of its kernel's code, table and memory.
    code: int
    table: int
    memory: int


_FIELD_TYPES = {
    int: numba.int64,
    float: numba.float64,
    Pointer[int]: numba.types.CPointer(numba.int64),
    Pointer[float]: numba.types.CPointer(numba.float64),
}
_FIELDS = {name: hint for name, hint in get_type_hints(Seat).items() if name != "numba_type"}
WORD = 8
SEAT_BYTES = WORD * len(_FIELDS)


class _SeatRecord(numba.types.Record):  # type: ignore[misc]
    """A record whose fields may be pointers, which NumPy's records cannot hold."""

    dtype = np.dtype(f"V{SEAT_BYTES}")


register_model(_SeatRecord)(models.RecordModel)
Seat.numba_type = _SeatRecord(
    [
        (name, {"type": _FIELD_TYPES[hint], "offset": WORD * at})
        for at, (name, hint) in enumerate(_FIELDS.items())
    ],
    SEAT_BYTES,
    True,
)


def _viewer(kind: Any) -> Any:
    """A compiled function that takes an address for a thing of this type."""

    def view(_typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(kind))

        return kind(numba.int64), generate

    return intrinsic(view)


def _call(_typing: Any, code: Any, first: Any, second: Any, third: Any) -> Any:
    """Call the compiled function at an address. It may ignore its later arguments."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(64)
        address, *given = arguments
        pointers = [
            builder.inttoptr(each, pointer) if each.type == word else builder.bitcast(each, pointer)
            for each in given
        ]
        function = ir.FunctionType(word, [pointer] * 3).as_pointer()
        return builder.call(builder.inttoptr(address, function), pointers)

    return numba.int64(numba.int64, first, second, third), generate


seat_at = _viewer(Seat.numba_type)
ints_at = _viewer(_FIELD_TYPES[Pointer[int]])
floats_at = _viewer(_FIELD_TYPES[Pointer[float]])
call = intrinsic(_call)
