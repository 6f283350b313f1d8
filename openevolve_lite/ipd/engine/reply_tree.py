"""What opponents have answered so far, shared by all candidates that a process meets."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.players.player import Moves

UNKNOWN = 0

# Nine bytes a node, so 54 MB, of which only the part in use is resident.
CAPACITY = 6_000_000


class ReplyTree:
    """A node holds an opponent's next move. Its two edges are the candidate's moves."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self._capacity = capacity
        self._clear()

    def _clear(self) -> None:
        self.edges: NDArray[np.int32] = np.zeros(2 * self._capacity, np.int32)
        self.replies: Moves = np.zeros(self._capacity, np.uint8)
        self.roots: dict[Hashable, int] = {}
        self._size = 1

    def make_room(self, nodes: int) -> None:
        """Forget everything rather than grow. The lines that matter are soon played again."""
        if self._size + nodes > self._capacity:
            self._clear()

    def add(self, root: Hashable, parent: int, moves: Moves, replies: Moves) -> None:
        """Hang a line under `parent`, or as a root. `moves[i]` leads to `replies[i]`."""
        first, end = self._size, self._size + len(replies)
        if end > self._capacity:
            return
        self._size = end
        nodes = np.arange(first, end, dtype=np.int32)
        self.replies[first:end] = replies
        self.edges[2 * nodes[:-1] + moves[1:]] = nodes[1:]
        if parent == UNKNOWN:
            self.roots[root] = first
        else:
            self.edges[2 * parent + int(moves[0])] = first
