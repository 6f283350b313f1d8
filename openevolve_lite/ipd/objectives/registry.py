"""The objectives that `game.objective` can name, and the one that a config asks for."""

from openevolve_lite.ipd.objectives.general import General
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.objectives.populations import Invade, Resist
from openevolve_lite.ipd.objectives.robust import Robust
from openevolve_lite.ipd.objectives.self_play import SelfPlay
from openevolve_lite.ipd.settings import Setup

OBJECTIVES: dict[str, type[Objective]] = {
    "field": MeanPayoff,
    "robust": Robust,
    "general": General,
    "invade": Invade,
    "resist": Resist,
}


def objective_of(setup: Setup) -> Objective:
    """Self-play has no name of its own: it takes over when the search keeps a hall of fame."""
    named = OBJECTIVES[setup.game.objective](setup.without_rivals)
    if setup.search.hall_of_fame or setup.rivals:
        return SelfPlay(setup, replaced=named)
    return named
