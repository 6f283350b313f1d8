"""Kernels: strategies as compiled functions, and what such a function may call.

    class Grudge:                 # Its memory. Every field starts a match at zero.
        offences: int

    class Patience(NamedTuple):   # Its table: what tells the members of a family apart.
        allowed: int

    @kernel
    def grudger(me: Seat, table: Patience, memory: Grudge) -> int:
        memory.offences += me.theirs
        return memory.offences > table.allowed

    fool_me_once = grudger(Patience(allowed=1))

A kernel is called once a turn, the first included, and returns its move. It may leave out `table`,
`memory` or both. A field of either may be an array, such as `Annotated[Floats, 4, 2]`, and a table
whose size varies is a `Pointer[float]` or `Pointer[int]`.
"""

from collections.abc import Callable, Sequence
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from openevolve_lite.ipd.engine.addresses import SEAT_BYTES, WORD, call, floats_at, ints_at, seat_at
from openevolve_lite.ipd.engine.addresses import Seat as Seat
from openevolve_lite.ipd.engine.chance import TWISTER_WORDS
from openevolve_lite.ipd.engine.compiling import Pointer as Pointer
from openevolve_lite.ipd.engine.compiling import callback, record_dtype
from openevolve_lite.ipd.engine.compiling import inlined as inlined

# A blueprint is a row for each seat: the kernel's own, and then those of its members.
_CODE, _TABLE, _MEMORY_WORDS, _MEMBERS, _FIRST_MEMBER, _COLUMNS = range(6)
_SEAT_WORDS = SEAT_BYTES // WORD + TWISTER_WORDS


class Kernel:
    """One strategy, ready for the engine: compiled code with its table and its members."""

    def __init__(
        self, code: int, table: Any, memory_words: int, members: Sequence["Kernel"]
    ) -> None:
        # The blueprint holds bare addresses, so what they point to is kept alive here.
        self._table, self._members = table, members
        self._row = [code, 0 if table is None else _address(table), memory_words, len(members)]
        team, rows = [self], list[int]()
        for each in team:
            rows += [*each._row, len(team)]
            team += each._members
        self.seats = len(team)
        self.fixed_words = _SEAT_WORDS * len(team) + sum(rows[_MEMORY_WORDS::_COLUMNS])
        self._blueprint = np.array([len(team), *rows], np.int64)
        self.blueprint = _address(self._blueprint)

    def words(self, turns: int) -> int:
        """The room that it needs for a match of so many turns."""
        return self.fixed_words + 2 * turns * self.seats


def _address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


class Family:
    """A compiled strategy. Called with a table, it gives one member of the family."""

    def __init__(self, function: Callable[..., int]) -> None:
        hints = get_type_hints(function)
        self._table, memory = hints.get("table"), hints.get("memory")
        is_record = memory and get_origin(memory) is not Pointer
        self._memory_words = -(-record_dtype(memory).itemsize // WORD) if is_record else 0
        self._compiled = callback(function)
        self.__doc__ = function.__doc__

    def __call__(
        self, table: Any = None, members: Sequence[Kernel] = (), memory_words: int = 0
    ) -> Kernel:
        """`memory_words` is the size of a memory that is a `Pointer`."""
        if self._table is None:
            packed = None
        elif get_origin(self._table) is Pointer:
            packed = np.array(table, *get_args(self._table), order="C")
        else:
            packed = np.array([tuple(table)], record_dtype(self._table))
        return Kernel(self._compiled.address, packed, memory_words or self._memory_words, members)


kernel = Family


@inlined
def our_move(me: Seat, turn: int) -> int:
    """Our move on a turn, counted from 0."""
    return me.past[turn] >> 1


@inlined
def their_move(me: Seat, turn: int) -> int:
    return me.past[turn] & 1


@inlined
def payoff(me: Seat, outcome: int) -> float:
    return (me.reward, me.sucker, me.temptation, me.punishment)[outcome]


@inlined
def mirrored(outcome: int) -> int:
    """An outcome as the other player saw it."""
    return (outcome >> 1) | (outcome & 1) << 1


@inlined
def member(me: Seat, number: int) -> Seat:
    """The seat of one of the kernels that advise this one. This one must `tell` and `ask` it.

    It starts with the same seed as this one. Set its `seed` before it draws.
    """
    seat: Seat = seat_at(me.first_member + SEAT_BYTES * number)
    return seat


@inlined
def ask(seat: Seat) -> int:
    """The next move of the kernel in this seat."""
    move: int = call(seat.code, seat, seat.table, seat.memory)
    return move


@inlined
def tell(seat: Seat, outcome: int) -> None:
    """Note in a seat how a turn went."""
    seat.past[seat.turn] = seat.outcome = outcome
    seat.turn += 1
    seat.ours, seat.theirs = outcome >> 1, outcome & 1
    seat.our_defections += outcome >> 1
    seat.their_defections += outcome & 1


@inlined
def sit(room: int, blueprint: int, terms: Any, turns: int, seed: int, side: int) -> Seat:
    """Start a kernel's match at the address `room`, which has `Kernel.words` to spare.

    All of the match's state lies there, so a copy of those words saves it, and the match goes on
    from that point when they are copied back. `terms` are `Rules.terms`.
    """
    rows = ints_at(blueprint)[0]
    free = room + SEAT_BYTES * rows
    for at in range(rows):
        row = ints_at(blueprint + WORD * (1 + _COLUMNS * at))
        seat = seat_at(room + SEAT_BYTES * at)
        seat.turn = seat.ours = seat.theirs = seat.outcome = 0
        seat.our_defections = seat.their_defections = seat.draws = 0
        seat.length, seat.noise, seat.reward, seat.sucker = terms[0], terms[1], terms[2], terms[3]
        seat.temptation, seat.punishment, seat.seed, seat.side = terms[4], terms[5], seed, side
        seat.members, seat.first_member = row[_MEMBERS], room + SEAT_BYTES * row[_FIRST_MEMBER]
        # A kernel with no table takes its memory as its second argument.
        seat.code, seat.table, seat.memory = row[_CODE], row[_TABLE] or free, free
        memory = ints_at(free)
        for word in range(row[_MEMORY_WORDS]):
            memory[word] = 0
        free += WORD * row[_MEMORY_WORDS]
        seat.past, seat.notes = ints_at(free), floats_at(free + WORD * turns)
        seat.twister = ints_at(free + 2 * WORD * turns)
        free += WORD * (2 * turns + TWISTER_WORDS)
    first: Seat = seat_at(room)
    return first
