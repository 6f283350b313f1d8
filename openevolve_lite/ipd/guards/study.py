"""What the traces say about one program."""

import functools

import numpy as np

from openevolve_lite.evaluation import EvaluationResult, Specimen
from openevolve_lite.ipd.guards.matches import Mask, Matches
from openevolve_lite.ipd.guards.rule import Rule
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import Setup


def matches_of(specimen: Specimen, rounds: list[int]) -> Matches:
    return _matches(tuple(each for at in rounds for each in specimen.results[at].traces.items()))


def matches_in(result: EvaluationResult) -> Matches:
    return _matches(tuple(result.traces.items()))


_matches = functools.lru_cache(maxsize=48)(Matches)


@functools.lru_cache(maxsize=8)
def steady(setup: Setup) -> frozenset[str]:
    """The cases in which chance has no part."""
    players = () if setup.game.noise or setup.game.prob_end else field_of(setup).searched
    return frozenset(player.name for player in players if not player.stochastic)


def lucky(cases: list[str], setup: Setup) -> Mask:
    """Whether chance has a part in each of these cases."""
    certain = steady(setup)
    return np.array([case not in certain for case in cases])


@functools.lru_cache(maxsize=32)
def live_rules(rules: tuple[Rule, ...], matches: Matches) -> tuple[Rule, ...]:
    """Without the rules that never fire, or that a later one on the same turn always overrules."""
    live: list[Rule] = []
    overruled: dict[tuple[object, str], Mask] = {}
    for rule in reversed(rules):
        holds = rule.holds(matches)
        effects = [(rule.when, each) for each in ("plan", "script") if getattr(rule, each)]
        if any((holds & ~overruled.get(each, np.False_)).any() for each in effects):
            live.append(rule)
        for each in effects:
            overruled[each] = overruled.get(each, np.False_) | holds
    return tuple(reversed(live))


@functools.lru_cache(maxsize=32)
def uses(rules: tuple[Rule, ...], matches: Matches) -> dict[Rule, int]:
    """In how many matches each rule fires."""
    return {rule: int(rule.holds(matches).any(1).sum()) for rule in rules}
