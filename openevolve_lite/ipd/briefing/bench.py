"""The parent's matches against the field, and what other moves in them would have been worth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.book.samples import Sample
from openevolve_lite.ipd.briefing.steering import Steered
from openevolve_lite.ipd.engine import Luck, Matches
from openevolve_lite.ipd.engine.fixture import fixture_of
from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Scores
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.players.player import ENDED, Confined, Player
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.seeding import derive_rng, derive_seed

# The turns of all matches on the bench. The advice plays about ten times as many.
MOST_TURNS = 64_000
# How many times as long a turn takes against an opponent that runs in the sandbox.
_CONFINED_COST = 5
_QUOTED = 70


class WhatIf(NamedTuple):
    """By match: the outcomes under other moves, and what they add to the score."""

    outcomes: dict[int, bytes]
    gains: dict[int, float]

    @property
    def net(self) -> float:
        return sum(self.gains.values())


class WhatIfBench:
    """One match against each deterministic opponent, and two against each random one.

    The seeds are none that the search selects on, so fitting these matches' luck gains nothing.
    A match is known by its place in `samples`.
    """

    def __init__(
        self, parent: Player, objective: Objective, seed: int, with_names: bool = False
    ) -> None:
        self._parent, self._objective, self.with_names = parent, objective, with_names
        schedule = objective.matches(seed)
        lineup = next(iter(schedule.values()))
        self.rules = lineup.rules
        field = _affordable(lineup.opponents, self.rules, seed)
        self.opponents, self.is_sample = len(field), len(field) < len(lineup.opponents)
        self.random = [each.stochastic or self.rules.noise > 0 for each in field.players]
        # For each match, its opponent's place in the field.
        self.opponent_of = [at for at, twice in enumerate(self.random) for _ in range(1 + twice)]
        players = tuple(field.players[at] for at in self.opponent_of)
        seeds = pair_seeds(derive_seed("bench", seed) % 2**32, len(players))
        pairings = zip(
            fixture_of(players, self.rules, tuple(seeds), 1).pairings, seeds, strict=True
        )
        self.samples = [Sample(each.opponent, self.rules, at, each.luck) for each, at in pairings]
        weights = np.array([field.weights[at] / (1 + self.random[at]) for at in self.opponent_of])
        self.shares: Scores = weights / weights.sum() / len(schedule)
        luck = Luck.drawn(self.rules, seeds, [(False, each.stochastic) for each in players], 1)
        self._worth = objective.worth(Matches.with_luck(Opponents.equal(players), self.rules, luck))
        self._own = objective.own_payoff(parent, seed)
        self.outcomes = self._played(parent, range(len(players)))
        self._counts = np.array([_counted(each) for each in self.outcomes])
        self.scores = self._marked(self._counts)
        # The decimals worth showing of a score. Probabilities need more than payoffs.
        self._decimals = 2 if np.abs(self.scores).max() > 1 else 3
        # For each match, the most that any what-if has gained in it.
        self.gaps = np.zeros(len(players))

    def steered(self, matches: Sequence[int], turn: int, moves: bytes) -> WhatIf:
        """With these moves from this turn on, after which the parent's own code carries on."""
        played = self._played(Steered(self._parent, turn, moves), matches)
        return self.what_if(dict(zip(matches, played, strict=True)))

    def what_if(self, outcomes: dict[int, bytes]) -> WhatIf:
        counts = self._counts.copy()
        for match, played in outcomes.items():
            counts[match] = _counted(played)
        gains = (self._marked(counts) - self.scores) * self.shares
        self.gaps = np.maximum(self.gaps, gains)
        return WhatIf(outcomes, {match: float(gains[match]) for match in outcomes})

    def moves(self, match: int, outcomes: bytes) -> bytes:
        """Our moves behind these outcomes, before noise."""
        flips = self.samples[match].luck.flips
        return bytes((outcome ^ flip) >> 1 for outcome, flip in zip(outcomes, flips, strict=False))

    @property
    def plays_itself(self) -> bool:
        """Whether the score rests on a match with a copy too, which no what-if changes."""
        return self._objective.plays_itself

    @property
    def usual_length(self) -> int:
        return int(np.median([len(each) for each in self.outcomes]))

    def score_text(self, score: float) -> str:
        return f"{score:.{self._decimals}f}"

    def gain_text(self, gain: float) -> str:
        return f"{gain:+.{self._decimals + 1}f}"

    def mean(self, matches: Sequence[int]) -> float:
        return float(np.average(self.scores[list(matches)], weights=self.shares[list(matches)]))

    def deciding_lines(self, match: int) -> list[str]:
        """For each turn, the line that made our move, quoted. Only Python code can tell."""
        if not isinstance(self._parent, PythonPlayer):
            return [""] * len(self.outcomes[match])
        seed = self.samples[match].luck.seeds[0]
        numbers = self._parent.deciding_lines(self.rules, seed, self.outcomes[match])
        # Where one line makes every move, naming it says nothing.
        if self._parent.code.count("return ") < 2:
            return [""] * len(numbers)
        quotes = {number: _quoted(self._parent.code, number) for number in set(numbers)}
        return [quotes[number] for number in numbers]

    def matches_of(self, match: int) -> list[int]:
        """All matches against this match's opponent."""
        first = self.opponent_of.index(self.opponent_of[match])
        return list(range(first, first + 1 + self.is_random(match)))

    def is_random(self, match: int) -> bool:
        return self.random[self.opponent_of[match]]

    def headcount(self, matches: Sequence[int]) -> tuple[int, int]:
        """How many opponents these matches are against, and how many of them are random."""
        met = {self.opponent_of[match]: self.samples[match].opponent for match in matches}
        return len(met), sum(each.stochastic for each in met.values())

    def _played(self, player: Player, matches: Sequence[int]) -> list[bytes]:
        samples = [self.samples[match] for match in matches]
        opponents, seeds = [each.opponent for each in samples], [each.seed for each in samples]
        played = play_field(player, opponents, self.rules, seeds, 1)
        return [each.tobytes().rstrip(bytes([ENDED])) for each in played.outcomes[:, 0]]

    def _marked(self, counts: fitness.Counts) -> Scores:
        return self._worth(np.arange(len(counts)), counts, self._own)


