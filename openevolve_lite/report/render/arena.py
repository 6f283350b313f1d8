"""The arena's page: tournaments ranked on points, and ratings from wins."""

from collections import defaultdict
from dataclasses import dataclass

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.leaderboard import Form, RatedPlayer
from openevolve_lite.ipd.arena.pair_points import PairPoints
from openevolve_lite.ipd.arena.standings import Place
from openevolve_lite.report.render.pages import render

SHADES = 4
MAX_MAP_PLAYERS = 300


@dataclass(frozen=True)
class StoredTournament:
    conditions: Conditions
    seed: int
    # As the `tournament` command prints them.
    places: list[Place]
    points: PairPoints
    # More than none if it was stopped, or is still going.
    missing_pairs: int


@dataclass(frozen=True)
class Arena:
    name: str
    # The latest first.
    tournaments: list[StoredTournament]
    # Group by group, best first.
    players: list[RatedPlayer]
    # Each player that has several versions, with those oldest first.
    versions: dict[str, list[RatedPlayer]]
    # By player, then by opponent.
    meetings: dict[str, dict[str, Form]]
    games: float
    rule_sets: int
    # How many rated players `players` leaves out, being replaced or disqualified.
    retired: int


def arena_page(arena: Arena) -> str:
    names = [player.name for player in arena.players[:MAX_MAP_PLAYERS]]
    paths = defaultdict(list)
    for row, name in enumerate(names):
        for column, other in enumerate(names):
            if meeting := arena.meetings.get(name, {}).get(other):
                paths[_shade(meeting)].append(f"M{column} {row}h1")
    return render("arena.html", arena=arena, shade=_shade, map_size=len(names), map_paths=paths)


def _shade(meeting: Form) -> str:
    balance = (meeting.wins - meeting.losses) / (meeting.games or 1)
    depth = round(abs(balance) * SHADES)
    return f"{'won' if balance > 0 else 'lost'}-{depth}" if depth else "even"
