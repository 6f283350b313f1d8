"""What a model must know to write a program of the kind that evolves."""

import ast
from collections.abc import Sequence

from openevolve_lite.ipd.players.prison.assembler import MAX_BYTES
from openevolve_lite.ipd.players.prison.machine import MAX_STEPS, SCRATCH_BYTES

FUNCTION = """\
The program's function `strategy(my_history, opp_history)` is called once a turn and must return \
True to cooperate or False to defect. Each history is a list of booleans (True for cooperation), \
oldest first, and empty on turn 1. It may use Python's standard library, further functions, and \
state that it resets on turn 1. It cannot see the opponent's name, other matches, files or the \
network, so an opponent can be told from others only by the moves so far."""

ASSEMBLY = f"""\
The program is assembly for a small machine. It runs from its first line each round, until PLAY. \
HALT, or {MAX_STEPS} instructions without a PLAY, cooperates; running off the end is an error. \
R0 to R3 are signed bytes that wrap. They, the flags and {SCRATCH_BYTES} scratch bytes start at \
zero and last for the match. A program has at most {MAX_BYTES} bytes: one for each mnemonic and \
operand, and one for a whole PLAY. Comments start with `;`, labels are `name:`, and numbers are \
`#10`, `#-3` or `#0x0f`. These are all the instructions:
- PLAY COOPERATE; PLAY DEFECT; HALT; NOP
- MOV Rd, Rs; LOADI Rd, #n; INC Rd; RDRAND Rd (a random byte)
- LOAD Rd, LASTSELF or LASTOPP (0 cooperate, 1 defect; 0 in the first round)
- LOAD Rd, ROUND (from 0; it wraps, so round 199 reads -57)
- LOAD Rd, SCORESELF or SCOREOPP (totals, held at 127), LASTPAYOFFSELF, or OPPID (the other's seat)
- LOAD Rd, SCRATCH[Rs]; STORE SCRATCH[Rs], Rd (addressed by the low six bits of Rs)
- ADD, SUB, AND, OR, XOR, DIV or MOD Rd, Rs (registers only; no flag is set; x / 0 gives 0)
- CMP Ra, Rb; CMP Ra, COOPERATE or DEFECT; CMPI Ra, #n (signed); TEST Ra, #n (Ra & n against 0)
- JEQ, JNE, JLT, JGT or JMP label"""


def interface_of(programs: Sequence[str], suffix: str) -> str | None:
    """None if any of these initial programs is an axelrod.Player."""
    if suffix == ".asm":
        return ASSEMBLY
    return FUNCTION if programs and all(map(_is_function, programs)) else None


def _is_function(code: str) -> bool:
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        return False
    return any(isinstance(each, ast.FunctionDef) and each.name == "strategy" for each in body)
