"""Plays many matches at once, turn by turn, so that a sandbox costs one message a turn."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.engine.matches import STEERED, Ints, Matches
from openevolve_lite.ipd.engine.replies import start
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.players.player import (
    ENDED,
    Confined,
    Moves,
    NoLockstep,
    Play,
    Player,
    Side,
    kernel_of,
)

_OTHER_VIEW = np.array([*MIRRORED, ENDED], np.uint8)


def play_in_lockstep(player: Player, matches: Matches) -> Moves:
    """The outcomes by match and turn. Raises NoLockstep if it is not safe, or would not pay."""
    luck, opponents = (
        matches.luck,
        [matches.opponents.players[at] for at in matches.places.tolist()],
    )
    ours, theirs = _is_one_guest([player], matches), _is_one_guest(opponents, matches)
    if len(matches) < 2 or not (ours or theirs):
        raise NoLockstep
    with ExitStack() as stack:

        def side(players: Sequence[Player], is_guest: bool, seeds: Ints, sides: Ints) -> Side:
            if is_guest and isinstance(guest := players[0], Confined):
                return stack.enter_context(guest.side(matches.rules, seeds.tolist()))
            return _side(players, matches, seeds, sides, stack)

        one = side([player] * len(matches), ours, luck.seeds[:, 0], luck.sides)
        two = side(opponents, theirs, luck.seeds[:, 1], 1 - luck.sides)
        return _play_sides(one, two, luck.flips[:, : luck.turns.max()].T.copy(), luck.turns).T


def _is_one_guest(players: Sequence[Player], matches: Matches) -> bool:
    """Whether all are one and the same program, which has to play in the sandbox."""
    first = players[0]
    is_alone = all(each is first for each in players)
    return is_alone and not kernel_of(first, matches.rules) and isinstance(first, Confined)


def _side(
    players: Sequence[Player], matches: Matches, seeds: Ints, sides: Ints, stack: ExitStack
) -> Side:
    rules = matches.rules
    kernels = [kernel for each in players if (kernel := kernel_of(each, rules))]
    if len(kernels) == len(players):
        from openevolve_lite.ipd.engine.loops import KernelSide

        return KernelSide(kernels, rules, int(matches.luck.turns.max()), seeds, sides)
    # Copies of an object in this process might share state, and so affect each other.
    if not all(each.repeatable or isinstance(each, Confined) for each in players):
        raise NoLockstep
    starts = zip(players, seeds.tolist(), sides.tolist(), strict=True)
    plays = (start(player, rules, seed, side) for player, seed, side in starts)
    return _Plays([stack.enter_context(closing(play)) for play in plays])


def _play_sides(one: Side, two: Side, outcomes: Moves, turns: Ints) -> Moves:
    """`outcomes`, by turn and match, holds the flips at first, and in the end what `one` saw."""
    shortest, heeded = int(turns.min()), outcomes < STEERED
    is_steered = not heeded.all()
    outcomes &= 3
    moves, replies = one.first_moves(), two.first_moves()
    for played, row in enumerate(outcomes, 1):
        if is_steered:
            moves = moves & heeded[played - 1]
        row ^= moves + moves + replies
        if played < len(outcomes):
            told = row if played < shortest else np.where(played < turns, row, np.uint8(ENDED))
            moves, replies = one.next_moves(told), two.next_moves(_OTHER_VIEW.take(told))
    outcomes[np.arange(len(outcomes))[:, None] >= turns] = ENDED
    return outcomes


@dataclass(frozen=True)
class _Plays:
    plays: list[Play]

    def first_moves(self) -> Moves:
        return np.array([next(play) for play in self.plays], np.uint8)

    def next_moves(self, outcomes: Moves) -> Moves:
        told = zip(self.plays, outcomes.tolist(), strict=True)
        return np.array([0 if each == ENDED else play.send(each) for play, each in told], np.uint8)
