"""Decides which program has its numbers tuned.

A tuning is a few generations of samples, and each generation is one plan. That plan carries the
scores of the earlier samples, from which `mutators/tuner.py` draws its own.
"""

from collections.abc import Sequence

from openevolve_lite.search.mutators import tokens, tuner
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.steps import Step
from openevolve_lite.seeding import derive_seed

# The fewest iterations of an island between two tunings, which are dear in evaluations.
_PAUSE = 3


def due(
    population: Population, steps: Sequence[Step], former: Program, interval: int, suffix: str
) -> Program | None:
    """The program to tune after an iteration, if any. It is noted as its island's latest.

    That is a good child in which a model has marked numbers, or else the leader after `interval`.
    `former` led the island before these steps.
    """
    state, plan = population.state, steps[0].plan
    island = state.islands[plan.island]
    waited, leader = island.iterations - island.tuned_at, population.leader(island)
    is_tuning = any(it.kind == "tune" and it.island == plan.island for it in state.pending)
    if is_tuning or (island.tuned_shape and waited < _PAUSE):
        return None
    children = [Program(it.id, it.outcome.code or "", it.outcome.evaluations) for it in steps]
    marked = [each for each in children if _has_new_marks(each, former, suffix)]
    if not marked and waited < interval:
        return None
    program = max(marked, key=lambda each: each.mean, default=leader)
    island.tuned_at, shape = island.iterations, tokens.shape(program.code, suffix)
    # An island may have just tuned code that differs from this only in its numbers.
    if not shape or derive_seed(shape) in (each.tuned_shape for each in state.islands):
        return None
    island.tuned_shape = derive_seed(shape)
    return program


def _has_new_marks(child: Program, leader: Program, suffix: str) -> bool:
    """Whether it is at least as good as the leader, and marks other numbers."""
    if not child.evaluations or child.lead_over(leader) < -TIE:
        return False
    known = set(leader.code.splitlines())
    added = [line for line in child.code.splitlines() if line not in known]
    return tuner.has_marks("\n".join(added), suffix)
