"""A player that makes given moves, whatever its opponent does."""

from collections.abc import Sequence

from openevolve_lite.ipd.engine.kernel import Pointer, Seat, kernel
from openevolve_lite.ipd.players.compiled import CompiledPlayer


@kernel
def _follow_script(me: Seat, table: Pointer[int]) -> int:
    """The table has the number of moves, and then the moves. The last one is kept up."""
    return table[min(me.turn + 1, table[0])]


def scripted(moves: Sequence[int], name: str = "Script") -> CompiledPlayer:
    return CompiledPlayer(name, _follow_script([len(moves), *moves]))
