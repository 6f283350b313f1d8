"""Quicker equivalents of the library's table-driven families and of its costly players.

A fast form reads its parameters from the library's object and must make the same moves and the
same random draws. tests/ipd/test_fast_forms.py holds each one to that. Every other strategy plays
as the library's own object.
"""

import functools
from collections.abc import Callable
from typing import Any

from openevolve_lite.ipd import quick_import
from openevolve_lite.ipd.fast_forms import statisticians, tables, teams
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.history import match_attributes, play_object
from openevolve_lite.ipd.player import Play
from openevolve_lite.ipd.stream import Stream

axl = quick_import.whole()

# Takes the seed of a stochastic player, else None.
Starter = Callable[[int | None], Play]

# Keyed by method, so that a subclass with a strategy of its own is not mistaken for its family.
_FAMILIES: dict[Any, Callable[[Any], Callable[[Any], Play]]] = {
    axl.MemoryOnePlayer.strategy: tables.memory_one,
    axl.FSMPlayer.strategy: tables.finite_state,
    axl.LookerUp.strategy: tables.look_up,
    axl.Gambler.strategy: tables.look_up,
    axl.EvolvedHMM5.strategy: tables.hidden_markov,
    axl.GoByMajority.strategy: statisticians.majority,
    axl.RiskyQLearner.strategy: statisticians.q_learner,
    axl.FirstByGraaskamp.strategy: statisticians.graaskamp,
    axl.FirstBySteinAndRapoport.strategy: statisticians.stein_and_rapoport,
    axl.SecondByTranquilizer.strategy: statisticians.tranquilizer,
    axl.CycleHunter.strategy: statisticians.cycle_hunter,
    axl.MathConstantHunter.strategy: statisticians.constant_hunter,
}
_TEAMS: dict[type, teams.Vote] = {
    axl.MetaHunter: teams.hunters,
    axl.MetaHunterAggressive: teams.hunters,
    axl.MetaMajorityMemoryOne: teams.majority,
    axl.MetaWinnerMemoryOne: teams.winner,
    axl.NMWEMemoryOne: teams.nice_ensemble,
}


def has_fast_form(strategy: Any) -> bool:
    return strategy in _TEAMS or strategy.strategy in _FAMILIES


def starter(strategy: Any, rules: Rules) -> Starter:
    attributes = match_attributes(rules)
    if not has_fast_form(strategy):
        return functools.partial(_start_object, strategy, attributes)
    player = strategy()
    player.set_match_attributes(**attributes)
    if strategy in _TEAMS:
        members = [
            (starter(type(member), rules), axl.Classifiers["stochastic"](member))
            for member in player.team
        ]
        form = teams.team(_TEAMS[strategy], members, rules.payoffs.by_outcome)
    else:
        form = _FAMILIES[strategy.strategy](player)
    return lambda seed: form(None if seed is None else Stream(seed))


def _start_object(strategy: Any, attributes: dict[str, Any], seed: int | None) -> Play:
    player = strategy()
    player.set_match_attributes(**attributes)
    if seed is not None:
        if strategy.set_seed is axl.Player.set_seed:
            player._random = Stream(seed)
        else:
            player.set_seed(seed)
    return play_object(player)
