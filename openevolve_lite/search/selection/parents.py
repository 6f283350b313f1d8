"""Chooses a child's parent, and the other programs and records that its mutator gets to see."""

import math
import random
from collections import Counter
from collections.abc import Sequence

from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import TIE, Program
from openevolve_lite.search.selection.state import Island
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import Gap

# Of the parents that do not come from the elite. Every member must have some chance, or it would
# hold its place for nothing.
_ARCHIVE_SHARE = 0.5


def choose(
    config: SearchConfig, population: Population, island: Island, rng: random.Random
) -> Program:
    """Mostly the leader; else one of the elite, one of the archive, or any member."""
    settings, ranked = config.database, population.ranked(island)
    if rng.random() < settings.exploitation_ratio:
        elite = ranked[: max(1, math.ceil(settings.elite_selection_ratio * len(ranked)))]
        return rng.choices(elite, [rank**-4 for rank in range(1, len(elite) + 1)])[0]
    archived = population.archive(island) if rng.random() < _ARCHIVE_SHARE else []
    return rng.choice(archived or ranked)


def specialist(parent: Program, ranked: Sequence[Program]) -> Program | None:
    """Of the others, the one that is the best on most cases. Rank settles ties."""
    rivals = [each for each in ranked if each.cases.keys() == parent.cases.keys()]
    wins = Counter(max(rivals, key=lambda it: it.cases[case]) for case in parent.cases)
    return next((each for each, _ in wins.most_common() if each is not parent), None)


def gaps(parent: Program, population: Population, pace: Pace, rng: random.Random) -> list[Gap]:
    """The widest gaps to the records. Those with a trace are drawn by width, so the aim varies."""
    records = population.state.records
    widths = {
        case: gap for case, score in parent.cases.items() if (gap := records[case][0] - score) > TIE
    }
    widest = sorted(widths, key=widths.__getitem__, reverse=True)[: pace.gaps]
    drawn = sorted(widest, key=lambda case: rng.expovariate(widths[case]))[: pace.traces]
    return [
        Gap(case, records[case][0], widths[case], *records[case][1:], traced=case in drawn)
        for case in dict.fromkeys(drawn + widest)
    ]
