"""What host and guest say to each other.

The host opens with JSON: the `code`, the `terms` of the match and whether it is a `contest` entry.

For one match that also has the `seed`. Each later message is the last turn's outcome, as a byte.
The guest answers every message with one byte: its move, plus the flags below. If the host has set
`watch`, JSON follows: the line that returned the move, and the limit of the player's history.

For lockstep it has the `seeds` of the instances, or null if one instance may serve all matches that
have gone alike; their `pasts` (the outcomes so far, as digits); and `own_modules`, if they may not
share the program's module. Each later message is one turn: the number of new instances, the
instance that each one branches from, and then an outcome for every instance. The guest answers with
a move for every instance.
"""

from array import array
from collections.abc import Sequence

# The strategy has drawn a seeded random number; it has imported what could give it the time.
DREW_CHANCE, LOOKED_OUTSIDE = 2, 4

# Failures that ask the host to start the guest again in another way.
NEEDS_LIBRARY = "needs_library"
NEEDS_OWN_MODULES = "needs_own_modules"
NEEDS_OWN_SEEDS = "needs_own_seeds"
NEEDS_OWN_PROCESS = "needs_own_process"
# With the failure that it has as a function of two lists.
MAY_BE_CONTEST = "may_be_contest"

_WORD = array("I").itemsize
_NO_BRANCHES = bytes(_WORD)


def pack_turn(branches: Sequence[int], outcomes: bytes) -> bytes:
    head = array("I", [len(branches), *branches]).tobytes() if branches else _NO_BRANCHES
    return head + outcomes


def unpack_turn(message: bytes) -> tuple[Sequence[int], bytes]:
    if message.startswith(_NO_BRANCHES):
        return (), message[_WORD:]
    end = _WORD * (1 + array("I", message[:_WORD])[0])
    return array("I", message[_WORD:end]), message[end:]
