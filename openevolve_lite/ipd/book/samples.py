"""The field as a book is planned against it. A sample is an opponent with its luck fixed."""

import functools
from collections.abc import Collection

import numpy as np

from openevolve_lite.ipd.book.following import behind, player_of
from openevolve_lite.ipd.book.lines import Line, Lines
from openevolve_lite.ipd.book.scripts import worth_of
from openevolve_lite.ipd.engine import Matches, play
from openevolve_lite.ipd.engine.branching import Branching
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.player import Moves, kernel_of
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

# An opponent that uses chance counts over this many seeds, so that its luck is not learned.
SEEDS = 16
# No more turns than these are planned.
_HORIZON = 1000
# Players who are not told the length get a book for matches that end with this chance on any turn.
_USUAL_END = 1 / 200
# How many turns of a usual kernel take as long as one turn of a winner's rules, of a player that
# has no kernel, and of the messages to and from a sandbox.
_RULES_COST, _OBJECT_COST, _SANDBOX_COST = 8, 300, 3000


def turn_weights(rules: Rules) -> Floats:
    """What each planned turn counts in the payoff per turn, by what the players are told."""
    if rules.announced_length < np.inf:
        return np.full(min(rules.longest, _HORIZON), 1 / rules.longest)
    end = rules.prob_end or _USUAL_END
    lengths = np.arange(1, 10 / end)
    shares = end * (1 - end) ** (lengths - 1) / lengths
    return shares[::-1].cumsum()[::-1][: min(_HORIZON, int(2 / end))]


class Samples:
    """Their matches have no noise, since a line holds only for as long as nothing slips."""

    def __init__(self, core: Entry, setup: Setup, seed: int) -> None:
        rules, field = setup.game.rules, field_of(setup).part(held_out=False)
        weights = turn_weights(rules)
        self.turns, self.core = len(weights), player_of(core, setup)
        # If the planning ends before the match does, its last turns are reckless, and are dropped.
        self.kept_turns = (
            self.turns if self.turns == rules.announced_length else self.turns * 3 // 4
        )
        # By turn and outcome.
        self.points = np.outer(weights, rules.payoffs.by_outcome)
        self.span = float(np.ptp(self.points.sum(0))) or 1
        planned = Rules(turns=self.turns, payoffs=rules.payoffs, hide_length=True)
        told = planned if rules.announced_length == np.inf else rules
        self.matches = Matches.of(field, planned, derive_seed(seed, "samples"), SEEDS).under(told)
        self.branching = Branching(self.matches)
        has_kernel = self.matches.opponents.kernels(told).blueprints[self.matches.places] != 0
        # By sample, the work of one turn.
        self.costs = np.where(has_kernel, 1, _OBJECT_COST)

        is_certain = self._are_certain(np.random.default_rng(seed))
        numbers = np.arange(len(self.matches)).reshape(-1, SEEDS)
        # One sample of each deterministic opponent, and all of each other one.
        self.certain, self.lucky = numbers[is_certain, 0], numbers[~is_certain].ravel()
        shares = np.array(field.weights) / sum(field.weights) / np.where(is_certain, 1, SEEDS)
        self.weights: Floats = shares.repeat(SEEDS)

    def _are_certain(self, rng: np.random.Generator) -> Moves:
        """By opponent, whether it answers a few unlike scripts in the same way under four seeds.

        A wrong guess makes a weaker book, but no wrong score.
        """
        scripts = rng.random((4, self.turns)) < np.array([[0], [0.05], [0.2], [0.5]])
        chosen = np.arange(len(self.matches)).reshape(-1, SEEDS)[:, :4]
        played = self.branching.play(chosen.ravel(), b"", scripts.astype(np.uint8))
        by_seed = played.reshape(len(scripts), *chosen.shape, -1)
        return np.asarray((by_seed == by_seed[:, :, :1]).all((0, 2, 3)))

    def name(self, sample: int) -> str:
        return self.matches.opponent(sample).name

    def lines(self, chosen: Ints, outcomes: Moves) -> Lines:
        worths = worth_of(outcomes[None], self.points)[0] * self.weights[chosen]
        played = map(Line, map(bytes, outcomes), worths.tolist())
        return dict(zip(chosen.tolist(), played, strict=True))

    def first_lines(self) -> Lines:
        """The core's own, against the deterministic opponents.

        A core that uses chance has no one line, so its book begins as one that cooperates.
        """
        played = play(self.core, self.matches.take(self.certain))
        kindly = self.branching.play(self.certain, b"", np.zeros((1, self.turns), np.uint8))[0]
        return self.lines(self.certain, kindly if played.stochastic else played.outcomes)

    def with_book(self, book: Collection[bytes], chosen: Ints) -> tuple[Lines, int]:
        """The matches of the core behind these lines, and the work that they took."""
        if not len(chosen):
            return {}, 0
        matches = self.matches.take(chosen)
        outcomes = play(self.core, behind(book, matches)).outcomes
        costs = 2 * self.costs[chosen] + _RULES_COST
        if not kernel_of(self.core, matches.rules):
            costs = np.append(costs + _OBJECT_COST, _SANDBOX_COST)
        return self.lines(chosen, outcomes), self.turns * int(costs.sum())


# A worker draws them once for all of its tasks.
samples_of = functools.lru_cache(maxsize=1)(Samples)
