"""Players that are a table: each becomes a machine whose states know their chance to cooperate."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from openevolve_lite.ipd.axelrod_adapter.objects import OTHER, OWN, C, D, axl
from openevolve_lite.ipd.axelrod_adapter.stream import Stream
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.players.player import Play

Form = Callable[[Stream], Play]
State = TypeVar("State", bound=Hashable)


def _machine(
    start: State, chance: Callable[[State], Any], after: Callable[[State, int], State]
) -> Form:
    # A node is its four successors by outcome, its certain move or None, and its chance.
    nodes: dict[State, list[Any]] = {}
    unlinked: list[State] = []

    def node(state: State) -> list[Any]:
        if state not in nodes:
            cooperation = {C: 1, D: 0}.get(chance(state), chance(state))
            nodes[state] = [None] * 4 + [{1: COOPERATE, 0: DEFECT}.get(cooperation), cooperation]
            unlinked.append(state)
        return nodes[state]

    first = node(start)
    while unlinked:
        state = unlinked.pop()
        nodes[state][:4] = [node(after(state, outcome)) for outcome in range(4)]
    return functools.partial(_run, first)


def _run(node: list[Any], stream: Stream) -> Play:
    while True:
        move = node[4]
        if move is None:
            move = COOPERATE if stream.random() < node[5] else DEFECT
        node = node[(yield move)]


def memory_one(player: Any) -> Form:
    chances = [player._four_vector[pair] for pair in zip(OWN, OTHER, strict=True)]
    return _machine(4, [*chances, player._initial].__getitem__, lambda _, outcome: outcome)


def finite_state(player: Any) -> Form:
    transitions = player.fsm.state_transitions
    return _machine(
        (player.initial_state, player.initial_action),
        lambda state: state[1],
        lambda state, outcome: transitions[state[0], OTHER[outcome]],
    )


def look_up(player: Any) -> Form:
    table, opening = player._lookup, player.initial_actions

    def last(moves: tuple[Any, ...], count: int) -> tuple[Any, ...]:
        return moves[max(0, len(moves) - count) :]

    def after(state: Any, outcome: int) -> Any:
        turn, own, other, first = state
        return (
            min(turn + 1, len(opening)),
            last((*own, OWN[outcome]), table.player_depth),
            last((*other, OTHER[outcome]), table.op_depth),
            (*first, OTHER[outcome])[: table.op_openings_depth],
        )

    def chance(state: Any) -> Any:
        return opening[state[0]] if state[0] < len(opening) else table.get(*state[1:])

    return _machine((0, (), (), ()), chance, after)


class _Coin:
    """Notes the chance that a player asks for."""

    def __init__(self) -> None:
        self.chances: list[float] = []

    def random_choice(self, p: float = 0.5) -> Any:
        self.chances.append(p)
        return C


def tabulated(player: Any) -> Form:
    """For a player with no state and a short memory: asks the library about every history."""
    depth = int(axl.Classifiers["memory_depth"](player))

    def chance(recent: tuple[int, ...]) -> Any:
        own, other = [OWN[each] for each in recent], [OTHER[each] for each in recent]
        opponent = axl.Player()
        player._history, opponent._history = axl.History(own, other), axl.History(other, own)
        player._random = coin = _Coin()
        move = player.strategy(opponent)
        return coin.chances[0] if coin.chances else move

    start: tuple[int, ...] = ()
    return _machine(start, chance, lambda recent, outcome: (*recent, outcome)[-max(1, depth) :])


def black(player: Any) -> Form:
    start: tuple[int, ...] = ()
    return _machine(
        start,
        lambda recent: player.prob_coop[sum(recent)] if len(recent) == 5 else C,
        lambda recent, outcome: (*recent, outcome & 1)[-5:],
    )


def hidden_markov(player: Any) -> Form:
    model = player.hmm

    def play(stream: Stream) -> Play:
        state, move = player.initial_state, player.initial_action
        while True:
            outcome = yield move is D
            weights = (model.transitions_D if outcome & 1 else model.transitions_C)[state]
            state = weights.index(1) if 1 in weights else stream.weighted_index(weights)
            move = stream.random_choice(model.emission_probabilities[state])

    return play
