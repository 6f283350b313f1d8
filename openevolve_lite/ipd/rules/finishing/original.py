"""The winner as the search left it, against which each changed form is checked."""

import functools
import math
import time
from collections.abc import Sequence

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.engine import Matches, Played, play
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup


class Original:
    def __init__(self, code: str, kind: str, seeds: Sequence[int], setup: Setup) -> None:
        """Raises CandidateError if the program fails on one of these seeds."""
        self.code, self._kind, self._setup = code, kind, setup
        self._objective, self._seeds = objective_of(setup), list(seeds) or [0]
        self._played: list[list[Played]] = []
        # What one evaluation takes: the least, because the first also pays for start-up.
        self.seconds = math.inf
        for seed in self._seeds:
            began = time.monotonic()
            self._played.append(self._play(code, seed))
            self.seconds = min(self.seconds, time.monotonic() - began)
        self._passed = {code}

    @property
    def stochastic(self) -> bool:
        """Whether it was seen to draw a random number."""
        return any(each.stochastic for played in self._played for each in played)

    def plays_like(self, code: str) -> bool:
        """Whether this code makes the same moves, and runs wherever else the original runs."""
        if (
            code not in self._passed
            and self._makes_same_moves(code)
            and all(self._runs(code, matches) for matches in self._other_matches)
        ):
            self._passed.add(code)
        return code in self._passed

    def _makes_same_moves(self, code: str) -> bool:
        try:
            return all(
                np.array_equal(one.outcomes, other.outcomes)
                for seed, played in zip(self._seeds, self._played, strict=True)
                for one, other in zip(self._play(code, seed), played, strict=True)
            )
        except CandidateError:
            return False

    @functools.cached_property
    def _other_matches(self) -> list[Matches]:
        """Noise and an unknown length reach code that the search did not, such as a test for 0."""
        searched = self._objective.conditions.values()
        others = (it for it in self._setup.game.conditions.values() if it not in searched)
        sets = (Matches.of(self._objective.opponents, rules, self._seeds[0]) for rules in others)
        return [matches for matches in sets if self._runs(self.code, matches)]

    def _runs(self, code: str, matches: Matches) -> bool:
        try:
            play(self._player(code), matches)
        except CandidateError:
            return False
        return True

    def _play(self, code: str, seed: int) -> list[Played]:
        player = self._player(code)
        played = [play(player, each) for each in self._objective.matches(seed).values()]
        if self._objective.plays_itself:
            played.append(moran.play_itself(player, self._setup.game.rules, seed))
        return played

    def _player(self, code: str) -> Player:
        entry, setup = Entry("winner", self._kind, code.encode()), self._setup
        return as_player(entry, setup.sandbox, setup.evaluator.timeout)
