"""A series of games between two entries. A fault forfeits a game and raises nothing."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY, Scoreline, Series
from openevolve_lite.ipd.arena.traces import Turn
from openevolve_lite.ipd.engine.luck import Luck, draw_luck
from openevolve_lite.ipd.engine.series import play_matches
from openevolve_lite.ipd.game import MAX_TURNS, MIRRORED, Payoffs, Rules
from openevolve_lite.ipd.players.player import Play, Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.seeding import derive_seed

_BATCH = 100


class Transcript(NamedTuple):
    """One game as player A saw it. After a forfeit there are fewer outcomes than turns."""

    luck: Luck
    outcomes: bytes
    forfeits: tuple[str | None, str | None] = (None, None)

    def scored(self, payoffs: Payoffs) -> Scoreline:
        """Both sides' points.

        A side that forfeits gets 0, or the worst payoff for every turn if that is negative.
        The other keeps its points, and gets the reward for each turn that was not played.
        """
        pay = payoffs.by_outcome
        lost = min(0.0, *pay) * self.luck.turns
        counts = [self.outcomes.count(outcome) for outcome in range(4)]
        counts[0] += self.luck.turns - len(self.outcomes)
        a, b = (
            lost if forfeit else sum(pay[seen] * n for seen, n in zip(view, counts, strict=True))
            for view, forfeit in zip((range(4), MIRRORED), self.forfeits, strict=True)
        )
        return Scoreline(self.luck.turns, (a, b), self.forfeits)

    def turns(self, payoffs: Payoffs) -> list[Turn]:
        turns, totals = [], (0.0, 0.0)
        for turn, outcome in enumerate(self.outcomes):
            paid = (payoffs.by_outcome[outcome], payoffs.by_outcome[MIRRORED[outcome]])
            totals = (totals[0] + paid[0], totals[1] + paid[1])
            flip = self.luck.flips[turn]
            flipped = (bool(flip & 2), bool(flip & 1))
            turns.append(Turn(turn + 1, divmod(outcome, 2), flipped, paid, totals))
        return turns


def play_series(
    a: Entry,
    b: Entry,
    conditions: Conditions,
    seed: int,
    sandbox: SandboxSettings,
    watch: Callable[[int, Transcript], None] | None = None,
) -> Series:
    """Plays a pair's games, until a side is disqualified. `watch` sees each, numbered from 1."""
    players = (_player(a, conditions, sandbox), _player(b, conditions, sandbox))
    games: list[Scoreline] = []
    forfeits = [0, 0]
    for transcript in _Pair(players, conditions, seed).transcripts():
        games.append(transcript.scored(conditions.rules.payoffs))
        if watch:
            watch(len(games), transcript)
        forfeits = [n + bool(new) for n, new in zip(forfeits, transcript.forfeits, strict=True)]
        if max(forfeits) == FORFEITS_TO_DISQUALIFY:
            break
    return Series(tuple(games))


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


class _Pair(NamedTuple):
    """Two loaded players, and all that decides their games."""

    players: tuple[Player, Player]
    conditions: Conditions
    seed: int

    def transcripts(self) -> Iterator[Transcript]:
        """The games, played in batches. The first is alone, so that a broken entry costs little."""
        games, both_seats = self.conditions.games, self.conditions.both_seats
        for start, end in pairwise([0, *range(1, games, _BATCH), games]):
            lucks = [self._luck(game) for game in range(start, end)]
            seats = [(1, 0) if both_seats and game % 2 else (0, 1) for game in range(start, end)]
            records = play_matches(*self.players, self.conditions.rules, lucks, seats)
            for luck, (outcomes, (ours, theirs)) in zip(lucks, records, strict=True):
                reasons = (str(ours) if ours else None, str(theirs) if theirs else None)
                yield Transcript(luck, outcomes, reasons)

    def _luck(self, game: int) -> Luck:
        """A game's seeds, noise and length, with the opening turns put in front."""
        rules = self.conditions.rules
        stochastic = (self.players[0].stochastic, self.players[1].stochastic)
        [luck] = draw_luck(rules, derive_seed(self.seed, "game", game), stochastic, 1)
        if not self.conditions.opening_rounds:
            return luck
        rules = Rules(turns=self.conditions.opening_rounds, noise=rules.noise)
        [opening] = draw_luck(rules, derive_seed(self.seed, "opening", game), (False, False), 1)
        return Luck(luck.seeds, (opening.flips + luck.flips)[:MAX_TURNS])
