"""Starts a player's match without a process where it can: by its kernel, or from memory.

A strategy in the sandbox costs a process for each match, a thousand times a kernel's. So the moves
of one that uses no chance are remembered. This is the engine's only cache.
"""

from array import array
from collections.abc import Hashable
from contextlib import closing

from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Confined, Play, Player, is_confined, kernel_of

# A node takes 17 bytes. A full tree is dropped, since the lines that matter soon come back.
_MAX_NODES = 3_000_000
_UNKNOWN = 0


class _Tree:
    """A node holds a player's next move. Its four edges are the outcomes of that turn."""

    def __init__(self) -> None:
        self.roots: dict[Hashable, int] = {}
        self.moves, self.edges = bytearray(1), array("i", [_UNKNOWN] * 4)

    def add(self, root: Hashable, moves: bytes, outcomes: bytes) -> None:
        """`outcomes[i]` followed `moves[i]`."""
        node = self.roots[root] = self.roots.get(root) or self._new(moves[0])
        for outcome, move in zip(outcomes, moves[1:], strict=False):
            edge = 4 * node + outcome
            node = self.edges[edge] = self.edges[edge] or self._new(move)

    def _new(self, move: int) -> int:
        self.moves.append(move)
        self.edges.extend([_UNKNOWN] * 4)
        return len(self.moves) - 1


_tree = _Tree()


def start(player: Player, rules: Rules, seed: int, side: int) -> Play:
    """The same moves as `player.play` makes."""
    if kernel := kernel_of(player, rules):
        from openevolve_lite.ipd.engine.loops import play_kernel

        return play_kernel(kernel, rules, seed, side)
    if is_confined(player):
        return _remembering(player, rules, seed, side)
    return player.play(rules, seed, side)


def _remembering(player: Confined, rules: Rules, seed: int, side: int) -> Play:
    global _tree
    if len(_tree.moves) > _MAX_NODES:
        _tree = _Tree()
    tree, root, outcomes = _tree, (player, rules.terms, side), bytearray()
    node = tree.roots.get(root, _UNKNOWN)
    while node:
        outcomes.append((yield tree.moves[node]))
        node = tree.edges[4 * node + outcomes[-1]]
    with closing(player.play(rules, seed, side)) as play:
        moves = bytearray([next(play), *map(play.send, outcomes)])
        try:
            while True:
                outcomes.append((yield moves[-1]))
                moves.append(play.send(outcomes[-1]))
        except GeneratorExit:
            if not player.drew_chance:
                tree.add(root, bytes(moves), bytes(outcomes))
            raise
