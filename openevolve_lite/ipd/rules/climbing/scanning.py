"""Compiled passes over played matches, which say where a draft would act otherwise.

A *history* is one distinct course of a match. `values` holds, for each history from its `start`,
every statistic's value on every turn: statistic by statistic, so that one is scanned quickly.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine.addresses import floats_at
from openevolve_lite.ipd.engine.compiling import compiled, inlined
from openevolve_lite.ipd.engine.kernel import ask, sit, tell
from openevolve_lite.ipd.engine.loops import ByteGrid, ByteRow, FloatRow, IntRow

Values = Annotated[NDArray[np.float32], 1]
# Rules as the rows of their kernel's table.
Rows = Annotated[NDArray[np.float32], 2]

# The decider of a turn on which no rule fits, and that of a match's first turn.
NO_RULE, OPENING = 254, 255


@inlined
def _clear_of_bounds(value: float) -> float:
    """A value that stays on its own side of every bound when it is stored in half the bits.

    Bounds are whole hundredths, and a sum such as 0.1 + 0.2 misses one by very little.
    """
    if value != np.floor(value):
        gap = value - np.rint(value * 100) / 100
        if 0 < abs(gap) < 1e-5:
            return value + (1e-5 if gap > 0 else -1e-5)
    return value


@compiled
def observe(
    blueprint: int,
    terms: FloatRow,
    room: IntRow,
    outcomes: ByteGrid,
    starts: IntRow,
    turns: IntRow,
    slots: int,
    values: Values,
) -> None:
    """Take the kernel of some rules through recorded outcomes, and note its statistics."""
    for history in range(len(starts)):
        length, first = turns[history], starts[history] * slots
        seat = sit(room.ctypes.data, blueprint, terms, length, 0, 0)
        memory, block = floats_at(seat.memory), values[first : first + length * slots]
        for turn in range(length):
            ask(seat)
            for slot in range(slots):
                block[np.uint64(slot * length + turn)] = _clear_of_bounds(memory[slot])
            tell(seat, int(outcomes[history, turn]))


@inlined
def _mark_fits(row: Values, values: Values, first: int, length: int, fits: ByteRow) -> bool:
    """Clear `fits` on the turns of a history where a rule does not fit. Say if any is left."""
    for at in range(2, 2 + 3 * int(row[1]), 3):
        start = first + int(row[at]) * length
        series, sign, bound = values[start : start + length], row[at + 1], row[at + 2]
        left = np.uint8(0)
        for turn in range(length):
            fits[turn] &= np.uint8(series[turn] * sign >= bound)
            left |= fits[turn]
        if not left:
            return False
    return True


@compiled
def decide(
    rows: Rows,
    values: Values,
    slots: int,
    their_slot: int,
    starts: IntRow,
    turns: IntRow,
    fits: ByteRow,
    deciders: ByteRow,
    moves: ByteRow,
) -> None:
    """Note for each turn of these histories which rule decides it, and the move that it means."""
    for history in range(len(starts)):
        start, length = starts[history], turns[history]
        decider, move = deciders[start : start + length], moves[start : start + length]
        theirs = values[start * slots + their_slot * length :]
        for turn in range(length):
            decider[turn], move[turn] = NO_RULE, theirs[turn]
        for number in range(len(rows) - 1, -1, -1):
            for turn in range(length):
                fits[turn] = 1
            if _mark_fits(rows[number], values, start * slots, length, fits):
                place, made = np.uint8(number), np.uint8(rows[number, 0])
                for turn in range(length):
                    decider[turn] = place if fits[turn] else decider[turn]
                    move[turn] = made if fits[turn] else move[turn]
        decider[0] = OPENING


@inlined
def _move_of(rows: Rows, values: Values, place: int, length: int, their_slot: int) -> int:
    """The move that rules mean on one turn, whose first statistic is at `place`."""
    for number in range(len(rows)):
        at, end = 2, 2 + 3 * int(rows[number, 1])
        while at < end:
            value = values[place + int(rows[number, at]) * length]
            if not value * rows[number, at + 1] >= rows[number, at + 2]:
                break
            at += 3
        if at == end:
            return int(rows[number, 0])
    return int(values[place + their_slot * length])


@compiled
def find_departures(
    rows: Rows,
    removed: int,
    added: int,
    values: Values,
    slots: int,
    their_slot: int,
    starts: IntRow,
    turns: IntRow,
    deciders: ByteRow,
    moves: ByteRow,
    order: IntRow,
    fits: ByteRow,
    found: IntRow,
    departures: IntRow,
) -> int:
    """Go through matches in `order` until `found` is full of those that a draft would change.

    `rows` are the draft's: the rules at hand, less the one numbered `removed`, with a new one at
    `added`. Either may be -1. `departures` gets the first turn that differs in each match found.
    Gives how many matches were looked at. The rest of `found` is left as it was.
    """
    count = 0
    for looked in range(len(order)):
        if count == len(found):
            return looked
        match = order[looked]
        start, length = starts[match], turns[match]
        decider, move = deciders[start : start + length], moves[start : start + length]
        departure = length
        if added >= 0:
            # The new rule counts where it comes before the rule that decided, and differs from it.
            later = np.uint8(added + (0 <= removed < added))
            made = np.uint8(rows[added, 0])
            for turn in range(length):
                fits[turn] = (decider[turn] >= later) & (move[turn] != made)
            fits[0] = 0
            if _mark_fits(rows[added], values, start * slots, length, fits):
                departure = 0
                while not fits[departure]:
                    departure += 1
        for turn in range(departure if removed >= 0 else 0):
            place = start * slots + turn
            if decider[turn] == removed and (
                _move_of(rows, values, place, length, their_slot) != move[turn]
            ):
                departure = turn
                break
        if departure < length:
            found[count], departures[count] = match, departure
            count += 1
    return len(order)
