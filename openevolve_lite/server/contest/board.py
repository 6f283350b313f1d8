"""The standings and the head-to-head map, and how far they can be trusted yet.

The director works out a `Board` once for all readers. `Standings` adds what it cannot know: the
uploads and changes that came after it.
"""

import functools
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from openevolve_lite.ipd.arena.pair_points import PairPoints, pair_points
from openevolve_lite.ipd.arena.standings import PairResults, Place, Ruling, judge, standings
from openevolve_lite.section import Section
from openevolve_lite.server.contest.records import Entrant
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
    # With the whole reason for a disqualification, which may quote the entry's code.
    rows: list[Row]
    # The same reasons as all may see them, by name.
    public_reasons: dict[str, str]
    entrants: dict[str, Entrant]
    played_pairs: int
    missing_pairs: int
    points: PairPoints
    # Why play is held up, for the organiser.
    problem: str = ""


class Standings(NamedTuple):
    board: Board
    # Uploads that wait for their trial. A change that the board has yet to take in counts as one.
    pending_entries: int

    @property
    def pending(self) -> int:
        """0 means that the standings are final, unless someone uploads."""
        return self.pending_entries + self.board.missing_pairs

    def rows(self, *, with_errors: bool) -> list[Row]:
        reasons, provisional = self.board.public_reasons, bool(self.pending)
        return [
            replace(
                row,
                provisional=provisional,
                disqualified=row.disqualified if with_errors else reasons.get(row.name),
            )
            for row in self.board.rows
        ]

    def row_of(self, entrant: Entrant) -> Row | None:
        """With the entry's own error. None unless the board is about the version that plays now."""
        listed = self.board.entrants.get(entrant.name)
        if not listed or listed.playing != entrant.playing:
            return None
        row = next(row for row in self.board.rows if row.name == entrant.name)
        return replace(row, provisional=bool(self.pending))


def make_board(
    entrants: list[Entrant], results: PairResults, settings: ContestSettings
) -> tuple[Board, Ruling]:
    playing = {each.name: each for each in entrants if each.playing}
    ruling = judge(playing, results)
    played, to_play = (Counter(chain(*pairs)) for pairs in (ruling.counted, ruling.missing))
    ranked: list[Row] = []
    others: list[Row] = []
    rank, tie = 0, None
    for place in standings(ruling, results, settings.conditions):
        row = Row(**vars(place), played=played[place.name], to_play=to_play[place.name])
        if row.to_play:  # The error covers the luck of the games, not the opponents still to meet.
            row = replace(row, error=None)
        if row.rank and row.played >= row.to_play:
            rank, tie = rank if row.rank == tie else len(ranked) + 1, row.rank
            ranked.append(replace(row, rank=rank))
        else:
            others.append(replace(row, rank=None, score=None))
    names = {row.name for row in ranked}
    mapped = replace(ruling, counted=list(filter(names.issuperset, ruling.counted)))
    board = Board(
        terms=settings.terms,
        rows=ranked + others,
        public_reasons={
            name: f"against {why.opponent}, it kept forfeiting"
            for name, why in ruling.disqualified.items()
        },
        entrants=playing,
        played_pairs=len(ruling.counted),
        missing_pairs=len(ruling.missing),
        points=pair_points(ranked, mapped, results, settings.conditions),
    )
    return board, ruling


def present_standings(store: ContestStore) -> Standings:
    """From the stored pairs, whether or not the contest is being served."""
    with store.snapshot():
        results = {pair: played.showings for pair, played in store.pairs().items()}
        board, _ = make_board(store.entrants(), results, store.settings())
        return Standings(board, store.revision().waiting_uploads)


_read_board = functools.lru_cache(1)(Board.model_validate_json)


def stored_standings(store: ContestStore) -> Standings:
    """From the director's last board, which is quick. Ranks under other rules are never shown."""
    with store.snapshot():
        board, revision, settings = _read_board(store.board()), store.revision(), store.settings()
        if board.terms != settings.terms:
            board, _ = make_board(store.entrants(), {}, settings)
    return Standings(board, revision.waiting_uploads + revision.is_behind)
