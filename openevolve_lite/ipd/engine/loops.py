"""The compiled loops: they draw the luck of matches, and play kernels."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine.addresses import SEAT_BYTES, WORD, ints_at, seat_at
from openevolve_lite.ipd.engine.chance import TWISTER_WORDS, random, random_seed
from openevolve_lite.ipd.engine.compiling import compiled
from openevolve_lite.ipd.engine.kernel import Kernel, ask, mirrored, sit, tell
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import ENDED, Moves, Play

IntRow = Annotated[NDArray[np.int64], 1]
IntGrid = Annotated[NDArray[np.int64], 2]
FloatRow = Annotated[NDArray[np.float64], 1]
ByteRow = Annotated[NDArray[np.uint8], 1]
ByteGrid = Annotated[NDArray[np.uint8], 2]

GENERATOR_WORDS = SEAT_BYTES // WORD + TWISTER_WORDS


@compiled
def draw_luck(
    pair_seeds: IntRow,
    seeded: ByteGrid,
    longest: int,
    prob_end: float,
    noise: float,
    room: IntRow,
    seeds: IntGrid,
    turns: IntRow,
    flips: ByteGrid,
) -> None:
    """Fill the last three arrays, by pair and repetition, in the order of axelrod's draws.

    `seeded` says of each pair which players take a seed. Flips that do not fit are left out.
    """
    dice = seat_at(room.ctypes.data)
    dice.twister = ints_at(room.ctypes.data + SEAT_BYTES)
    repetitions = len(turns) // len(pair_seeds)
    for match in range(len(turns)):
        pair = match // repetitions
        if match % repetitions == 0:
            dice.seed, dice.draws = pair_seeds[pair], 0
        turns[match] = longest
        if prob_end:
            length = math.log(1 - random(dice)) / math.log(1 - prob_end)
            turns[match] = max(1, math.ceil(min(length, longest)))
        for side in range(2):
            seeds[match, side] = random_seed(dice) if seeded[pair, side] else 0
        for turn in range(turns[match] if noise else 0):
            flip = 3 if noise == 1 else 2 * (random(dice) < noise) + (random(dice) < noise)
            if turn < flips.shape[1]:
                flips[match, turn] = flip


@compiled
def play_kernels(
    blueprint: int,
    opponents: IntRow,
    terms: FloatRow,
    seeds: IntGrid,
    sides: IntRow,
    turns: IntRow,
    flips: ByteGrid,
    our_room: IntRow,
    their_room: IntRow,
    outcomes: ByteGrid,
    counts: IntGrid,
) -> bool:
    """Play a kernel against each opponent's blueprint, and say whether it drew a random number.

    It fills the last two arrays, and passes over a match whose blueprint is 0.
    """
    draws = 0
    for match in range(len(opponents)):
        if not opponents[match]:
            continue
        length, side = turns[match], sides[match]
        one = sit(our_room.ctypes.data, blueprint, terms, length, seeds[match, 0], side)
        two = sit(
            their_room.ctypes.data, opponents[match], terms, length, seeds[match, 1], 1 - side
        )
        both = 0
        for turn in range(length):
            # Its low bits are the noise. The next is STEERED, which overrides our move.
            flip = flips[match, turn]
            outcome = (2 * (ask(one) & ~(flip >> 2)) + ask(two)) ^ flip & 3
            tell(one, outcome)
            tell(two, mirrored(outcome))
            outcomes[match, turn] = outcome
            both += outcome == 3
        counts[match, 0] = length - one.our_defections - one.their_defections + both
        counts[match, 1] = one.their_defections - both
        counts[match, 2] = one.our_defections - both
        counts[match, 3] = both
        for number in range(ints_at(blueprint)[0]):
            draws += seat_at(our_room.ctypes.data + SEAT_BYTES * number).draws
    return draws > 0


@compiled
def _start(
    rooms: IntRow, blueprints: IntRow, terms: FloatRow, turns: int, seeds: IntRow, sides: IntRow
) -> None:
    for at in range(len(rooms)):
        sit(rooms[at], blueprints[at], terms, turns, seeds[at], sides[at])


@compiled
def _advance(room: int, outcome: int) -> int:
    """Tell a seat the last turn's outcome, unless that is negative, and give its next move."""
    seat = seat_at(room)
    if outcome >= 0:
        tell(seat, outcome)
    return ask(seat)


@compiled
def _advance_all(rooms: IntRow, outcomes: ByteRow, moves: ByteRow) -> None:
    """With no outcomes, these are the first moves."""
    for at in range(len(rooms)):
        if not len(outcomes):
            moves[at] = _advance(rooms[at], -1)
        elif outcomes[at] != ENDED:
            moves[at] = _advance(rooms[at], int(outcomes[at]))


class KernelSide:
    """Kernels in many matches at once, a turn at a time, for a player that is not compiled."""

    def __init__(
        self,
        blueprints: IntRow,
        words: IntRow,
        rules: Rules,
        turns: int,
        seeds: IntRow,
        sides: IntRow,
    ) -> None:
        """By match: its kernel's blueprint, and the room that this needs for so many turns."""
        self._room = np.empty(words.sum(), np.int64)
        self.rooms = self._room.ctypes.data + WORD * (words.cumsum() - words)
        _start(
            self.rooms, blueprints, np.array(rules.terms, float), turns, seeds.copy(), sides.copy()
        )

    def first_moves(self) -> Moves:
        return self.next_moves(np.zeros(0, np.uint8))

    def next_moves(self, outcomes: Moves) -> Moves:
        moves = np.zeros(len(self.rooms), np.uint8)
        _advance_all(self.rooms, outcomes, moves)
        return moves


def play_kernel(kernel: Kernel, rules: Rules, seed: int, side: int) -> Play:
    """A kernel in one match, move by move, as any other player is."""
    blueprints, words, seeds, sides = np.array(
        [[kernel.blueprint], [kernel.words(rules.longest)], [seed], [side]]
    )
    seated = KernelSide(blueprints, words, rules, rules.longest, seeds, sides)
    room, outcome = int(seated.rooms[0]), -1
    for _ in range(rules.longest + 1):
        outcome = yield _advance(room, outcome)
