"""What a model must know to write a program of the kind that evolves."""

import ast
from collections.abc import Sequence

from openevolve_lite.ipd.players.prison.assembler import MAX_BYTES
from openevolve_lite.ipd.players.prison.machine import MAX_STEPS, SCRATCH_BYTES

PLAYER = """\
A fresh instance of the class plays each match. `strategy(self, opponent)` is called once a turn \
and returns C or D. It may use:
- `self.history` and `opponent.history`: the moves so far, oldest first. Index, slice or iterate \
them; only a slice is a list. Also `.defections` and `.cooperations` of either player.
- `self.match_attributes["length"]` (infinite if hidden) and `["noise"]`.
- `self._random.random()`, though a deterministic strategy is easier to improve.
- Attributes set in `__init__` after `super().__init__()`, and further methods.
- `math`, `collections`, `itertools`, `statistics` and `functools`, imported inside a method. Any \
other import, such as numpy, and `type()` make it many times slower."""

FUNCTION = """\
The function `strategy(my_history, opp_history)` is called once a turn and returns True to \
cooperate or False to defect. Each history is a list of booleans (True for cooperation), oldest \
first, and empty on turn 1. It may use further functions and Python's standard library."""

CONTEST = """\
The function `strategy(history, memory)` is called once a turn and returns `(move, memory)`, with \
move 1 to cooperate or 0 to defect. `history` is a NumPy array of such moves, 2 by turns so far: \
row 0 is ours and row 1 the opponent's. `memory` is None on turn 1, and then whatever was last \
returned. It may use further functions, NumPy and Python's standard library. It is not told the \
match's length."""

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


def interface_of(programs: Sequence[str], suffix: str) -> str:
    """For each kind among these initial programs, how it is called and what it may use."""
    if suffix == ".asm":
        return ASSEMBLY
    return "\n".join(dict.fromkeys(map(_python_interface, programs))) or PLAYER


def _python_interface(code: str) -> str:
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        return PLAYER
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name == "strategy":
            returned = (each.value for each in ast.walk(node) if isinstance(each, ast.Return))
            return CONTEST if any(isinstance(each, ast.Tuple) for each in returned) else FUNCTION
    return PLAYER
