"""The standings and the head-to-head map, worked out once for all readers."""

from dataclasses import replace

from openevolve_lite.ipd.arena.standings import PairResults, Place, Ruling, judge, standings
from openevolve_lite.section import Section
from openevolve_lite.server.contest.records import Entrant
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore

# The map of all pairs has this many shades, from the worst payoff to the best.
SHADES = 10
# So many leaders also get their scores against each other in figures.
LEADERS = 16


class Board(Section):
    # With the whole reason for a disqualification, which may quote the entry's code.
    places: list[Place]
    # The same reasons as all may see them, by name.
    public_reasons: dict[str, str]
    entrants: dict[str, Entrant]
    played_pairs: int
    missing_pairs: int
    # For each ranked entry, a digit for its score against each, or a space where it has none.
    shades: list[str]
    leaders_scores: list[list[float | None]]

    def shown(self, *, published: bool) -> list[Place]:
        if published:
            return self.places
        return [replace(p, disqualified=self.public_reasons.get(p.name)) for p in self.places]


def make_board(
    entrants: list[Entrant], ruling: Ruling, results: PairResults, settings: ContestSettings
) -> Board:
    places = standings(ruling, results, settings.conditions)
    position = {place.name: at for at, place in enumerate(places) if place.rank}
    scores: list[list[float | None]] = [[None] * len(position) for _ in position]
    for a, b in ruling.counted:
        row, column = position[a], position[b]
        scores[row][column], scores[column][row] = (each.per_turn for each in results[a, b])
    worst, best = min(settings.payoffs.by_outcome), max(settings.payoffs.by_outcome)

    def shade(score: float | None) -> str:
        if score is None:
            return " "
        return str(max(0, min(SHADES - 1, int(SHADES * (score - worst) / (best - worst or 1)))))

    return Board(
        places=places,
        public_reasons={
            name: f"against {why.opponent}, it kept forfeiting"
            for name, why in ruling.disqualified.items()
        },
        entrants={each.name: each for each in entrants if each.playing},
        played_pairs=len(ruling.counted),
        missing_pairs=len(ruling.missing),
        shades=["".join(map(shade, row)) for row in scores],
        leaders_scores=[row[:LEADERS] for row in scores[:LEADERS]],
    )


def present_board(store: ContestStore) -> Board:
    """From the stored results, whether or not the contest is being served."""
    with store.transaction(writes=False):
        entrants, settings = store.entrants(), store.settings()
        results = {pair: played.showings for pair, played in store.pairs().items()}
    ruling = judge((each.name for each in entrants if each.playing), results)
    return make_board(entrants, ruling, results, settings)
