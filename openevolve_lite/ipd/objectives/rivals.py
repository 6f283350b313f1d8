"""The opponents in self-play: a run's initial programs and its earlier champions."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.luck import draw_luck, pair_seeds
from openevolve_lite.ipd.engine.match import Lockstep
from openevolve_lite.ipd.game import COOPERATE, MIRRORED, Rules
from openevolve_lite.ipd.players.player import ENDED, Candidate, Moves, Play, Side
from openevolve_lite.ipd.players.sources import Entry, as_candidate, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

_MIRROR = np.array([*MIRRORED, ENDED], np.uint8)


class Rival:
    """A candidate that cannot fail: from its first fault on, it cooperates.

    A champion may break on moves that it never met before. That must neither stop the run nor count
    against the program that made those moves.
    """

    stochastic = True
    repeatable = False

    def __init__(self, entry: Entry, setup: Setup, seat: int) -> None:
        self.name, self._entry, self._setup, self._seat = entry.name, entry, setup, seat
        self.failure: str | None = None
        self._stack = ExitStack()

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        """One match by itself."""
        with suppress(CandidateError):
            player = as_player(self._entry, self._setup.sandbox, self._setup.evaluator.timeout)
            yield from player.play(rules, seed, seat)
        while True:
            yield COOPERATE

    def enter(self, rules: Rules, matches: int, seed: int) -> "Rival":
        self._terms = (rules, matches, seed)
        return self

    def __enter__(self) -> Side:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(CandidateError):
            self._stack.close()

    def first_moves(self) -> Moves:
        return self._attempt(self._start)

    def next_moves(self, outcomes: Moves) -> Moves:
        return self._attempt(lambda: self._side.next_moves(outcomes))

    def _start(self) -> Moves:
        player = as_candidate(self._entry, self._setup.sandbox, self._setup.evaluator.timeout)
        if isinstance(player, Lockstep):
            player = Lockstep(player.player, self._seat)
        self._side = self._stack.enter_context(player.enter(*self._terms))
        return self._side.first_moves()

    def _attempt(self, moves: Callable[[], Moves]) -> Moves:
        if not self.failure:
            try:
                return moves()
            except CandidateError as error:
                self.failure = error.kind
        return np.zeros(self._terms[1], np.uint8)


def play_rivals(
    candidate: Candidate, rivals: Sequence[Candidate], rules: Rules, seed: int, games: int
) -> Moves:
    """Like `play_field`, but with both sides in lockstep: one process a rival, not one a game."""
    seeds = pair_seeds(seed, len(rivals))
    lucks = [luck for each in seeds for luck in draw_luck(rules, each, (False, False), games)]
    lengths = np.array([luck.turns for luck in lucks])
    outcomes = np.zeros((lengths.max(), len(lucks)), np.uint8)
    for match, luck in enumerate(lucks):
        outcomes[: luck.turns, match] = np.frombuffer(luck.flips, np.uint8)
    with ExitStack() as stack:
        ours = stack.enter_context(candidate.enter(rules, len(lucks), derive_seed("ours", seed)))
        theirs = [
            stack.enter_context(rival.enter(rules, games, derive_seed("rival", each)))
            for rival, each in zip(rivals, seeds, strict=True)
        ]
        own, other = ours.first_moves(), [side.first_moves() for side in theirs]
        for turn, row in enumerate(outcomes, 1):
            row ^= own + own + np.concatenate(other)
            if turn < len(outcomes):
                told = np.where(turn < lengths, row, np.uint8(ENDED))
                own = ours.next_moves(told)
                seen = _MIRROR[told].reshape(len(rivals), games)
                other = [side.next_moves(each) for side, each in zip(theirs, seen, strict=True)]
    outcomes[np.arange(len(outcomes))[:, None] >= lengths] = ENDED
    return np.ascontiguousarray(outcomes.T).reshape(len(rivals), games, -1)
