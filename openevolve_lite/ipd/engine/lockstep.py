"""Plays many matches at once, turn by turn, so that a sandbox costs one message a turn."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np

from openevolve_lite.ipd.engine.matches import STEERED, Ints, Matches, Opponents
from openevolve_lite.ipd.engine.replies import start
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.players.player import (
    ENDED,
    Confined,
    Moves,
    NoLockstep,
    Play,
    Player,
    Side,
    is_confined,
)

_OTHER_VIEW = np.array([*MIRRORED, ENDED], np.uint8)


def play_in_lockstep(player: Player, matches: Matches) -> Moves:
    """The outcomes by match and turn. Raises NoLockstep if it is not safe, or would not pay."""
    luck, rules, turns = matches.luck, matches.rules, int(matches.luck.turns.max())
    ours = Opponents.equal([player]), np.zeros_like(matches.places)
    theirs = matches.opponents, matches.places
    if len(matches) < 2 or not (_guest(*ours, rules) or _guest(*theirs, rules)):
        raise NoLockstep
    with ExitStack() as stack:
        one = _side(*ours, rules, turns, luck.seeds[:, 0], luck.sides, stack)
        two = _side(*theirs, rules, turns, luck.seeds[:, 1], 1 - luck.sides, stack)
        return _play_sides(one, two, luck.flips[:, :turns].T.copy(), luck.turns).T


def _guest(players: Opponents, places: Ints, rules: Rules) -> Confined | None:
    """The one program that has all of these places, if it has to play in the sandbox."""
    first = players.players[int(places[0])]
    is_alone = (places == places[0]).all() and not players.kernels(rules).blueprints[places[0]]
    return first if is_alone and is_confined(first) else None


def _side(
    players: Opponents,
    places: Ints,
    rules: Rules,
    turns: int,
    seeds: Ints,
    sides: Ints,
    stack: ExitStack,
) -> Side:
    if guest := _guest(players, places, rules):
        return stack.enter_context(guest.side(rules, seeds.tolist()))
    kernels = players.kernels(rules)
    if (blueprints := kernels.blueprints[places]).all():
        from openevolve_lite.ipd.engine.loops import KernelSide

        return KernelSide(blueprints, kernels.words(turns)[places], rules, turns, seeds, sides)
    chosen = [players.players[at] for at in places.tolist()]
    # Copies of an object in this process might share state, and so affect each other.
    if not all(each.repeatable or is_confined(each) for each in chosen):
        raise NoLockstep
    starts = zip(chosen, seeds.tolist(), sides.tolist(), strict=True)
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
