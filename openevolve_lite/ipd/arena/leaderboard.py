"""The leaderboard, head-to-head results and the next opponent, as pure functions of tallies."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from openevolve_lite.ipd.arena.ratings import rate, win_chance
from openevolve_lite.ipd.arena.results import Tally


@dataclass(frozen=True)
class Form:
    """How a player has done in some games. The margin is in points per game."""

    wins: float
    losses: float
    draws: float
    games: float
    win_rate: float | None
    margin: float | None


@dataclass(frozen=True)
class RatedPlayer:
    """A line of the leaderboard: a player's `Rating`, and its `Form` over all its games."""

    name: str
    elo: float
    interval: float | None
    group: int
    win_rate: float | None
    margin: float | None
    games: float
    opponents: int
    # Whether nobody in its group is as good in rating, win rate and margin, and better in one.
    pareto: bool = False


@dataclass(frozen=True)
class Suggestion:
    """An opponent to play next. `information` is high for an even match that is little played."""

    name: str
    information: float
    win_chance: float
    games: float


def head_to_head(tallies: Sequence[Tally]) -> dict[str, dict[str, Form]]:
    """How each player has done against each opponent that it has met."""
    return {
        name: {other: _form(games) for other, games in met.items()}
        for name, met in _meetings(tallies).items()
    }


def leaderboard(tallies: Sequence[Tally], players: Iterable[str] = ()) -> list[RatedPlayer]:
    """Every player's line: the largest group first, and in a group the highest rating first."""
    meetings = _meetings(tallies)
    rows = []
    for name, rating in rate(tallies, players).items():
        met = meetings.get(name, {})
        form = _form([tally for games in met.values() for tally in games])
        figures = form.win_rate, form.margin, form.games, len(met)
        rows.append(RatedPlayer(name, rating.elo, rating.interval, rating.group, *figures))
    rows.sort(key=lambda row: (row.group, -round(row.elo, 6), row.name))
    return [
        replace(row, pareto=row.interval is not None and not any(_beats(by, row) for by in rows))
        for row in rows
    ]


def suggest(name: str, tallies: Sequence[Tally], players: Iterable[str] = ()) -> list[Suggestion]:
    """Every other player, the one that would teach most about `name` first."""
    ratings = rate(tallies, [name, *players])
    met = head_to_head(tallies).get(name, {})
    suggestions = []
    for other in ratings.keys() - {name}:
        chance = win_chance(ratings[name], ratings[other])
        games = met[other].games if other in met else 0
        information = chance * (1 - chance) / math.sqrt(games + 1)
        suggestions.append(Suggestion(other, information, chance, games))
    return sorted(suggestions, key=lambda one: (-one.information, one.name))


def _meetings(tallies: Sequence[Tally]) -> dict[str, dict[str, list[Tally]]]:
    meetings: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for tally in tallies:
        if tally.a != tally.b:
            meetings[tally.a][tally.b].append(tally)
            meetings[tally.b][tally.a].append(tally.mirrored())
    return meetings


def _form(tallies: Sequence[Tally]) -> Form:
    wins = sum(tally.wins_a for tally in tallies)
    losses = sum(tally.wins_b for tally in tallies)
    draws = sum(tally.draws for tally in tallies)
    games = wins + losses + draws
    # A file that leaves draws out can hold means for what looks like no games.
    gaps = [
        (tally.mean_a - tally.mean_b, tally.games or 1)
        for tally in tallies
        if tally.mean_a is not None and tally.mean_b is not None
    ]
    weight = sum(count for _, count in gaps)
    margin = sum(gap * count for gap, count in gaps) / weight if gaps else None
    return Form(wins, losses, draws, games, wins / games if games else None, margin)


def _beats(one: RatedPlayer, other: RatedPlayer) -> bool:
    """Whether it is as good in rating, win rate and margin, and better in one of them."""
    if one.group != other.group or one.elo < other.elo - 1e-6:
        return False
    pairs = [(one.elo, other.elo), (one.win_rate, other.win_rate), (one.margin, other.margin)]
    gaps = [
        round(mine - theirs, 6) for mine, theirs in pairs if mine is not None and theirs is not None
    ]
    return min(gaps) >= 0 and max(gaps) > 0
