"""Kernels that play from a small table."""

from typing import NamedTuple

from openevolve_lite.ipd.engine.kernel import Seat, kernel
from openevolve_lite.ipd.opponents.generated.parts import happens, move_of


class MemoryOne(NamedTuple):
    # Its chance to defect after each outcome. The first turn counts as after mutual cooperation.
    calm_chance: float
    duped_chance: float
    exploiting_chance: float
    deadlocked_chance: float


@kernel
def memory_one(me: Seat, table: MemoryOne) -> int:
    if me.ours:
        return happens(me, table.deadlocked_chance if me.theirs else table.exploiting_chance)
    return happens(me, table.duped_chance if me.theirs else table.calm_chance)


class Moody(NamedTuple):
    # Its anger, from 0 to `highest`, rises with each defection and falls with each cooperation.
    highest: int
    rise: int
    fall: int
    # It defects from this anger on.
    limit: int


class Mood:
    anger: int


@kernel
def moody(me: Seat, table: Moody, memory: Mood) -> int:
    change = table.rise if me.theirs else -table.fall
    memory.anger = max(0, min(table.highest, memory.anger + change))
    return memory.anger >= table.limit


class Oblivious(NamedTuple):
    script: int
    slip_chance: float


@kernel
def oblivious(me: Seat, table: Oblivious) -> int:
    """Ignores the other: it repeats a script, and may slip."""
    return move_of(table.script, me.turn) != happens(me, table.slip_chance)
