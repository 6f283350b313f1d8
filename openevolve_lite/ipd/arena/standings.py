"""A round robin's standings, as a pure function of its pairs' results.

The `tournament` command, its page and the hosted contest all rank by this, so they agree.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.results import Showing

# Two names, in sorted order. In self-play they are the same.
Pair = tuple[str, str]
PairResults = Mapping[Pair, tuple[Showing, Showing]]


@dataclass(frozen=True)
class Place:
    """An entry's line in the standings. One with no games that count has no rank or score."""

    name: str
    rank: int | None = None
    score: float | None = None
    error: float | None = None  # the standard error of the score
    points: float = 0
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    disqualified: str | None = None


class Disqualification(NamedTuple):
    opponent: str
    # The entry's own error, which may quote its code.
    fault: str

    def __str__(self) -> str:
        return f"against {self.opponent}, {self.fault}"


@dataclass(frozen=True)
class Ruling:
    """Which pairs count. It is provisional while any are missing."""

    names: list[str]
    counted: list[Pair]
    missing: list[Pair]
    disqualified: dict[str, Disqualification]


def pairs_of(names: Iterable[str], self_play: bool = False) -> Iterator[Pair]:
    if self_play:
        return combinations_with_replacement(sorted(names), 2)
    return combinations(sorted(names), 2)


def judge(names: Iterable[str], results: PairResults, self_play: bool = False) -> Ruling:
    """Finds who is disqualified, which pairs count and which are still to play.

    Pairs are taken in the order of their names, so the order of play makes no difference.
    A disqualified entry's later pairs need no playing, so a slow and broken entry costs little.
    """
    ordered = sorted(names)
    played, missing = [], []
    out: dict[str, Disqualification] = {}
    for pair in pairs_of(ordered, self_play):
        if pair[0] in out or pair[1] in out:
            continue
        if pair not in results:
            missing.append(pair)
            continue
        played.append(pair)
        for side, showing in enumerate(results[pair]):
            if showing.disqualification:
                out[pair[side]] = Disqualification(pair[1 - side], showing.disqualification)
    return Ruling(ordered, [pair for pair in played if out.keys().isdisjoint(pair)], missing, out)


def standings(ruling: Ruling, results: PairResults, conditions: Conditions) -> list[Place]:
    """Best first, with equal scores sharing a rank, and the disqualified last."""
    showings = defaultdict(list)
    for pair in ruling.counted:
        # A twin counts as one opponent, like any other.
        for name, showing in dict(zip(pair, results[pair], strict=True)).items():
            showings[name].append(showing)
    places = [_place(name, played, conditions) for name, played in showings.items()]
    scores = {place.name: round(place.score or 0, 9) for place in places}
    places.sort(key=lambda place: (-scores[place.name], place.name))
    ordered = [scores[place.name] for place in places]
    out = ruling.disqualified
    return [
        *(replace(place, rank=ordered.index(scores[place.name]) + 1) for place in places),
        *(Place(name) for name in ruling.names if name not in showings and name not in out),
        *(Place(name, disqualified=str(out[name])) for name in sorted(out)),
    ]


def _place(name: str, played: list[Showing], conditions: Conditions) -> Place:
    points = math.fsum(each.points for each in played)
    if conditions.rank_by_total:
        score, scale = points, float(conditions.games)
        errors = [each.per_game_error for each in played]
    else:
        score, scale = statistics.fmean([each.per_turn for each in played]), 1 / len(played)
        errors = [each.per_turn_error for each in played]
    known = [error for error in errors if error is not None]
    return Place(
        name,
        score=score,
        error=scale * math.hypot(*known) if known else None,
        points=points,
        wins=sum(each.wins for each in played),
        draws=sum(each.draws for each in played),
        losses=sum(each.losses for each in played),
        forfeits=sum(each.forfeits for each in played),
    )
