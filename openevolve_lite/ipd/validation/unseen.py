"""The unseen score: the objective's score against generated opponents that no search meets.

The opponents and the seeds never change. So a program has one unseen score under given rules,
whichever command shows it, and the scores of different runs compare.
"""

from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

SEEDS = tuple(derive_seed("unseen", at) for at in range(3))
# The evaluator's time limit was set for the field, which has fewer opponents.
_PATIENCE = 4


def objective(setup: Setup) -> Objective:
    """The sample is large enough for one repetition, however many the field gets."""
    once = setup.model_copy(update={"game": setup.game.model_copy(update={"repetitions": 1})})
    everyone, size = generated.unseen(), setup.game.unseen_opponents
    # Evenly spaced, which keeps the families' shares.
    return objective_of(once).against(everyone.at(at * len(everyone) // size for at in range(size)))


def scores(entry: Entry, setup: Setup) -> list[float]:
    """One for each of `SEEDS`. Raises CandidateError if the program fails."""
    seconds = setup.evaluator.timeout * _PATIENCE
    candidate, judge = as_player(entry, setup.sandbox, seconds), objective(setup)
    return [scoring.bare_score(candidate, judge, seed) for seed in SEEDS]
