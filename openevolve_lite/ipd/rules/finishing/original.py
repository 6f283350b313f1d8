"""The winner as the search left it, against which each changed form is checked."""

import functools
import math
import time
from collections.abc import Sequence

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.objectives.schedule import Schedule
from openevolve_lite.ipd.objectives.scoring import Scorecard
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup


class Original:
    def __init__(self, code: str, kind: str, seeds: Sequence[int], setup: Setup) -> None:
        """Raises CandidateError if the program fails on one of these seeds."""
        self.code, self._kind, self._setup = code, kind, setup
        self._seeds = list(seeds) or [0]
        self._cards: list[tuple[Schedule, Scorecard]] = []
        # What one evaluation takes: the least, because the first also pays for start-up.
        self.seconds = math.inf
        for schedule in map(objective_of(setup).schedule, self._seeds):
            began = time.monotonic()
            self._cards.append((schedule, self._play(code, schedule)))
            self.seconds = min(self.seconds, time.monotonic() - began)
        self._passed = {code}

    @property
    def stochastic(self) -> bool:
        """Whether it was seen to draw a random number. Matches with rivals do not tell."""
        return not self._setup.rivals and any(card.stochastic for _, card in self._cards)

    def plays_like(self, code: str) -> bool:
        """Whether this code makes the same moves, and runs wherever else the original runs."""
        if (
            code not in self._passed
            and self._makes_same_moves(code)
            and all(self._runs(code, schedule) for schedule in self._other_schedules)
        ):
            self._passed.add(code)
        return code in self._passed

    def _makes_same_moves(self, code: str) -> bool:
        try:
            return all(_alike(self._play(code, schedule), card) for schedule, card in self._cards)
        except CandidateError:
            return False

    @functools.cached_property
    def _other_schedules(self) -> list[Schedule]:
        """Noise and an unknown length reach code that the search did not, such as a test for 0."""
        setup, played = self._setup, [each.rules for each in self._cards[0][0].lineups]
        games = (
            setup.game.model_copy(update=dict(rules))
            for rules in setup.game.conditions.values()
            if rules not in played
        )
        objectives = (objective_of(setup.model_copy(update={"game": game})) for game in games)
        schedules = (objective.schedule(self._seeds[0]) for objective in objectives)
        return [schedule for schedule in schedules if self._runs(self.code, schedule)]

    def _runs(self, code: str, schedule: Schedule) -> bool:
        try:
            self._play(code, schedule)
        except CandidateError:
            return False
        return True

    def _play(self, code: str, schedule: Schedule) -> Scorecard:
        entry, setup = Entry("winner", self._kind, code.encode()), self._setup
        return scoring.play(as_player(entry, setup.sandbox, setup.evaluator.timeout), schedule)


def _alike(one: Scorecard, other: Scorecard) -> bool:
    pairs = zip(one.outcomes, other.outcomes, strict=True)
    same_own = one.own is None or other.own is None or np.array_equal(one.own, other.own)
    return same_own and all(np.array_equal(*pair) for pair in pairs)
