"""The games between two entries, as matches for the engine. A fault forfeits a game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY, Scoreline, Series
from openevolve_lite.ipd.arena.traces import Transcript
from openevolve_lite.ipd.engine import Luck, Matches, Opponents, Played, attempt, play
from openevolve_lite.ipd.game import MAX_TURNS, MIRRORED, Rules
from openevolve_lite.ipd.players.player import Play, Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.seeding import derive_seed

_GAMES_AT_ONCE = 100


def pair_seed(seed: int, a: str, b: str) -> int:
    """In a tournament it depends on the two names alone, so no other entry changes their luck."""
    return derive_seed(seed, "pair", a, b)


def play_series(
    a: Entry,
    b: Entry,
    conditions: Conditions,
    seed: int,
    sandbox: SandboxSettings,
    watch: Callable[[int, Transcript], None] | None = None,
) -> Series:
    """Plays a pair's games, until a side is disqualified. `watch` sees each, numbered from 1."""
    player, opponent = _player(a, conditions, sandbox), _player(b, conditions, sandbox)
    games: list[Scoreline] = []
    forfeits = [0, 0]
    while len(games) < conditions.games and max(forfeits) < FORFEITS_TO_DISQUALIFY:
        # A game is alone at first and after a forfeit, so that a broken entry costs little.
        size = _GAMES_AT_ONCE if games and not any(games[-1].forfeits) else 1
        numbers = range(conditions.games)[len(games) :][:size]
        played = attempt(player, _matches(player, [opponent], [seed], conditions, numbers))
        for match, game in enumerate(_scorelines(played)):
            games.append(game)
            if watch:
                flips = played.matches.luck.flips[match, : game.turns].tobytes()
                watch(len(games), Transcript(flips, played.trace(match), game.forfeits))
        forfeits = [n + bool(new) for n, new in zip(forfeits, games[-1].forfeits, strict=True)]
    return Series(tuple(games))


def play_row(
    player: Player, opponents: Sequence[Player], conditions: Conditions, seeds: Sequence[int]
) -> list[Series]:
    """What `play_series` gives against each opponent, in one call. For players that cannot fail."""
    each = conditions.games
    games = _scorelines(play(player, _matches(player, opponents, seeds, conditions, range(each))))
    return [Series(tuple(games[at : at + each])) for at in range(0, len(games), each)]


def _matches(
    player: Player,
    opponents: Sequence[Player],
    seeds: Sequence[int],
    conditions: Conditions,
    numbers: range,
) -> Matches:
    """The games with these numbers against each opponent. Each game has a seed of its own."""
    rules, field = conditions.rules, Opponents.equal(opponents)
    seeded = [(player.stochastic, each.stochastic) for each in opponents]

    def drawn(rules: Rules, purpose: str, seeded: object) -> Luck:
        own = [derive_seed(seed, purpose, number) for seed in seeds for number in numbers]
        return Luck.drawn(rules, own, np.asarray(seeded), 1)

    luck = drawn(rules, "game", np.repeat(seeded, len(numbers), 0))
    if conditions.opening_rounds:
        opening = drawn(Rules(turns=conditions.opening_rounds, noise=rules.noise), "opening", False)
        luck = luck._replace(
            turns=np.minimum(opening.turns + luck.turns, MAX_TURNS),
            flips=np.hstack([opening.flips, luck.flips]),
        )
    if conditions.both_seats:
        luck = luck._replace(sides=np.tile(numbers, len(opponents)) % 2)
    return Matches.with_luck(field, rules, luck)


def _scorelines(played: Played) -> list[Scoreline]:
    """One for each game, up to and with any that was forfeited.

    A side that forfeits gets 0, or the worst payoff for every turn if that is negative.
    The other keeps its points, and gets the reward for each turn that was not played.
    """
    pay = np.array(played.matches.rules.payoffs.by_outcome, float)
    turns, counts = played.matches.luck.turns, played.counts.copy()
    counts[:, 0] += turns - counts.sum(-1)
    a, b = ((counts * view).sum(-1).tolist() for view in (pay, pay.take(MIRRORED)))
    games = list(map(Scoreline, turns.tolist(), zip(a, b, strict=True)))
    if not played.fault:
        return games
    match, ours, theirs = played.fault
    lost = min(0.0, float(pay.min())) * games[match].turns
    points = (lost if ours else a[match], lost if theirs else b[match])
    reasons = (str(ours) if ours else None, str(theirs) if theirs else None)
    return [*games[:match], Scoreline(games[match].turns, points, reasons)]


def _player(entry: Entry, conditions: Conditions, sandbox: SandboxSettings) -> Player:
    try:
        return as_player(entry, sandbox, conditions.seconds, conditions.deadlines)
    except CandidateError as error:
        return _Broken(entry.name, error)


class _Broken(NamedTuple):
    """Stands in for an entry that cannot be loaded, and forfeits with the reason."""

    name: str
    error: CandidateError
    stochastic: bool = False
    repeatable: bool = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        yield from ()
        raise self.error
