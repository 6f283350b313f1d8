"""What host and guest say to each other.

The host opens with JSON: `code`, `rules`, `seed`, `shared` and `pasts` (the outcomes so far of each
instance, as digits). Each later message is one turn: the number of new instances, the instance that
each one branches from, then an outcome for every instance. The guest answers each message with a
move for every instance.
"""

from array import array
from collections.abc import Sequence

# Failures that ask the host to start the guest again in another way.
NEEDS_LIBRARY = "needs_library"
NEEDS_OWN_INSTANCES = "needs_own_instances"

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
