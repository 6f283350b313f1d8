"""The prison machine.

Every operand is a cell: the registers come first, then the readings of the match, then one cell
for each constant. So `MOV`, `LOADI` and the `LOAD` of a reading are one operation.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import COOPERATE, MIRRORED, Payoffs

REGISTERS = ("R0", "R1", "R2", "R3")
READINGS = ("LASTSELF", "LASTOPP", "ROUND", "SCORESELF", "SCOREOPP", "LASTPAYOFFSELF", "OPPID")
SCRATCH_BYTES = 64
MAX_STEPS = 256

_CONSTANTS = len(REGISTERS) + len(READINGS)
_WORD = (1 << 64) - 1


def signed(value: int) -> int:
    return (value + 128) % 256 - 128


def constant(value: int) -> int:
    """The cell that holds this byte."""
    return _CONSTANTS + value % 256


def _quotient(dividend: int, divisor: int) -> int:
    return int(dividend / divisor) if divisor else 0


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - divisor * _quotient(dividend, divisor) if divisor else 0


def _held(points: float) -> int:
    return int(max(-128, min(127, points)))


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "ADD": operator.add,
    "SUB": operator.sub,
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "DIV": _quotient,
    "MOD": _remainder,
}
# The flags under which each jump is taken. No flag is set before the first comparison.
JUMPS = {
    "JEQ": ("=",),
    "JNE": ("", "<", ">"),
    "JLT": ("<",),
    "JGT": (">",),
    "JMP": ("", "<", "=", ">"),
}
_BYTES = [signed(byte) for byte in range(256)]


class Instruction(NamedTuple):
    operation: str
    first: int  # a cell, or a jump's address
    second: int
    line: int


class MachineCode(NamedTuple):
    origin: str
    instructions: tuple[Instruction, ...]


class Machine:
    """One program's state for one match."""

    def __init__(self, program: MachineCode, payoffs: Payoffs, seed: int, seat: int) -> None:
        self.program = program
        self.cells = [0] * (_CONSTANTS - 1) + [1 - seat] + _BYTES
        self.scratch = [0] * SCRATCH_BYTES
        self.flag = ""
        # The line that ended the latest round.
        self.line: int | None = None
        self._random = seed & _WORD or 1
        self._payoffs = payoffs.by_outcome
        self._round = 0
        self._own_score = self._other_score = 0.0

    def observe(self, outcome: int) -> None:
        """Update the readings after a round."""
        payoff = self._payoffs[outcome]
        self._round += 1
        self._own_score += payoff
        self._other_score += self._payoffs[MIRRORED[outcome]]
        self.cells[len(REGISTERS) : _CONSTANTS - 1] = (
            outcome >> 1,
            outcome & 1,
            signed(self._round),
            _held(self._own_score),
            _held(self._other_score),
            _held(payoff),
        )

    def move(self) -> int:
        """Run one round, from the top."""
        cells, instructions = self.cells, self.program.instructions
        address = line = 0
        self.line = None
        for _ in range(MAX_STEPS):
            if address == len(instructions):
                raise CandidateError(
                    "runtime",
                    f"{self.program.origin}:{line}: ran off the end in round {self._round + 1}; "
                    "every path must reach PLAY or HALT",
                )
            operation, first, second, line = instructions[address]
            address += 1
            if operation == "MOV":
                cells[first] = cells[second]
            elif operation in JUMPS:
                if self.flag in JUMPS[operation]:
                    address = first
            elif operation == "CMP":
                self._compare(cells[first], cells[second])
            elif operation == "PLAY":
                self.line = line
                return cells[first]
            elif operation in ARITHMETIC:
                cells[first] = signed(ARITHMETIC[operation](cells[first], cells[second]))
            elif operation == "INC":
                cells[first] = signed(cells[first] + 1)
            elif operation == "TEST":
                self._compare(cells[first] & cells[second], 0)
            elif operation == "LOAD":
                cells[first] = self.scratch[cells[second] % SCRATCH_BYTES]
            elif operation == "STORE":
                self.scratch[cells[first] % SCRATCH_BYTES] = cells[second]
            elif operation == "RDRAND":
                cells[first] = self._xorshift()
            elif operation == "HALT":
                self.line = line
                break
        return COOPERATE

    def _compare(self, left: int, right: int) -> None:
        self.flag = "=" if left == right else "<" if left < right else ">"

    def _xorshift(self) -> int:
        state = self._random
        state ^= (state << 13) & _WORD
        state ^= state >> 7
        state ^= (state << 17) & _WORD
        self._random = state
        return signed(state)
