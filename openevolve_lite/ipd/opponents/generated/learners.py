"""Kernels that learn during a match."""

from typing import Annotated, NamedTuple

from openevolve_lite.ipd.engine.kernel import Seat, kernel, our_move, payoff
from openevolve_lite.ipd.engine.matches import Floats, Ints
from openevolve_lite.ipd.game import COOPERATE, DEFECT
from openevolve_lite.ipd.opponents.generated.parts import happens


class Predictor(NamedTuple):
    # How many last turns make a context: 3 at most.
    depth: int
    # It defects against a cooperation of which it has seen this much evidence.
    greed: int


class Contexts:
    last: int
    # By context, the other's cooperations minus its defections.
    balance: Annotated[Ints, 64]


@kernel
def predictor(me: Seat, table: Predictor, memory: Contexts) -> int:
    """Counts what the other did after the same last few turns, and plays the move it expects."""
    if not me.turn:
        return COOPERATE
    memory.balance[memory.last] += 1 - 2 * me.theirs
    memory.last = (4 * memory.last + me.outcome) & (1 << 2 * table.depth) - 1
    expected = memory.balance[memory.last]
    return int(expected < 0 or expected >= table.greed) if expected else me.theirs


class Estimator(NamedTuple):
    fading: float
    # Its first guess at the chance that a cooperation, and a defection, is met with cooperation.
    trust: float
    hope: float
    exploring_chance: float


class Estimates:
    # By our move.
    kindness: Annotated[Floats, 2]
    evidence: Annotated[Floats, 2]


@kernel
def estimator(me: Seat, table: Estimator, memory: Estimates) -> int:
    """Estimates how the other answers each of its moves, and keeps to the one that pays more."""
    kindness, evidence = memory.kindness, memory.evidence
    if not me.turn:
        kindness[COOPERATE], kindness[DEFECT] = table.trust, table.hope
        return COOPERATE
    if me.turn > 1:
        answered = our_move(me, me.turn - 2)
        evidence[answered] = table.fading * evidence[answered] + 1
        kindness[answered] += (1 - me.theirs - kindness[answered]) / (evidence[answered] + 1)
    if_nice = me.sucker + (me.reward - me.sucker) * kindness[COOPERATE]
    if_nasty = me.punishment + (me.temptation - me.punishment) * kindness[DEFECT]
    return bool(if_nasty > if_nice) != happens(me, table.exploring_chance)


# Tit For Tat, always C, always D and Win-Stay Lose-Shift. Bit n is the move after outcome n.
_POLICIES = (0b1010, 0b0000, 0b1111, 0b0110)


class Switcher(NamedTuple):
    # It tries so many of the policies, starting from this one, for a spell of turns each.
    policies: int
    first: int
    spell: int
    # How far a spell's earnings move its opinion of a policy.
    step: float


class Opinions:
    playing: int
    earned: float
    worth: Annotated[Floats, 4]


@kernel
def switcher(me: Seat, table: Switcher, memory: Opinions) -> int:
    """Tries a few simple policies for a spell each, and then plays the one that has paid best."""
    memory.earned += payoff(me, me.outcome) if me.turn else 0
    if me.turn and me.turn % table.spell == 0:
        spells, worth = me.turn // table.spell, memory.worth
        step = table.step if spells > table.policies else 1.0
        worth[memory.playing] += step * (memory.earned - worth[memory.playing])
        best = 0
        for policy in range(table.policies):
            best = policy if worth[policy] > worth[best] else best
        memory.playing, memory.earned = spells if spells < table.policies else best, 0
    return _POLICIES[(table.first + memory.playing) & 3] >> me.outcome & 1
