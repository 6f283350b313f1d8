"""Climbs a core's rules further, on only the matches that its book leaves to it.

Those are against random opponents, often after a probe that the core would never have made. Under
noise they are nearly all matches. The rules gain there, and lose against anyone else.
"""

import random
from collections.abc import Collection

import numpy as np

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.book.following import behind
from openevolve_lite.ipd.engine import Matches
from openevolve_lite.ipd.engine.matches import STEERED
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.rules.climbing.ascent import Ascent, ascend
from openevolve_lite.ipd.rules.climbing.sampling import Sample
from openevolve_lite.ipd.rules.formats import exact_rules, layout_of
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.settings import Setup

# A round draws so many matches against each opponent, and keeps no more than so many turns.
_REPETITIONS, _MOST_TURNS = 16, 250_000
# What a line of code must earn, as a share of the objective's stride.
_LINE_PRICE = 0.00005


def rules_of(core: Entry) -> RuleList:
    rules = exact_rules(core.content.decode(), ".py") if core.kind == "python" else None
    if not rules or rules.inventions:
        raise UsageError(
            f"{core.name} cannot be refitted: only the built-in mutator's unedited rules can, with "
            "no statistics of a model's. Ask for the book alone."
        )
    return rules


def refitted(core: Entry, setup: Setup, seed: int, book: Collection[bytes], rounds: int) -> Entry:
    def samples(objective: Objective, rng: random.Random, kernels_only: bool) -> list[Sample]:
        field, rules = objective.opponents, setup.game.rules
        matches = behind(book, Matches.of(field, rules, rng.getrandbits(32), _REPETITIONS))
        turns = matches.luck.turns
        left = np.flatnonzero((matches.luck.flips >= STEERED).sum(-1) < turns).tolist()
        count = min(len(left), int(_MOST_TURNS / turns.mean()) + 1)
        # If the book covers every match, any one will show that no rule matters.
        kept = matches.take(rng.sample(left, count) or [0])
        weights = np.take(field.weights, kept.places) / sum(field.weights) / _REPETITIONS
        drawn = Matches.with_luck(field.at(kept.places), rules, kept.luck)
        return [Sample(drawn, weights * len(left) / len(kept), np.ones(len(kept), bool))]

    code, price = core.content.decode(), _LINE_PRICE * MeanPayoff(setup).stride
    ascent = Ascent(code, ".py", setup, rules_of(core), RuleList(), (), price, rounds, seed)
    layout = layout_of(code, ".py")
    assert layout
    printed = layout.code(ascend(ascent, samples).rules.trimmed()) or code
    return Entry(core.name, core.kind, printed.encode())
