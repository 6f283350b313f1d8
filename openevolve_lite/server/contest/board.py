"""The standings and the head-to-head map, and how far they can be trusted yet.

The director works out a `Board` and stores it, once for all readers.
"""

import functools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

from openevolve_lite.ipd.arena.pair_points import PairPoints, pair_points
from openevolve_lite.ipd.arena.standings import Pair, Place, judge, standings
from openevolve_lite.section import Section
from openevolve_lite.server.contest.records import Entrant, PlayedPair
from openevolve_lite.server.contest.settings import ContestSettings
from openevolve_lite.server.contest.store import ContestStore


@dataclass(frozen=True)
class Row(Place):
    """A place with the entry's pairs. Until it has played half of them, it has no rank or score."""

    played: int = 0
    to_play: int = 0
    # Whether anything in the contest is still to be played, which may change any rank.
    provisional: bool = False


class Board(Section):
    terms: str
    field: dict[str, Entrant]
    # By name, best first. A reason for a disqualification may quote the entry's code.
    places: dict[str, Row]
    # The same reasons as all may see them.
    public_reasons: dict[str, str]
    points: PairPoints
    played_pairs: int
    pending_pairs: int
    # Uploads that wait for their trial. A change that the board has yet to take in counts as one.
    pending_entries: int = 0
    # Why play is held up, for the organiser.
    problem: str = ""

    @property
    def pending(self) -> int:
        """0 means that the standings are final, unless someone uploads."""
        return self.pending_entries + self.pending_pairs

    def rows(self, *, with_errors: bool) -> list[Row]:
        reasons = {} if with_errors else self.public_reasons
        return [
            replace(
                row, provisional=self.pending > 0, disqualified=reasons.get(n, row.disqualified)
            )
            for n, row in self.places.items()
        ]

    def row_of(self, entrant: Entrant) -> Row | None:
        """With the entry's own error. None unless the board is about the version that plays now."""
        if (listed := self.field.get(entrant.name)) and listed.playing == entrant.playing:
            return replace(self.places[entrant.name], provisional=self.pending > 0)
        return None


def make_board(
    field: dict[str, Entrant], pairs: Mapping[Pair, PlayedPair], settings: ContestSettings
) -> tuple[Board, list[Pair]]:
    """Also gives the pairs that are still to play."""
    results = {pair: each.showings for pair, each in pairs.items()}
    ruling = judge(field, results)
    played, to_play = (Counter(chain(*each)) for each in (ruling.counted, ruling.missing))
    ranked, others = dict[str, Row](), dict[str, Row]()
    rank, tie = 0, None
    for place in standings(ruling, results, settings.conditions):
        row = Row(**vars(place), played=played[place.name], to_play=to_play[place.name])
        if row.to_play:  # The error covers the luck of the games, not the opponents still to meet.
            row = replace(row, error=None)
        if row.rank and row.played >= row.to_play:
            rank, tie = rank if row.rank == tie else len(ranked) + 1, row.rank
            ranked[row.name] = replace(row, rank=rank)
        else:
            others[row.name] = replace(row, rank=None, score=None)
    mapped = replace(ruling, counted=list(filter(set(ranked).issuperset, ruling.counted)))
    board = Board(
        terms=settings.terms,
        field=field,
        places=ranked | others,
        public_reasons={
            name: f"against {why.opponent}, it kept forfeiting"
            for name, why in ruling.disqualified.items()
        },
        points=pair_points([*ranked.values()], mapped, results, settings.conditions),
        played_pairs=len(ruling.counted),
        pending_pairs=len(ruling.missing),
    )
    return board, ruling.missing


def present_board(store: ContestStore) -> Board:
    """From the stored pairs, whether or not the contest is being served."""
    with store.snapshot():
        board, _ = make_board(store.field(), store.pairs(), store.settings())
        return board.model_copy(update={"pending_entries": store.revision().waiting_uploads})


_read_board = functools.lru_cache(1)(Board.model_validate_json)


def stored_board(store: ContestStore) -> Board:
    """The director's last board, which is quick. Ranks under other rules are never shown."""
    with store.snapshot():
        board, revision, settings = _read_board(store.board()), store.revision(), store.settings()
        if board.terms != settings.terms:
            board, _ = make_board(store.field(), {}, settings)
    pending = revision.waiting_uploads + revision.is_behind
    return board.model_copy(update={"pending_entries": pending})
