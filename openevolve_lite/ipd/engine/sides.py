"""The loop that plays many matches at once, turn by turn."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.player import (
    ENDED,
    Confined,
    Moves,
    NoLockstep,
    Play,
    Player,
    Side,
)

_OTHER_VIEW = np.array([*MIRRORED, ENDED], np.uint8)


def play_sides(one: Side, two: Side, flips: Moves, lengths: Sequence[int]) -> Moves:
    """The outcomes as `one` saw them, and ENDED past a match's end. Both are by turn and match."""
    outcomes, ends = flips.copy(), np.array(lengths)
    shortest = int(ends.min())
    moves, replies = one.first_moves(), two.first_moves()
    for played, row in enumerate(outcomes, 1):
        row ^= moves + moves + replies
        if played < len(outcomes):
            told = row if played < shortest else np.where(played < ends, row, np.uint8(ENDED))
            moves, replies = one.next_moves(told), two.next_moves(_OTHER_VIEW.take(told))
    outcomes[np.arange(len(outcomes))[:, None] >= ends] = ENDED
    return outcomes


def stacked(matches: Sequence[bytes], padding: int) -> Moves:
    """Some bytes for each match, as an array by match and turn."""
    turns = max(map(len, matches))
    padded = b"".join([each.ljust(turns, bytes([padding])) for each in matches])
    return np.frombuffer(padded, np.uint8).reshape(-1, turns)


@contextmanager
def side_of(
    player: Player, rules: Rules, seeds: Sequence[int], seats: Sequence[int]
) -> Iterator[Side]:
    """The player in a match for each seed. Raises NoLockstep, now or later, if it cannot be."""
    with ExitStack() as stack:
        if isinstance(player, Confined):
            yield stack.enter_context(player.side(rules, seeds))
        elif player.repeatable:
            plays = (player.play(rules, *each) for each in zip(seeds, seats, strict=True))
            yield _Plays([stack.enter_context(closing(play)) for play in plays])
        else:
            raise NoLockstep


@dataclass(frozen=True)
class _Plays:
    plays: list[Play]

    def first_moves(self) -> Moves:
        return np.array([next(play) for play in self.plays], np.uint8)

    def next_moves(self, outcomes: Moves) -> Moves:
        told = zip(self.plays, outcomes.tolist(), strict=True)
        return np.array([0 if each == ENDED else play.send(each) for play, each in told], np.uint8)
