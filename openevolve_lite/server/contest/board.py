"""The board: the standings and the head-to-head map, worked out once for all readers."""

from dataclasses import replace

from openevolve_lite.ipd.arena.pair_points import PairPoints, pair_points
from openevolve_lite.ipd.arena.standings import PairResults, Place, Ruling, judge, standings
from openevolve_lite.section import Section
from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore


class Board(Section):
    # With the whole reason for a disqualification, which may quote the entry's code.
    places: list[Place]
    # The same reasons as all may see them, by name.
    public_reasons: dict[str, str]
    entrants: dict[str, Entrant]
    played_pairs: int
    missing_pairs: int
    points: PairPoints

    def shown(self, *, published: bool) -> list[Place]:
        if published:
            return self.places
        return [replace(p, disqualified=self.public_reasons.get(p.name)) for p in self.places]


def make_board(
    entrants: list[Entrant], ruling: Ruling, results: PairResults, settings: ContestSettings
) -> Board:
    places = standings(ruling, results, settings.conditions)
    return Board(
        places=places,
        public_reasons={
            name: f"against {why.opponent}, it kept forfeiting"
            for name, why in ruling.disqualified.items()
        },
        entrants={each.name: each for each in entrants if each.playing},
        played_pairs=len(ruling.counted),
        missing_pairs=len(ruling.missing),
        points=pair_points(places, ruling, results, settings.conditions),
    )


def present_board(store: ContestStore) -> Board:
    """From the stored results, whether or not the contest is being served."""
    with store.transaction(writes=False):
        entrants, settings = store.entrants(), store.settings()
        results = {pair: played.showings for pair, played in store.pairs().items()}
    ruling = judge((each.name for each in entrants if each.playing), results)
    return make_board(entrants, ruling, results, settings)
