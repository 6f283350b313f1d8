"""Strategies that learn during a match, and models that were trained beforehand."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from openevolve_lite.ipd.engine.chance import random, random_below, random_move, random_seed
from openevolve_lite.ipd.engine.kernel import Pointer, Seat, kernel, our_move, payoff, their_move
from openevolve_lite.ipd.engine.matches import Floats
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.library.recipe import Recipe, Recipes, is_ending, their_earlier


class ByMove:
    of: Annotated[Floats, 2]


class Value:
    value: float


@kernel
def adaptive(me: Seat, memory: ByMove) -> int:
    """Cooperates six times, defects five times, and then makes the move that has earned more."""
    if me.turn:
        memory.of[me.ours] += payoff(me, me.outcome)
    return me.turn >= 6 if me.turn < 11 else memory.of[COOPERATE] <= memory.of[DEFECT]


@kernel
def adaptor(me: Seat, table: Pointer[float], memory: Value) -> int:
    """Each outcome shifts its mood, and it cooperates while that stays near zero.

    The table has the four shifts, and its chance of a slip.
    """
    if me.turn:
        memory.value += table[me.outcome]
    is_content = (memory.value + 1 >= 0) & (memory.value - 1 < 0)
    return random_move(me, table[4] + (1 - 2 * table[4]) * is_content)


class Rate(NamedTuple):
    rate: float


@kernel
def adaptive_tit_for_tat(me: Seat, table: Rate, memory: Value) -> int:
    """Cooperates while a fading mean of their cooperation is at least a half."""
    if not me.turn:
        memory.value = table.rate
        return COOPERATE
    memory.value += table.rate * (1 - me.theirs - memory.value)
    return memory.value < 0.5


class Aspiration(NamedTuple):
    level: float
    rate: float


@kernel
def bush_mosteller(me: Seat, table: Aspiration, memory: ByMove) -> int:
    """A move grows likelier when it pays more than it hopes for, and rarer when it pays less."""
    urges = memory.of
    if me.turn:
        best = max(me.reward, me.sucker, me.temptation, me.punishment)
        surprise = (payoff(me, me.outcome) - table.level) / abs(best - table.level)
        if surprise >= 0:
            urges[me.ours] += table.rate * surprise * (1 - urges[me.ours])
        elif surprise < 0:
            urges[me.ours] += table.rate * max(surprise, -1.0) * urges[me.ours]
    else:
        urges[COOPERATE] = urges[DEFECT] = 0.5
    return random_move(me, urges[COOPERATE] / (urges[COOPERATE] + urges[DEFECT]))


class Learning(NamedTuple):
    rate: float
    discount: float
    exploration: float
    window: int


class Values:
    of: Annotated[Floats, 2]
    meant: int
    their_run: int


@kernel
def q_learner(me: Seat, table: Learning, memory: Values) -> int:
    """Learns each move's value by state, and sometimes explores.

    A state is their last moves and their count of cooperations, so the only one that ever recurs
    is a whole window of defections. In any other it knows nothing, and cooperates.
    """
    values = memory.of
    memory.their_run = (memory.their_run + 1) * me.theirs
    if memory.their_run > table.window:
        hope = payoff(me, 2 * memory.meant + 1) + table.discount * max(values[0], values[1])
        values[memory.meant] = (1 - table.rate) * values[memory.meant] + table.rate * hope
    else:
        values[COOPERATE] = values[DEFECT] = 0
    # At first it draws the two moves of an imaginary turn, from which it learns nothing of use.
    for _ in range(1 if me.turn else 3):
        drawn = random(me)
    explores = drawn >= 1 - table.exploration
    memory.meant = random(me) >= 0.5 if explores else values[DEFECT] > values[COOPERATE]
    return memory.meant


def _q_learner(it: Any) -> Recipe:
    rates = it.learning_rate, it.discount_rate, it.action_selection_parameter
    return Recipe(q_learner, Learning(*rates, it.memory_length))


@kernel
def stalker(me: Seat, memory: Value) -> int:
    """Goes by its mean payoff: greedy above the reward, content above 2, lost at 1 or less."""
    if not me.turn:
        return is_ending(me, 1)
    memory.value += payoff(me, me.outcome)
    mean = memory.value / me.turn
    if mean > me.reward or is_ending(me, 1):
        return DEFECT
    if mean > 2 or (me.reward + me.punishment) / 2 < mean < me.reward:
        return COOPERATE
    return DEFECT if 1 < mean < 2 else random(me) >= 0.5


class Thresholds(NamedTuple):
    deadlock: int
    randomness: int


class Suspicions:
    deadlock: int
    randomness: int


@kernel
def omega_tit_for_tat(me: Seat, table: Thresholds, memory: Suspicions) -> int:
    """Copies them, but cooperates twice to end an echo, and defects while they seem random."""
    if me.turn < 2:
        return me.theirs
    if memory.deadlock >= table.deadlock:
        memory.deadlock = (memory.deadlock + 1) * (memory.deadlock == table.deadlock)
        return COOPERATE
    before = their_earlier(me, 2)
    switched = before ^ me.theirs
    memory.randomness += switched + (me.ours ^ me.theirs) - (before + me.theirs == 0)
    if memory.randomness >= table.randomness:
        return DEFECT
    memory.deadlock = (memory.deadlock + 1) * switched
    return me.theirs


class Decay(NamedTuple):
    distortion: float
    forgetting: float
    gain: float
    loss: float
    start: int


class Recollection:
    moves: int
    defections: int


@kernel
def memory_decay(me: Seat, table: Decay, memory: Recollection) -> int:
    """Copies them at first. Then it weighs their moves, some of which it forgets or distorts."""
    if not me.turn:
        random_seed(me)  # For the adviser that does the copying, who draws nothing.
        return COOPERATE
    recalled = me.notes
    recalled[memory.moves] = me.theirs
    memory.moves += 1
    memory.defections += me.theirs
    if me.turn < table.start:
        return me.theirs
    if random(me) <= table.distortion:
        at = random_below(me, memory.moves)
        recalled[at] = 1 - recalled[at]
        memory.defections += 2 * int(recalled[at]) - 1
    if random(me) <= table.forgetting:
        at = random_below(me, memory.moves)
        memory.defections -= int(recalled[at])
        memory.moves -= 1
        for later in range(at, memory.moves):
            recalled[later] = recalled[later + 1]
    return (memory.moves - memory.defections) * table.gain + memory.defections * table.loss < 0


def _memory_decay(it: Any) -> Recipe:
    chances, weights = (it.p_memory_alter, it.p_memory_delete), (it.gain_value, it.loss_value)
    return Recipe(memory_decay, Decay(*chances, *weights, it.start_strategy_duration))


class Hidden:
    state: int


@kernel
def hidden_markov(me: Seat, table: Pointer[float], memory: Hidden) -> int:
    """Their move sends it to a state at random, and each state has a chance to cooperate.

    The table has the number of states, the first state and move, and each state's chance. Then,
    by their move and the state, come the cumulative chances of the next state.
    """
    states = int(table[0])
    if not me.turn:
        memory.state = int(table[1])
        return int(table[2])
    row, state = 3 + states * (1 + me.theirs * states + memory.state), 0
    while table[row + state] == 0:
        state += 1
    # A certain step uses up no draw.
    drawn = random(me) if table[row + state] < 1 else 0.0
    while table[row + state] <= drawn:
        state += 1
    memory.state = state
    return random_move(me, table[3 + state])


def _hidden_markov(player: Any) -> Recipe:
    model = player.hmm
    steps = np.cumsum([*model.transitions_C, *model.transitions_D], axis=1)
    start = steps.shape[1], player.initial_state, player.initial_action.name == "D"
    chances = (steps / steps[:, -1:]).ravel()
    return Recipe(hidden_markov, [*start, *model.emission_probabilities, *chances])


# A hidden unit's row: a weight for each of the 17 inputs, its bias, and its weight in the output.
_BIAS, _OUTPUT, _UNIT = 17, 18, 19


@kernel
def network(me: Seat, table: Pointer[float]) -> int:
    """A neural network with one hidden layer. The table has the number of units, then their rows.

    Twelve inputs say of six moves whether each was C and whether it was D: their first two, and
    each side's last two. Then come each side's counts of both moves, and the turn.
    """
    turn, theirs, ours = me.turn, me.their_defections, me.our_defections
    output, is_cut = 0.0, False
    for unit in range(int(table[0])):
        at = 1 + _UNIT * unit
        total = table[at + 12] * (turn - theirs) + table[at + 13] * theirs
        total += table[at + 14] * (turn - ours) + table[at + 15] * ours + table[at + 16] * turn
        if turn > 0:
            total += table[at + their_move(me, 0)]
            total += table[at + 4 + me.ours] + table[at + 8 + me.theirs]
        if turn > 1:
            total += table[at + 2 + their_move(me, 1)] + table[at + 6 + our_move(me, turn - 2)]
            total += table[at + 10 + their_move(me, turn - 2)]
        total += table[at + _BIAS]
        # The library types the layer after its first unit, which it clips to the integer 0.
        is_cut |= (unit == 0) & (total < 0)
        if total > 0:
            output += table[at + _OUTPUT] * (int(total) if is_cut else total)
    return output <= 0


def _network(it: Any) -> Recipe:
    layers = it.input_to_hidden_layer_weights, it.bias_weights, it.hidden_to_output_layer_weights
    return Recipe(network, [it.num_hidden, *np.column_stack(layers).ravel()])


RECIPES: Recipes = {
    "ANN": _network,
    "AbstractAdaptor": lambda it: Recipe(adaptor, [*it.delta.values(), it.perr]),
    "Adaptive": Recipe(adaptive),
    "AdaptiveTitForTat": lambda it: Recipe(adaptive_tit_for_tat, Rate(it.rate)),
    "BushMosteller": lambda it: Recipe(
        bush_mosteller, Aspiration(it._aspiration_level, it._learning_rate)
    ),
    "HMMPlayer": _hidden_markov,
    "MemoryDecay": _memory_decay,
    "OmegaTFT": lambda it: Recipe(
        omega_tit_for_tat, Thresholds(it.deadlock_threshold, it.randomness_threshold)
    ),
    "RiskyQLearner": _q_learner,
    "Stalker": Recipe(stalker),
}
