"""Matches between programs: against a copy, or against a run's initial programs and champions."""

import dataclasses
from collections.abc import Sequence
from itertools import takewhile

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine.luck import draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.engine.series import play_matches
from openevolve_lite.ipd.engine.sides import stacked
from openevolve_lite.ipd.game import COOPERATE, Rules
from openevolve_lite.ipd.players.player import ENDED, Moves, Play, Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed


class Rival:
    """A player that cannot fail: from a fault to the end of that match, it cooperates.

    A champion may break on moves that it never met before. That must neither stop the run nor count
    against the program that made those moves.
    """

    stochastic = True
    repeatable = False

    def __init__(self, entry: Entry, setup: Setup) -> None:
        self.name = entry.name
        # The kind of its latest fault.
        self.failure: str | None = None
        self.program: Player | None = None
        try:
            self.program = as_player(entry, setup.sandbox, setup.evaluator.timeout)
        except CandidateError as error:
            self.failure = error.kind

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        try:
            # Another match would only wait for it again.
            if self.program and self.failure != "timeout":
                yield from self.program.play(rules, seed, seat)
        except CandidateError as error:
            self.failure = error.kind
        while True:
            yield COOPERATE


def play_rivals(
    candidate: Player,
    rivals: Sequence[Player],
    rules: Rules,
    pair_seeds: Sequence[int],
    repetitions: int,
    plain: bool = False,
) -> Moves:
    """The candidate's outcomes by rival, match and turn. `plain` plays them one by one."""
    matches = []
    for rival, pair_seed in zip(rivals, pair_seeds, strict=True):
        lucks = [
            dataclasses.replace(
                luck, seeds=(derive_seed(pair_seed, at, 0), derive_seed(pair_seed, at, 1))
            )
            for at, luck in enumerate(draw_luck(rules, pair_seed, (False, False), repetitions))
        ]
        # The programs themselves can play in lockstep, which a Rival cannot.
        first, second = (getattr(each, "program", None) or each for each in (candidate, rival))
        records = () if plain else play_matches(first, second, rules, lucks)
        clean = [each.outcomes for each in takewhile(lambda each: not any(each.faults), records)]
        # From the first fault on, the Rival plays, and only the candidate's faults are raised.
        matches += clean
        matches += [play_match(candidate, rival, rules, luck) for luck in lucks[len(clean) :]]
    return stacked(matches, ENDED).reshape(len(rivals), repetitions, -1)