def first_defection(outcomes: bytes) -> int:
    """The turn, from 0, on which either player first defects; the match's length if none does."""
    return len(outcomes) - len(outcomes.lstrip(b"\0"))


def _quoted(code: str, number: int | None) -> str:
    lines = ["", *(line.partition("#")[0].strip() for line in code.split("\n"))]
    if not number or not 0 < number < len(lines):
        return ""
    # `return D` says little without the line before it.
    is_vague = lines[number - 1].endswith(":") or lines.count(lines[number]) > 1
    text = " ".join(lines[number - is_vague : number + 1]).strip()
    text = text if len(text) <= _QUOTED else f"{text[: _QUOTED - 20]} ... {text[-15:]}"
    return f"line {number}: `{text}`"


def _counted(outcomes: bytes) -> list[int]:
    return [outcomes.count(outcome) for outcome in range(4)]


def _affordable(field: Opponents, rules: Rules, seed: int) -> Opponents:
    """The field, or as large a random part of it as MOST_TURNS allows."""
    turns = min(rules.turns or np.inf, 1 / (rules.prob_end or 1e-9))
    order = list(range(len(field)))
    derive_rng(seed, "bench").shuffle(order)
    costs = [
        turns
        * (1 + (player.stochastic or rules.noise > 0))
        * (_CONFINED_COST if isinstance(player, Confined) or not player.repeatable else 1)
        for player in field.at(order).players
    ]
    return field.at(sorted(order[: max(1, int((np.cumsum(costs) <= MOST_TURNS).sum()))]))
