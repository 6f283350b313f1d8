"""The matches on which one step screens its drafts. Every step draws new ones.

The score is the field's, but rules that are fitted to one field and one length break elsewhere. So
for a payoff, drafts must also hold against generated opponents, and in shorter and longer matches.
"""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.engine import Matches, Opponents
from openevolve_lite.ipd.engine.matches import Floats
from openevolve_lite.ipd.game import MAX_TURNS, Rules
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players.player import Player, kernel_of

# Matches against each opponent that has luck in it.
_REPETITIONS = 5
_FEWEST_GENERATED = 100
# Other lengths of a match, as multiples of the configured one. Each has its share of the weight,
# and the share of the opponents that it meets.
_LENGTHS = ((0.25, 0.05, 0.5), (4, 0.08, 0.2))
# A turn takes about 200 bytes in a screen.
_MOST_TURNS = 500_000


class Sample(NamedTuple):
    """Matches, with how much each counts. The weights of a step's samples add up to 1."""

    matches: Matches
    weights: Floats
    # Whether a match stands for others that might have been drawn, so that a gain may be luck.
    is_drawn: NDArray[np.bool_]


class _Entry(NamedTuple):
    player: Player
    weight: float
    is_drawn: bool


def samples_of(objective: Objective, rng: random.Random, kernels_only: bool) -> list[Sample]:
    share, conditions = objective.generated_share, objective.conditions.values()
    size = max(_FEWEST_GENERATED, 2 * objective.setup.game.unseen_opponents)
    strangers = generated.drawn(rng.getrandbits(32), size).players if share else ()
    samples = []
    for at, rules in enumerate(conditions):
        entries = [
            *_field(objective, rules, 1 - share),
            *(_Entry(player, share / len(strangers), True) for player in strangers),
        ]
        if kernels_only:
            entries = [each for each in entries if kernel_of(each.player, rules)]
        lengths = _LENGTHS if share and not at else ()
        usual = 1 - sum(weight for _, weight, _ in lengths)
        for factor, weight, part in [(1, usual, 1), *lengths] if entries else ():
            stretched = _stretched(rules, factor)
            room = _MOST_TURNS / len(conditions) / stretched.mean_length * part * factor
            count = max(4, int(min(part * len(entries) / len(conditions) ** 0.5, room)))
            samples.append(_sample(entries, count, stretched, weight / len(conditions), rng))
    return samples


def _field(objective: Objective, rules: Rules, share: float) -> Iterator[_Entry]:
    field = objective.opponents
    total = sum(field.weights)
    for player, weight in zip(field.players, field.weights, strict=True):
        has_luck = bool(player.stochastic or rules.noise or rules.prob_end)
        # An opponent without a kernel is too costly to be met more often than the score meets it.
        is_cheap = has_luck and kernel_of(player, rules)
        copies = max(objective.setup.game.repetitions * has_luck, _REPETITIONS if is_cheap else 1)
        yield from [_Entry(player, share * weight / total / copies, has_luck)] * copies


def _sample(
    entries: list[_Entry], count: int, rules: Rules, weight: float, rng: random.Random
) -> Sample:
    is_part = count < len(entries)
    players, weights, drawn = zip(*rng.sample(entries, min(count, len(entries))), strict=True)
    matches = Matches.of(Opponents.equal(players), rules, rng.getrandbits(32))
    return Sample(matches, np.array(weights) * weight / sum(weights), np.array(drawn) | is_part)


def _stretched(rules: Rules, factor: float) -> Rules:
    turns = rules.turns and min(max(2, round(rules.turns * factor)), MAX_TURNS)
    prob_end = rules.prob_end and min(max(rules.prob_end / factor, 10 / MAX_TURNS), 1)
    return rules if factor == 1 else rules.model_copy(update={"turns": turns, "prob_end": prob_end})
