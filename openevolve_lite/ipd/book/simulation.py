"""The field as the book is planned against it: every opponent as one sample or several."""

import functools
from collections.abc import Collection
from dataclasses import dataclass

from openevolve_lite.ipd.book.branches import Matches
from openevolve_lite.ipd.book.cores import Core
from openevolve_lite.ipd.book.printer import booked_entry
from openevolve_lite.ipd.book.samples import SAMPLES, Sample, payoff, samples_of
from openevolve_lite.ipd.engine.referee import play_field
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.settings import Setup


@dataclass(frozen=True)
class Simulation:
    """A core and the opponents that a book for it is planned against. It can travel to a worker."""

    core: Core
    setup: Setup
    seed: int
    # The names of the opponents that play alike under every seed, and so need one sample.
    deterministic: frozenset[str]

    def __reduce__(self) -> tuple[object, ...]:
        """Without the samples, which each process draws once for itself."""
        return Simulation, (self.core, self.setup, self.seed, self.deterministic)

    @functools.cached_property
    def rules(self) -> Rules:
        return self.setup.game.rules

    @functools.cached_property
    def span(self) -> float:
        """From the worst payoff to the best."""
        points = self.rules.payoffs.by_outcome
        return max(points) - min(points) or 1

    @functools.cached_property
    def samples(self) -> list[Sample]:
        return _weighted_samples(self)[0]

    @functools.cached_property
    def weights(self) -> list[float]:
        """Each sample's share of the score."""
        return _weighted_samples(self)[1]

    def worth(self, matches: Matches) -> float:
        """What these matches add to the score."""
        return sum(self.weights[at] * payoff(match, self.rules) for at, match in matches.items())

    def play_book(self, lines: Collection[bytes], against: Collection[int]) -> Matches:
        """The matches of the real player with these lines. Its core runs in the sandbox."""
        if not against:
            return {}
        entry = booked_entry(self.core, dict.fromkeys(lines, ""), self.rules)
        player = as_player(entry, self.setup.sandbox, self.setup.evaluator.timeout * SAMPLES)
        samples = [self.samples[at] for at in against]
        opponents, seeds = [each.opponent for each in samples], [each.seed for each in samples]
        played = play_field(player, opponents, self.rules, seeds, 1).outcomes
        ended = bytes([ENDED])
        return {at: row.tobytes().rstrip(ended) for at, row in zip(against, played, strict=True)}


@functools.lru_cache(maxsize=4)
def _weighted_samples(simulation: Simulation) -> tuple[list[Sample], list[float]]:
    field = field_of(simulation.setup).part(held_out=False)
    samples, weights = [], []
    for opponent, weight in zip(field.players, field.weights, strict=True):
        its = samples_of(opponent, simulation.rules, simulation.seed)
        its = its[:1] if opponent.name in simulation.deterministic else its
        samples += its
        weights += [weight / sum(field.weights) / len(its)] * len(its)
    return samples, weights
