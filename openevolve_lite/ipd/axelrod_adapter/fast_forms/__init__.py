"""Quicker equivalents of the library's table-driven families and of its costly players.

A fast form reads its parameters from the library's object and must make the same moves and the
same random draws. The tests hold each one to that. Every other strategy plays as the
library's own object.
"""

import functools
from collections.abc import Callable
from typing import Any

from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.axelrod_adapter.fast_forms import networks, statisticians, tables, teams
from openevolve_lite.ipd.axelrod_adapter.history import play_object
from openevolve_lite.ipd.axelrod_adapter.objects import match_attributes
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Play

axl = quick_import.strategies()

# Takes the seed of a stochastic player, else None.
Starter = Callable[[int | None], Play]

# Keyed by method, so that a subclass with a strategy of its own is not mistaken for its family.
_FAMILIES: dict[Any, Callable[[Any], Callable[[Any], Play]]] = {
    axl.MemoryOnePlayer.strategy: tables.memory_one,
    axl.FSMPlayer.strategy: tables.finite_state,
    axl.LookerUp.strategy: tables.look_up,
    axl.Gambler.strategy: tables.look_up,
    axl.EvolvedHMM5.strategy: tables.hidden_markov,
    axl.ANN.strategy: networks.network,
    axl.SecondByBlack.strategy: tables.black,
    axl.GoByMajority.strategy: statisticians.majority,
    axl.RiskyQLearner.strategy: statisticians.q_learner,
    axl.FirstByGraaskamp.strategy: statisticians.graaskamp,
    axl.FirstBySteinAndRapoport.strategy: statisticians.stein_and_rapoport,
    axl.SecondByTranquilizer.strategy: statisticians.tranquilizer,
    axl.FirstByDowning.strategy: statisticians.downing,
    axl.CycleHunter.strategy: statisticians.cycle_hunter,
    axl.MathConstantHunter.strategy: statisticians.constant_hunter,
}
_STATELESS = """
    ALLCorALLD AON2 Alternator AntiTitForTat Bully BurnBothEnds Capri Cooperator Defector
    DelayedAON1 Desperate FirstByGrofman FirstByNydegger HardTitFor2Tats HardTitForTat Hopeless
    NaiveProber Negation Random SecondByLeyvraz SlowTitForTwoTats2 SuspiciousTitForTat TitFor2Tats
    TitForTat TwoTitsForTat Willing WinStayLoseShift
"""
_PLAYERS: dict[Any, Callable[[Any], Callable[[Any], Play]]] = {
    axl.MemoryDecay: statisticians.memory_decay,
    **{getattr(axl, name): tables.tabulated for name in _STATELESS.split()},
}
_TEAMS: dict[type, teams.Vote] = {
    axl.MetaHunter: teams.hunters,
    axl.MetaHunterAggressive: teams.hunters,
    axl.MetaMajorityMemoryOne: teams.majority,
    axl.MetaWinnerMemoryOne: teams.winner,
    axl.NMWEMemoryOne: teams.nice_ensemble,
}


def has_fast_form(strategy: Any) -> bool:
    return strategy in _TEAMS or _family(strategy) is not None


def _family(strategy: Any) -> Callable[[Any], Callable[[Any], Play]] | None:
    return _PLAYERS.get(strategy) or _FAMILIES.get(strategy.strategy)


def starter(strategy: Any, rules: Rules) -> Starter:
    attributes = match_attributes(*rules.terms)
    if not has_fast_form(strategy):
        return functools.partial(_start_object, strategy, attributes)
    player = strategy()
    player.set_match_attributes(**attributes)
    if strategy in _TEAMS:
        members = [
            (starter(type(member), rules), axl.Classifiers["stochastic"](member))
            for member in player.team
        ]
        form: Callable[[Any], Play] = teams.team(
            _TEAMS[strategy], members, rules.payoffs.by_outcome
        )
    elif family := _family(strategy):
        form = family(player)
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
